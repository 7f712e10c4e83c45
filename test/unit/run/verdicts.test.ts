import assert from 'node:assert/strict';
import { describeStatus } from '../../../src/core/run/record/describe';
import { eachFileRequest, goalRequest } from '../../../src/core/run/request/built-in';
import { makeFolder, writeFiles } from '../../support/folders';
import { makeRepository } from '../../support/git';
import { fileOf, migrate, migrating, oldFiles } from '../../support/migration';
import { play, read, write, writer } from '../../support/play';
import { ADDS, failingOn, OLD_FAILURE, project, rewriting, suite, sumBy, tested } from '../../support/suites';

const mends = rewriting({ 'sum.js': sumBy('+') });
const comments = rewriting({ 'sum.js': `// Adds.\n${sumBy('+')}` });
const noWorse = { ...tested, expect: 'no-worse' };
const verdictOf = ({ result }, step = 0) => result.steps[step].verdict;
const runsOf = (run, command = tested.check) => run.of('check-ran').filter((ran) => ran.command === command).length;

describe('a verdict', () => {
  for (const isolation of ['copy', 'none']) {
    it(`names what was fixed and what failed already, with isolation ${isolation}`, async () => {
      const run = await play({
        files: { ...project('-'), ...OLD_FAILURE },
        steps: [noWorse],
        primary: mends,
        isolation,
      });
      const { fixed, known, broken } = verdictOf(run);
      assert.deepEqual(
        [run.code, fixed, known, broken],
        [undefined, ['test/sum.test.js › adds'], ['test/old.test.js › is old'], []],
      );
    });

    it(`calls a mend proven, and refuses code that ends before its tests, with isolation ${isolation}`, async () => {
      const mended = await play({ files: project('-'), steps: [tested], primary: mends, isolation });
      assert.equal(describeStatus(mended.state()), 'succeeded (proven)');
      const primary = rewriting({ 'sum.js': `process.exit(0);\n${sumBy('-')}` });
      const run = await play({ files: project('-'), steps: [tested], primary, isolation });
      assert.deepEqual([verdictOf(run).weakened, run.files()], [['test/sum.test.js › adds'], project('-')]);
    });
  }

  it('tells the model of the new failure, and not of the old', async () => {
    const primary = [...rewriting({ 'sum.js': sumBy('*') }), ...comments];
    const run = await play({
      files: { ...project('+'), ...OLD_FAILURE },
      steps: [{ ...noWorse, maxRepairs: 1 }],
      primary,
    });
    const told = run.requests[2].body.messages.at(-1).content;
    assert.match(told, /1 new failure\.\ntest\/sum\.test\.js:4: adds\n.*425 == 42/);
    assert.deepEqual([told.includes('is old'), verdictOf(run).level], [false, 'checked']);
  });

  it('counts findings that look alike, wherever they have moved', async () => {
    const lint = { 'lint.sh': "grep -Hn var a.js | sed 's/:var.*/:1: error: no var/' | grep . && exit 1; exit 0" };
    const codeFor = async (text) =>
      (
        await play({
          files: { ...lint, 'a.js': 'var a;\n' },
          steps: [{ ...noWorse, check: 'sh lint.sh' }],
          primary: rewriting({ 'a.js': text }),
        })
      ).code;
    assert.deepEqual([await codeFor('let b;\nvar a;\n'), await codeFor('var b;\nvar a;\n')], [undefined, 'run_failed']);
  });

  it('goes on past a stage that was red already', async () => {
    const check = ['node --test test/old.test.js', 'node --test test/sum.test.js'];
    const primary = rewriting({ 'sum.js': sumBy('*') });
    const run = await play({ files: { ...project('+'), ...OLD_FAILURE }, steps: [{ ...noWorse, check }], primary });
    assert.deepEqual(verdictOf(run).broken, ['test/sum.test.js › adds']);
  });

  it('is refused before a model is paid, where old failures cannot be told from new', async () => {
    const run = await play({
      files: oldFiles(3),
      steps: [{ ...migrate, check: 'echo no; false', expect: 'no-worse' }],
    });
    assert.deepEqual([run.code, run.requests.length], ['run_failed', 0]);
    assert.match(run.result.error.message, /fails before any work.*named no test or finding/);
  });

  it('takes the base from an earlier run of the same tree', async () => {
    const first = await play({ files: { ...project('+'), ...OLD_FAILURE }, steps: [noWorse], primary: comments });
    const next = await play({ workspace: first.workspace, steps: [noWorse], primary: mends });
    // A failing base is compared with the workspace once, and work that is only checked each time.
    assert.deepEqual([runsOf(first), runsOf(next), next.code], [4, 2, undefined]);
  });

  it('says "not checked" of work with no check, and of a check that never had tests', async () => {
    for (const check of [undefined, 'node --test']) {
      const run = await play({ steps: [{ ...writer, check }], primary: [write('a.txt', 'a')] });
      assert.equal(describeStatus(run.state()), 'succeeded (not checked)');
    }
  });

  it('costs nothing where the check is not on the branch', async () => {
    const workspace = makeRepository({ 'a.txt': 'a' });
    writeFiles(workspace, { 'check.sh': 'true' });
    const run = await play({ workspace, steps: [{ ...writer, check: 'sh check.sh' }], branch: 'work' });
    assert.deepEqual([run.code, run.requests.length], ['dependency_missing', 0]);
  });

  it('is never asked for in vain: a check that no step would use is refused', async () => {
    await assert.rejects(play({ steps: [writer], check: 'false' }), /would never run/);
  });
});

describe('a flaky test', () => {
  const flaky = (...runs) => ({ 'test/clock.test.js': suite({ 'is in time': failingOn(...runs) }) });
  const name = 'test/clock.test.js › is in time';

  it('costs no repair, and keeps the work from proven until it is known', async () => {
    const files = { ...project('-'), ...flaky(3, 8) };
    const first = await play({ files, steps: [tested], primary: mends, isolation: 'copy' });
    assert.deepEqual([first.code, verdictOf(first).flaky, verdictOf(first).level], [undefined, [name], 'checked']);
    writeFiles(first.workspace, { 'sum.js': sumBy('%') });
    const next = await play({ workspace: first.workspace, steps: [tested], primary: mends, isolation: 'copy' });
    assert.deepEqual([verdictOf(next).flaky, verdictOf(next).level], [[name], 'proven']);
  });

  it('must pass twice', async () => {
    const run = await play({ files: { ...project('+'), ...flaky(2, 4) }, steps: [tested], primary: comments });
    assert.deepEqual([run.code, verdictOf(run).broken], ['run_failed', [name]]);
  });

  it('proves nothing by failing once on the base', async () => {
    const run = await play({
      files: { ...project('+'), ...flaky(1) },
      steps: [noWorse],
      primary: comments,
      isolation: 'copy',
    });
    const { level, fixed, flaky: named } = verdictOf(run);
    assert.deepEqual([level, fixed, named], ['checked', [], [name]]);
  });
});

describe('what a run owes', () => {
  const later = { ...writer, id: 'later', needs: 'job', maxRepairs: 0 };
  const mendsThenBreaks = [...mends, ...rewriting({ 'sum.js': sumBy('*') })];

  it('puts back the step that breaks an earlier check', async () => {
    const run = await play({ files: project('-'), steps: [tested, later], primary: mendsThenBreaks });
    assert.deepEqual([run.result.steps.map(({ status }) => status), run.files()], [['done', 'failed'], project('+')]);
  });

  it('puts back a command that does', async () => {
    const steps = [tested, { id: 'spoil', needs: 'job', run: 'echo > sum.js', maxRepairs: 0 }];
    const run = await play({ files: project('-'), steps, primary: mends });
    assert.deepEqual([run.code, run.files()], ['run_failed', project('+')]);
  });

  it('leaves out a check with recheck: false', async () => {
    const run = await play({
      files: project('-'),
      steps: [{ ...tested, recheck: false }, later],
      primary: mendsThenBreaks,
    });
    assert.equal(describeStatus(run.state()), 'succeeded (1 proven, 1 not checked)');
  });

  it("is no success once the user's own edit has broken a check, until that is mended", async () => {
    const workspace = makeFolder(project('-'));
    const primary = ({ number }) => mends[number - 1] ?? (writeFiles(workspace, { 'sum.js': sumBy('*') }), 'Hello.');
    const run = await play({
      workspace,
      steps: [tested, { id: 'say', needs: 'job', agent: 'ask', prompt: 'Hi.' }],
      primary,
    });
    assert.match(run.result.error.message, /step "job" passed earlier, and fails on the final files/);
    assert.deepEqual([run.files(), (await run.resume()).status], [project('*'), 'failed']);
    writeFiles(workspace, { 'sum.js': sumBy('+') });
    assert.deepEqual([(await run.resume()).status, run.requests.length], ['succeeded', 3]);
  });

  it("finds at the end that a shared file has broken an early unit's own check", async () => {
    const files = { ...oldFiles(9), 'needs.txt': 'src/0.txt\n' };
    const check = 'test {{file.path}} != src/0.txt || grep -q src needs.txt';
    const last = rewriting({ 'needs.txt': 'nothing\n' });
    const primary = (request) => (fileOf(request) === 'src/8.txt' ? (last.shift() ?? 'Done.') : migrating()(request));
    const run = await play({ files, steps: [{ ...migrate, check, concurrency: 1 }], primary });
    assert.match(run.result.error.message, /fails on the final files/);
  });

  it('runs a stage again after a later one has changed files, and fails a check that never settles', async () => {
    const checkOf = async (check) =>
      (await play({ files: project('-'), steps: [{ ...tested, check }], primary: mends })).result;
    assert.match((await checkOf(['node --test', 'echo > sum.js'])).error.message, /failed with exit code 1/);
    assert.match((await checkOf('echo // >> sum.js')).error.message, /does not settle/);
    assert.equal((await checkOf(['node --test', 'date +%N >> out.log'])).status, 'succeeded');
  });

  it('is not run again on a tree that has passed', async () => {
    const primary = ['{"steps":[{"id":"a","task":"Comment."}]}', ...comments, '{"verdict":"approve"}'];
    const files = { ...project('+'), ...OLD_FAILURE, '.darn/project.yaml': 'check: node --test' };
    const run = await play({ ...goalRequest('Comment.'), files, primary });
    // The base and the work, each in a copy and in the workspace.
    assert.deepEqual([run.code, runsOf(run)], [undefined, 4]);
  });
});

describe('a sweep with a suite', () => {
  it('shares one run of it between many units, and puts back only the one that breaks it', async () => {
    const tests = {
      'has no spoilt file': "assert(!require('child_process').execSync('cat src/*').includes('spoilt'));",
    };
    const workspace = makeFolder({
      ...oldFiles(24),
      ...project('+', tests),
      '.darn/project.yaml': 'check: node --test',
    });
    const request = eachFileRequest(workspace, { instruction: 'Migrate it.', files: ['src'] });
    const primary = ({ raw, body }) => {
      const [, path] = /Change (src\/\d+\.txt)/.exec(raw);
      return body.messages.length > 2 ? 'Done.' : rewriting({ [path]: path === 'src/3.txt' ? 'spoilt' : 'new' })[0];
    };
    const run = await play({ ...request, workspace, primary, mode: 'off' });
    const [{ done, failed, verdict }] = run.result.steps;
    assert.deepEqual(
      [done, failed, verdict.broken.length, run.files()['src/3.txt']],
      [23, 1, 1, oldFiles(24)['src/3.txt']],
    );
    assert.ok(runsOf(run) <= 14, `It ran ${runsOf(run)} times.`);
  });
});

describe('a sweep of no items', () => {
  it('says so, with what its command printed', async () => {
    const run = await play({ steps: [{ ...writer, forEach: { run: 'no-such-finder | sort' } }] });
    assert.equal(describeStatus(run.state()), 'succeeded (nothing to do)');
    assert.match(run.state().notices.join(), /no-such-finder.*not found.*had nothing to do: its list is empty/);
  });
});

describe('repair', () => {
  it('is shown a failure from the middle of a long output that names no tests', async () => {
    const check = 'seq 3000; echo "the needle FAILED"; seq 3000; false';
    const run = await play({ steps: [{ ...writer, check, checkFirst: true }], mode: 'off' });
    assert.match(run.requests[0].raw, /the needle FAILED/);
  });

  const noNumber = 'module.exports = () => "no";\n';
  for (const [second, first, ...advice] of [
    ['was worse too', sumBy('*')],
    ['changed nothing', noNumber, 'Add them.'],
  ]) {
    it(`goes back to the best tree, and says what was tried, after a worse attempt and one that ${second}`, async () => {
      const tests = {
        ...ADDS,
        'has zero': 'assert.equal(sum(5, 0), 5);',
        'is a number': 'assert.equal(typeof sum(1, 1), "number");',
      };
      const worse = [first, noNumber].flatMap((text) => rewriting({ 'sum.js': text }));
      const primary = [...worse, ...advice, read('sum.js'), write('sum.js', sumBy('+'))];
      const run = await play({ files: project('-', tests), steps: [{ ...tested, maxRepairs: 2 }], primary });
      const [told, shown] = run.requests.slice(worse.length + advice.length);
      assert.match(told.raw, /made things worse, and has been taken back.*\+module\.exports = \(\) =>/);
      assert.deepEqual([shown.body.messages.at(-1).content.includes('a - b'), run.code], [true, undefined]);
    });
  }
});
