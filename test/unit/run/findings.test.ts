import assert from 'node:assert/strict';
import { describeTotals } from '../../../src/core/run/record/describe';
import { removalsIn } from '../../../src/core/verdict/removals';
import { undoRun } from '../../../src/index';
import { CLEAN, DIRTY, dirtyFiles, linter, mender } from '../../support/findings';
import { makeFolder, readFiles } from '../../support/folders';
import { git, makeRepository } from '../../support/git';
import { play } from '../../support/play';
import { OLD_FAILURE, project, sumBy } from '../../support/suites';

const burning = (findings: string, more = {}) => [
  {
    agent: 'writer',
    forEach: { findings },
    prompt: 'Mend the failures in {{file.path}}. {{findings}}',
    maxRepairs: 0,
    ...more,
  },
];
const TWO = `${DIRTY}var b = 2;\n`;
const HALF = `${CLEAN}var b = 2;\n`;

describe('a list of findings', () => {
  for (const concurrency of [1, 4]) {
    it(`judges each file by its own, and keeps progress through a resume, ${concurrency} at once`, async () => {
      const files = { ...dirtyFiles(6), 'src/f1.js': TWO };
      let answers = {
        'src/f0.js': { 'src/f0.js': CLEAN },
        'src/f1.js': { 'src/f1.js': HALF },
        'src/f2.js': { 'src/f2.js': `// Tried.\n${DIRTY}` },
        'src/f3.js': { 'src/f3.js': CLEAN, 'src/new.js': 'var moved;\n' },
        'src/f4.js': {},
        'src/f5.js': { 'src/f5.js': '\n' },
      };
      const steps = burning(linter().command, { concurrency });
      const run = await play({ files, steps, primary: mender((file) => answers[file]) });
      const kept = { ...files, 'src/f0.js': CLEAN, 'src/f1.js': HALF };
      assert.deepEqual(run.files(), kept);
      assert.match(describeTotals(run.state()), /^1 done, 5 failed, 5 of 7 findings left;/);
      assert(run.requests.some(({ raw }) => raw.includes('src/f1.js:2: Unexpected var')));

      answers = { 'src/f1.js': {} };
      await run.resume({ units: [{ step: 'job', unit: 'src/f1.js' }] });
      assert.deepEqual(run.files(), kept);
      assert(!run.requests.at(-1).raw.includes('src/f1.js:1:'), 'a mended finding was shown again');
      await undoRun({ workspace: run.workspace });
      assert.deepEqual(run.files(), files);
    });
  }

  it('shares the check, counts down, and pays nothing for a file that earlier work mended', async () => {
    const lint = linter();
    const primary = mender((file) => ({ [file]: CLEAN, ...(file === 'src/f0.js' && { 'src/f9.js': CLEAN }) }));
    const run = await play({ files: dirtyFiles(24), steps: burning(lint.command, { concurrency: 4 }), primary });
    assert.equal(run.result.status, 'succeeded');
    assert(!run.requests.some(({ raw }) => raw.includes('failures in src/f9.js')));
    assert.deepEqual(run.result.steps[0].findings, { first: 24, left: 0 });
    assert(run.of('findings-counted').length > 2);
    assert(lint.runs() <= 8, `${lint.runs()} runs`);
  });

  it('commits progress to a branch, and keeps the best attempt', async () => {
    const workspace = makeRepository({ 'src/a.js': TWO });
    const primary = mender((file, raw) => ({ [file]: raw.includes('still reports') ? `${TWO}var c;\n` : HALF }));
    const run = await play({ workspace, steps: burning(linter().command, { maxRepairs: 1 }), primary, branch: 'less' });
    assert.equal(run.code, 'run_failed');
    assert.equal(git(workspace, 'show', 'less:src/a.js'), HALF.trim());
    assert.equal(git(workspace, 'log', '-1', '--format=%s', 'less'), 'src/a.js: Mend some of 2 findings');
  });

  it('keeps progress in place, though the last attempt ran out of time', async () => {
    const half = mender((file) => ({ [file]: HALF }));
    const primary = (request) => (request.raw.includes('still reports') ? { cut: 'stall' as const } : half(request));
    const steps = burning(linter().command, {
      maxRepairs: 1,
      timeoutMs: 2500,
      format: 'node --version',
      isolation: 'none',
    });
    const run = await play({ files: { 'src/a.js': TWO }, steps, primary });
    assert.deepEqual([run.code, run.files()], ['run_failed', { 'src/a.js': HALF }]);
  });

  it("refuses a suppression, and a change to a failing test's file", async () => {
    const silenced = mender((file) => ({ [file]: `// eslint-disable\n${CLEAN}` }));
    const run = await play({ files: dirtyFiles(1), steps: burning(linter().command), primary: silenced });
    assert.deepEqual([run.code, run.files()], ['run_failed', dirtyFiles(1)]);
    const files = project('-');
    const primary = mender((file) => ({ [file]: files[file].replace('42', '-8') }));
    const tests = await play({ files, steps: burning('node --test'), primary });
    assert.deepEqual([tests.code, tests.files()], ['run_failed', files]);
  });

  it('says before any call that a check lists none', async () => {
    const passing = await play({ files: { 'src/a.js': CLEAN }, steps: burning(linter().command) });
    assert.match(passing.state().notices.join(), /its check lists no findings/);
    const mute = await play({ files: dirtyFiles(1), steps: burning('node -e "process.exit(1)"') });
    assert.match(mute.result.error.message, /gives no list of findings, because .* named no test or finding/);
    assert.equal(passing.requests.length + mute.requests.length, 0);
  });

  it('tells a deleted definition from one that moved, was renamed or is unused', () => {
    const removed = (before, after, finding = 'implicit any', other = '') =>
      removalsIn(
        [
          { path: 'a', before, after },
          { path: 'b', before: '', after: other },
        ],
        [{ name: finding }],
      ).map(({ name }) => name);
    assert.deepEqual(removed('export function f(x) {}\nconst g = 1;', 'const g = 1;'), ['f']);
    assert.deepEqual(removed('class A:\n    def f(self): pass', 'class A:\n    pass'), ['f']);
    assert.deepEqual(removed('class A {\n  run(x): void {\n  if (x) {}\n}}', 'class A {}'), ['run']);
    assert.deepEqual(removed('function f() {}', '', "'f' is declared but its value is never read."), []);
    assert.deepEqual(removed('function f() {}', '', undefined, 'export const f = () => {};'), []);
    assert.deepEqual(removed('def Bad(): pass', 'def good(): pass'), []);
  });
});

describe('fixing file by file', () => {
  const fixing = { pipeline: 'fix-failing-tests', settings: { maxRepairs: 0 } };

  it('keeps what the whole mended, does the rest, and resumes as a sweep', async () => {
    let isAble = false;
    const primary = mender((file = 'src/f0.js') => (file !== 'src/f2.js' || isAble ? { [file]: CLEAN } : {}));
    const run = await play({ ...fixing, files: dirtyFiles(3), check: linter().command, primary });
    assert.deepEqual([...run.state().steps.get('fix').units.keys()], ['src/f1.js', 'src/f2.js']);
    assert.deepEqual([run.code, Object.values(run.files())], ['run_failed', [CLEAN, CLEAN, DIRTY]]);
    isAble = true;
    assert.equal((await run.resume()).status, 'succeeded');
    await undoRun({ workspace: run.workspace });
    assert.deepEqual(run.files(), dirtyFiles(3));
  });

  it('stays whole where one file fails', async () => {
    const one = await play({
      ...fixing,
      files: { 'src/a.js': TWO },
      check: linter().command,
      primary: mender(() => ({ 'src/a.js': HALF })),
    });
    assert.deepEqual([one.requests.length, one.of('step-divided'), one.files()], [2, [], { 'src/a.js': TWO }]);
  });

  it('starts with the files for a trial, and keeps a mend beside a test that never passes', async () => {
    const trial = await play({
      ...fixing,
      files: dirtyFiles(5),
      check: linter().command,
      limit: 2,
      primary: mender((file) => ({ [file]: CLEAN })),
    });
    assert.deepEqual([trial.result.status, trial.requests.length, trial.result.steps[0].left], ['paused', 4, 3]);
    const files = { ...project('-'), ...OLD_FAILURE };
    const run = await play({
      ...fixing,
      files,
      check: 'node --test',
      primary: mender(() => ({ 'sum.js': sumBy('+') })),
    });
    assert.deepEqual([run.code, run.files()['sum.js']], ['run_failed', sumBy('+')]);
  });

  it('does not succeed while a failure with no unit is left', async () => {
    const check = [
      linter().command,
      `node -e "console.log('blob.js:1:1: error: Is no text [binary]'); process.exit(1)"`,
    ];
    const binary = { 'blob.js': '\0' };
    const run = await play({
      ...fixing,
      files: { ...binary, ...dirtyFiles(2) },
      check,
      primary: mender((file) => (file ? { [file]: CLEAN } : {})),
    });
    assert.deepEqual([run.code, Object.values(run.files())], ['run_failed', ['\0', CLEAN, CLEAN]]);
    assert.match(run.result.error.message, /fails on the final files/);
  });
});

describe('a formatter', () => {
  it('runs before the check, on the files that the work changed', async () => {
    const script =
      "const fs = require('fs'); for (const f of fs.readdirSync('src')) fs.appendFileSync('src/' + f, '// neat\\n');";
    const format = `node "${makeFolder({ 'f.js': script })}/f.js"`;
    const steps = burning(linter().command, { format, check: 'grep -q neat {{file.path}}' });
    const files = { 'src/a.js': DIRTY, 'src/b.js': CLEAN };
    const run = await play({ files, steps, primary: mender((file) => ({ [file]: CLEAN })) });
    assert.deepEqual(readFiles(run.workspace), { 'src/a.js': `${CLEAN}// neat\n`, 'src/b.js': CLEAN });
  });
});
