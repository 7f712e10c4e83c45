import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findSetupCommand } from '../../../src/core/workspace/setup';
import { reapplyRun, undoRun } from '../../../src/index';
import { makeFolder, writeFiles } from '../../support/folders';
import { makeRepository } from '../../support/git';
import { migrate, migrating, oldFiles } from '../../support/migration';
import { edit, play, read, write, writer } from '../../support/play';

/** A folder that checks can find only in ways that Darn cannot see. */
function project(files) {
  const workspace = join(makeFolder({ above: '' }), 'project');
  writeFiles(workspace, files);
  return { workspace, hidden: `$(echo ${Buffer.from(workspace).toString('base64')} | base64 -d)` };
}
const changing = (from, to) => [read('a'), edit('a', from, to), 'Done.'];

describe('a copy that changes the answer', () => {
  before(function () {
    if (process.platform === 'win32') this.skip();
  });

  it('gives way to the workspace, with no call paid twice, and is remembered', async () => {
    const { workspace } = project({ a: 'old' });
    const steps = [
      {
        ...writer,
        maxRepairs: 0,
        check: 'test -f "$(dirname "$PWD")/above" || { echo No tool; exit 1; }; grep new a || { echo Old; exit 1; }',
      },
    ];
    const run = await play({ workspace, steps, primary: changing('old', 'new') });
    assert.deepEqual([run.code, run.files(), run.requests.length], [undefined, { a: 'new' }, 3]);
    const later = await play({ workspace, steps, primary: changing('new', 'newer') });
    assert.deepEqual([later.code, later.of('copy-changed')], [undefined, []]);
    for (const { state } of [run, later]) assert.match(state().notices.join(), /in place.*another answer in a copy/);
  });

  it('cannot pass work that it never loaded', async () => {
    const { workspace, hidden } = project({ a: 'good' });
    const steps = [{ ...writer, maxRepairs: 1, check: `grep good ${hidden}/a` }];
    const run = await play({
      workspace,
      steps,
      primary: [...changing('good', 'bad'), ...changing('bad', 'very good')],
    });
    assert.deepEqual([run.code, run.files(), run.strategies()], [undefined, { a: 'very good' }, ['re-prompt']]);
  });

  it('nor a sweep', async () => {
    const { workspace, hidden } = project(oldFiles(2));
    const run = await play({
      workspace,
      steps: [{ ...migrate, check: `grep -r old ${hidden}/src` }],
      primary: migrating(),
    });
    assert.match(run.result.error.message, /passed in copies, and fails in your folder/);
  });

  it('is not blamed for a flake', async () => {
    const check = `mkdir ${makeFolder()}/once 2>/dev/null && { echo Timeout; exit 2; }; grep new a`;
    const run = await play({
      files: { a: 'old' },
      steps: [{ ...writer, checkFirst: true, check }],
      primary: changing('old', 'new'),
    });
    assert.deepEqual([run.code, run.state().notices], [undefined, []]);
  });
});

describe('setup', () => {
  before(function () {
    if (process.platform === 'win32') this.skip();
  });

  const manifest = (leaf) => JSON.stringify({ dependencies: { leaf } });
  const files = { 'package.json': manifest('v1'), 'node_modules/leaf': 'v1\n' };
  const step = { ...writer, maxRepairs: 0, setup: 'grep -o "v[12]" package.json > node_modules/leaf' };
  const upgrade = (to) => [read('package.json'), write('package.json', manifest(to))];
  const installed = ({ workspace }) => readFileSync(join(workspace, 'node_modules/leaf'), 'utf8').trim();

  for (const isolation of ['auto', 'none']) {
    it(`follows the manifest through a failure, a success, an undo and back (isolation: ${isolation})`, async () => {
      const attempt = (to, check) => play({ files, steps: [{ ...step, isolation, check }], primary: upgrade(to) });
      const failed = await attempt('v2', 'grep v1 node_modules/leaf');
      assert.deepEqual([failed.code, failed.files()], ['run_failed', files]);
      const refused = await attempt('v9', 'true');
      assert.deepEqual([/could not be installed/.test(refused.result.error.message), refused.files()], [true, files]);
      const run = await attempt('v2', 'grep v2 node_modules/leaf');
      assert.deepEqual([run.code, installed(run)], [undefined, 'v2']);
      await undoRun({ workspace: run.workspace });
      assert.equal(installed(run), 'v1');
      await reapplyRun({ workspace: run.workspace });
      assert.equal(installed(run), 'v2');
    });
  }

  it('spends no repair on an installer that is not there', async () => {
    const steps = [{ ...step, maxRepairs: 3, check: 'true', setup: 'no-such-installer sync' }];
    const run = await play({ files, steps, primary: upgrade('v2') });
    assert.deepEqual([run.code, run.of('attempt-started').length, run.files()], ['dependency_missing', 1, files]);
  });

  it('runs again when a branch is resumed, and leaves the workspace alone', async () => {
    const go = join(makeFolder(), 'go');
    const steps = [step, { id: 'use', needs: 'job', run: `cat ${go} && grep v2 node_modules/leaf`, maxRepairs: 0 }];
    const workspace = makeRepository({ ...files, '.gitignore': 'node_modules' });
    const run = await play({ workspace, steps, primary: upgrade('v2'), branch: 'upgrade' });
    writeFileSync(go, '');
    assert.deepEqual([run.code, (await run.resume()).status, installed(run)], ['run_failed', 'succeeded', 'v1']);
  });

  it('asks once in prompt mode, and nothing lands without it', async () => {
    for (const answer of [true, false]) {
      const run = await play({
        files,
        mode: 'prompt',
        approve: async () => answer,
        steps: [step],
        primary: upgrade('v2'),
      });
      assert.deepEqual(
        [run.code, installed(run), run.of('approval-asked').length],
        answer ? [undefined, 'v2', 1] : ['approval_required', 'v1', 1],
      );
    }
  });

  it('follows the nearest lock file, and puts no odd name in a command', () => {
    const root = makeFolder({ 'pnpm-lock.yaml': '', 'uv.lock': '', 'web/yarn.lock': '', '$(x)/yarn.lock': '' });
    const manifests = ['packages/a/package.json', 'web/package.json', 'pyproject.toml', 'go.mod', '$(x)/package.json'];
    assert.deepEqual(
      manifests.map((path) => findSetupCommand(root, [path])),
      ['pnpm install', '(cd "web" && yarn install)', 'uv sync --inexact', undefined, undefined],
    );
  });
});
