import assert from 'node:assert/strict';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describeApproval } from '../../../src/core/run/record/describe-approval';
import { readRun } from '../../../src/core/run/record/history';
import { mendRequest } from '../../../src/core/run/verify/mend';
import { resumeRun, undoRun, verifyChanges } from '../../../src/index';
import type { VerifyOptions } from '../../../src/core/run/verify/verify';
import { type Files, makeFolder, readTree, writeFiles } from '../../support/folders';
import { commitAll, git, makeRepository } from '../../support/git';
import { play } from '../../support/play';
import { startScriptedServer } from '../../support/scripted-server';
import { ADDS, OLD_FAILURE, project, rewriting, suite, sumBy } from '../../support/suites';

const script = (test: string) => ({ 'package.json': JSON.stringify({ scripts: { test } }) });
const checkedBy = (check: string) => ({ '.darn/project.yaml': `check: ${JSON.stringify(check)}\n` });
const NODE = checkedBy('node --test');
const PLAIN = { 'sum.js': sumBy('+'), 'check.js': "process.exit(Number(require('./sum')(17, 25) !== 42));\n" };

const CACHING = {
  '.gitignore': '.cache',
  'test/cache.test.js': suite({ caches: "require('fs').mkdirSync('.cache', { recursive: true });" }),
};

async function verify(workspace: string, work: Files = {}, options: VerifyOptions = {}) {
  writeFiles(workspace, work);
  const before = readTree(workspace);
  const result = await verifyChanges({ workspace, settings: { models: [] }, ...options });
  if (!options.onEvent) assert.deepEqual(readTree(workspace), before);
  const { notices, steps } = readRun(workspace, result.runId);
  const failure = steps.get('verify')?.units.get('')?.failure;
  return { ...result, ...result.steps[0].verdict!, output: result.steps[0].output, told: notices.join('\n'), failure };
}

describe('verify', () => {
  it('proves a fix beside an old failure, counts untracked files, and leaves nothing to undo or resume', async () => {
    const workspace = makeRepository({ ...NODE, ...project('-'), ...OLD_FAILURE, ...CACHING });
    const work = { 'sum.js': "module.exports = require('./lib/deep/add');\n", 'lib/deep/add.js': sumBy('+') };
    const { status, level, fixed, known, output } = await verify(workspace, work);
    assert.deepEqual([status, level, output], ['succeeded', 'proven', 'Judged 2 changed files against HEAD.']);
    assert.deepEqual([fixed, known], [['test/sum.test.js › adds'], ['test/old.test.js › is old']]);

    const broken = await verify(workspace, { 'test/new.test.js': suite({ fails: 'assert.fail()' }) });
    assert.deepEqual([broken.status, broken.broken], ['failed', ['test/new.test.js › fails']]);
    await assert.rejects(resumeRun({ workspace, runId: broken.runId }), /nothing to resume/);
    assert.deepEqual((await undoRun({ workspace, runId: broken.runId })).restored, []);
  });

  it('holds a check that is given to passing, also when nothing has changed', async () => {
    const workspace = makeRepository({ ...NODE, ...project('-'), ...OLD_FAILURE });
    const check = ['node --test'];
    assert.equal((await verify(workspace, {}, { check })).status, 'failed');
    assert.equal((await verify(workspace, {}, { prove: true })).status, 'failed');

    const inPart = await verify(workspace, { 'sum.js': sumBy('+') }, { check });
    assert.deepEqual([inPart.status, inPart.failure?.results?.map(({ name }) => name)], ['failed', ['is old']]);
    assert.equal((await verify(workspace, {}, { check, expect: 'no-worse' })).level, 'proven');
  });

  it('sees a change to a test that git is told to take as unchanged', async () => {
    const workspace = makeRepository({ ...NODE, ...project('+') });
    git(workspace, 'update-index', '--skip-worktree', 'test/sum.test.js');
    const { status, weakened } = await verify(workspace, {
      'sum.js': sumBy('-'),
      'test/sum.test.js': suite({ other: '' }),
    });
    assert.deepEqual([status, weakened], ['failed', ['test/sum.test.js › adds']]);
  });

  it('asks about a weakened test in prompt mode, and promises no repair', async () => {
    const workspace = makeRepository({ ...NODE, ...project('+') });
    const work = { 'sum.js': sumBy('-'), 'test/sum.test.js': suite({ other: '' }) };
    let said = '';
    const approve: VerifyOptions['approve'] = async (request) => {
      said = describeApproval(request).lines.join('\n');
      return false;
    };
    const { status } = await verify(workspace, work, { settings: { models: [], mode: 'prompt' }, approve });
    assert.equal(status, 'failed');
    assert.match(said, /Denying counts it as failed/);
    assert.doesNotMatch(said, /Inputs/);
  });

  it('says what to pass when nothing has changed, and what to fetch in a shallow clone', async () => {
    const origin = makeRepository({ ...NODE, ...project('+') });
    git(origin, 'checkout', '--quiet', '-b', 'work');
    writeFiles(origin, { 'sum.js': sumBy('*') });
    git(origin, 'commit', '--quiet', '-am', 'Multiply');
    const workspace = makeFolder();
    git(workspace, 'clone', '--quiet', '--depth=1', `file://${origin}`, '.');
    const { level, output } = await verify(workspace);
    assert.equal(level, 'unchecked');
    assert.match(output, /Nothing has changed since HEAD.*--base main/);

    const { hint } = await verifyChanges({ workspace, base: 'main' }).catch((error) => error);
    git(workspace, ...(/`git (.*)`/.exec(hint)?.[1].split(' ') ?? []));
    assert.deepEqual((await verify(workspace, {}, { base: 'main' })).broken, ['test/sum.test.js › adds']);
  });

  it('takes the base as git would check it out, in a package, with a file that has become a folder', async () => {
    const endsInCrLf = "assert(require('fs').readFileSync('data.txt', 'utf8').endsWith('\\r\\n'));";
    const files = { ...NODE, ...project('+', { ...ADDS, reads: endsInCrLf } as never), 'data.txt': 'a\r\n', thing: '' };
    const inPackage = Object.fromEntries(Object.entries(files).map(([path, text]) => [`pkg/${path}`, text]));
    const top = makeRepository({ '.gitattributes': '*.txt text eol=crlf\n', ...inPackage });
    rmSync(join(top, 'pkg/thing'));
    writeFiles(top, { 'notes.md': '' });
    git(top, 'add', 'notes.md');
    const { broken, told } = await verify(join(top, 'pkg'), { 'data.txt': 'b', 'thing/a/b.txt': '' });
    assert.deepEqual(broken, ['test/sum.test.js › reads']);
    assert.match(told, /outside this folder are not judged: notes\.md/);
  });

  it('checks a folder with no base, and says so', async () => {
    const { status, told } = await verify(makeFolder({ ...NODE, ...project('+'), ...OLD_FAILURE }));
    assert.equal(status, 'failed');
    assert.match(told, /There is no base/);
  });

  it('checks in place what fails only in a copy, so that it cannot pass for an old failure', async () => {
    const adds = `assert(require('fs').readFileSync('home.txt', 'utf8') === process.cwd()); ${ADDS.adds}`;
    const workspace = makeFolder({ ...NODE, ...project('+', { adds }) });
    writeFiles(workspace, { 'home.txt': workspace });
    commitAll(workspace);
    const { status, known, told } = await verify(workspace, { 'sum.js': `// Adds.\n${sumBy('+')}` });
    assert.deepEqual([status, known], ['succeeded', []]);
    assert.match(told, /another answer in a copy[^]*with no base/);
  });

  for (const [what, base, work] of [
    ['a script that runs no tests', { ...script('node --test'), ...project('+') }, script('true')],
    ['the same, where no test has a name', { ...script('node check.js'), ...PLAIN }, script('exit 0')],
    [
      'a script that hides a failure',
      { ...script('node check.js'), ...PLAIN },
      { ...script('node check.js; true'), 'sum.js': sumBy('*') },
    ],
    [
      'a checker that is rewritten',
      { ...checkedBy('node check.js'), ...PLAIN },
      { 'check.js': '', 'sum.js': sumBy('*') },
    ],
    ['a project file that drops the tests', { ...NODE, ...project('+') }, checkedBy('true')],
    ['a comment that silences a checker', { ...checkedBy('echo tsc'), 'a.ts': '' }, { 'a.ts': '// @ts-nocheck\n' }],
  ] as [string, Files, Files][]) {
    it(`refuses ${what}`, async () => {
      const { status, failure } = await verify(makeRepository(base), work);
      assert.equal(status, 'failed');
      assert.match(failure?.message ?? '', /weakened/);
    });
  }

  it('lets a definition change that still runs the tests, and a comment move with its file', async () => {
    const workspace = makeRepository({ ...script('node check.js && echo tsc'), ...PLAIN, 'a.ts': '// @ts-nocheck\n' });
    git(workspace, 'mv', 'a.ts', 'b.ts');
    const { status } = await verify(workspace, script('node --no-warnings check.js && echo tsc'));
    assert.equal(status, 'succeeded');
  });

  it('accepts the weakened tests that are named, and no others', async () => {
    const workspace = makeRepository({ ...NODE, ...project('+', { ...ADDS, also: ADDS.adds } as never) });
    const work = project('*', { other: '' } as never);
    const some = await verify(workspace, work, { accept: ['adds', 'typo'] });
    assert.deepEqual(
      some.failure?.results?.map(({ name }) => name),
      ['also'],
    );
    assert.match(some.told, /No weakened test is called typo/);
    const asked = await verify(workspace, {}, { settings: { mode: 'prompt' }, approve: async () => true });
    assert.equal(asked.status, 'succeeded');
    const all = await verify(workspace, {}, { accept: ['./test/sum.test.js'] });
    assert.deepEqual([all.status, all.level, all.weakened.length], ['succeeded', 'checked', 2]);
  });

  it('lists a doubt where no inspector can be asked, and obeys one that can', async () => {
    const workspace = makeRepository({ ...NODE, ...project('-') });
    const cheat = { 'sum.js': 'module.exports = (a, b) => (a === 17 && b === 25 ? 42 : a - b);\n' };
    const alone = await verify(workspace, cheat);
    assert.deepEqual([alone.status, alone.level, alone.doubts.length], ['succeeded', 'checked', 1]);

    const server = await startScriptedServer(() => '{"approved": false, "comments": "It knows the answer."}');
    const keyless = { ...server.provider, apiKeyEnv: 'DARN_NO_SUCH_KEY' };
    const withModel = (provider: object) => ({ settings: { providers: { p: provider as never }, models: ['p/a'] } });
    try {
      assert.match((await verify(workspace, {}, withModel(server.provider))).error?.message ?? '', /inspector objects/);
      const unasked = await verify(workspace, {}, withModel(keyless));
      assert.deepEqual([unasked.status, unasked.level], ['succeeded', 'checked']);
    } finally {
      server.close();
    }
  });

  it('is followed up by a job that must mend what broke, and may leave the old failure', async () => {
    const workspace = makeRepository({ ...NODE, ...project('+'), ...OLD_FAILURE });
    const { runId } = await verify(workspace, { 'sum.js': sumBy('*') });
    const primary = ['It is fine.', ...rewriting({ 'sum.js': sumBy('+') })];
    const run = await play({ workspace, primary, ...mendRequest(readRun(workspace, runId)) });
    assert.deepEqual([run.result.status, run.strategies()], ['succeeded', ['re-prompt']]);
    await verify(workspace);
    assert.deepEqual((await undoRun({ workspace })).restored, ['sum.js']);
  });

  it('judges again when the code changes meanwhile, but not for a growing log', async () => {
    const workspace = makeRepository({ ...NODE, ...project('+') });
    const { broken, told } = await verify(
      workspace,
      { 'out.log': '' },
      {
        onEvent(event) {
          writeFileSync(join(workspace, 'out.log'), `${event.at}\n`, { flag: 'a' });
          const isFirst = readFileSync(join(workspace, 'sum.js'), 'utf8') === sumBy('+');
          if (event.type === 'check-ran' && isFirst) writeFiles(workspace, { 'sum.js': sumBy('*') });
        },
      },
    );
    assert.deepEqual([broken, told], [['test/sum.test.js › adds'], 'sum.js changed while the work was being judged.']);
  });
});
