import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { chmodSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runFolder } from '../../../src/core/run/record/history';
import { blobsIn } from '../../../src/core/run/record/journal';
import { hashOf } from '../../../src/core/workspace/checkout/blobs';
import { reapplyRun, undoRun } from '../../../src/index';
import { makeFolder, readFiles, readTree, writeFiles } from '../../support/folders';
import { commitAll, git } from '../../support/git';
import { batch, buggy, checked, command, edit, fix, note, play, read, write, writer } from '../../support/play';
import { faults } from '../../support/scripted-server';

function project() {
  const root = makeFolder({
    '.gitignore': 'build\n',
    'a.txt': 'a\r\n',
    'run.sh': 'echo\n',
    'docs/guide.md': 'guide\n',
    'logo.bin': Buffer.from([0, 255, 1]),
  });
  chmodSync(join(root, 'run.sh'), 0o755);
  symlinkSync('a.txt', join(root, 'link'));
  mkdirSync(join(root, 'empty'));
  return commitAll(root);
}

const HAVOC = {
  'edits and deletions': 'echo more >> a.txt; rm logo.bin; rm -r docs; rmdir empty',
  'modes and links': 'chmod 600 run.sh; chmod 700 docs; rm link; ln -s docs link; ln -s nowhere broken',
  'new folders': 'mkdir -p x/y/z; echo new > x/y/file',
  'a file and a folder that swap places': 'rm a.txt; mkdir a.txt; echo in > a.txt/in; rm -r docs; echo flat > docs',
  'a folder that becomes a link': 'mv docs papers; ln -s papers docs',
  'git mv and git add': 'git mv a.txt b.txt; git mv docs papers; echo new > c.txt; git add c.txt',
  'a file hidden by a new ignore rule':
    'echo hidden.txt >> .gitignore; echo a.txt >> .gitignore; echo x > hidden.txt; echo x > a.txt',
  'an edit that keeps the size and time':
    "cp -p a.txt ../kept.$$; printf 'b\\r\\n' > a.txt; touch -r ../kept.$$ a.txt; rm ../kept.$$",
};

describe('what a command changes', () => {
  for (const [what, script] of Object.entries(HAVOC)) {
    it(`is put back after a failure, and by undo after a success: ${what}`, async () => {
      const workspace = project();
      const before = readTree(workspace);
      const failed = await play({ workspace, steps: [{ run: script, check: 'false', maxRepairs: 0 }] });
      assert.deepEqual(
        [failed.code, readTree(workspace), git(workspace, 'status', '--porcelain')],
        ['run_failed', before, ''],
      );

      assert.equal((await play({ workspace, steps: [{ run: script }] })).result.status, 'succeeded');
      assert.notDeepEqual(readTree(workspace), before);
      assert.deepEqual((await undoRun({ workspace })).problems, []);
      assert.deepEqual([readTree(workspace), git(workspace, 'status', '--porcelain')], [before, '']);
    });
  }

  it("is put back with the agent's edits when a formatter in the check has been over them, and can be brought back", async () => {
    const check = "sed -i 's/  */ /g' *.js; exit 1";
    const files = { 'a.js': 'let  a;\n', 'b.js': 'let  b;\n' };
    const run = await play({
      files,
      steps: [{ ...writer, check, maxRepairs: 0, isolation: 'none' }],
      primary: [read('a.js'), edit('a.js', 'a;', 'z;')],
    });
    assert.deepEqual(run.files(), files);
    assert.match(run.state().notices.join(), /darn reapply/);
    writeFiles(run.workspace, { 'b.js': 'mine\n' });
    const { skipped, keptIn } = await reapplyRun({ workspace: run.workspace });
    assert.deepEqual(
      [run.files(), skipped, readFiles(keptIn)],
      [{ 'a.js': 'let z;\n', 'b.js': 'mine\n' }, ['b.js'], { 'b.js': 'let b;\n' }],
    );
    await undoRun({ workspace: run.workspace });
    assert.equal(run.files()['a.js'], files['a.js']);
  });

  it('is put back with the ignored files and nested repositories that went with it', async function () {
    if (process.platform !== 'linux') this.skip();
    const workspace = makeFolder({
      '.gitignore': '.env\n',
      'app/a.js': 'a',
      'app/.env': 'A=1',
      'app/node_modules/x': 'x',
      'vendor/v': 'v',
      'node_modules/y': 'y',
    });
    commitAll(join(workspace, 'vendor'));
    const latin1 = Buffer.from(`${workspace}/caf\xe9`, 'latin1');
    writeFileSync(latin1, 'tea');
    const script = 'rm -rf vendor caf*; mv app server';
    const look = () => execSync('find . -type f | sort | xargs cksum', { cwd: workspace, encoding: 'latin1' });
    const before = look();
    await play({ workspace, steps: [{ run: `${script}; exit 1`, maxRepairs: 0 }] });
    assert.equal(look(), before);
    await play({ workspace, steps: [{ run: script }] });
    assert.deepEqual([(await undoRun({ workspace })).problems, look()], [[], before]);
    const run = await play({ workspace, steps: [{ run: 'rm -r node_modules; exit 1', maxRepairs: 0 }] });
    assert.match(run.state().notices.join(), /node_modules was not put back/);
  });

  it("goes back to the user's save in the editor, if it overwrote one", async () => {
    const workspace = makeFolder({ 'a.txt': 'old', 'b.txt': 'old' });
    const lastSave = () => ({ at: Date.now(), bytes: Buffer.from('mine') });
    await play({
      workspace,
      lastSave,
      steps: [{ run: 'printf mine > a.txt; echo theirs > b.txt; exit 1', maxRepairs: 0 }],
    });
    assert.deepEqual(readFiles(workspace), { 'a.txt': 'mine', 'b.txt': 'mine' });
  });

  it('ends the run, with no more calls, when the workspace is moved', async () => {
    const { files, steps } = batch(9, 1);
    const workspace = join(makeFolder(), 'old');
    writeFiles(workspace, files);
    const primary = (request) => (request.number === 2 && renameSync(workspace, `${workspace}er`), note(request));
    const run = await play({ workspace, steps, primary });
    assert.deepEqual([run.code, run.requests.length < 4, existsSync(workspace)], ['not_found', true, false]);
    renameSync(`${workspace}er`, workspace);
    assert.equal((await run.resume()).status, 'succeeded');
  });

  it('leaves what the user saved between its commands, even in the same file', async () => {
    const workspace = makeFolder({ 'a.txt': '1\n2\n3\n4\n5\n' });
    const primary = ({ number }) => {
      if (number === 2) writeFiles(workspace, { 'a.txt': 'one\n2\n3\n4\nmine\n', 'notes.txt': 'mine\n' });
      return number === 1 ? command('sed -i s/1/one/ a.txt') : 'Done.';
    };
    const run = await play({
      workspace,
      steps: [{ ...writer, allow: 'sed', isolation: 'none', check: 'false', maxRepairs: 0 }],
      primary,
    });
    assert.deepEqual(run.files(), { 'a.txt': '1\n2\n3\n4\nmine\n', 'notes.txt': 'mine\n' });
  });

  it('is put back when it runs out of time, and none of its processes goes on', async () => {
    const hang = 'echo half | tee a.txt made.txt; (sleep 1; echo late > late.txt) & sleep 600';
    const steps = [
      { run: hang, timeoutMs: 300, maxRepairs: 0, optional: true },
      { id: 'wait', needs: 'job', run: 'sleep 1.2' },
    ];
    assert.deepEqual((await play({ steps, files: { 'a.txt': 'old\n' } })).files(), { 'a.txt': 'old\n' });
  });

  it('is stopped when it prints without end', async () => {
    const run = await play({ steps: [{ run: 'yes', saveAs: 'out.txt' }] });
    assert.deepEqual([/was stopped/.test(run.result.error.message), run.files(), run.strategies()], [true, {}, []]);
  });

  it('stays after a failure if it is only new files, such as a report for a later step, until undo', async () => {
    const steps = [
      { run: 'echo found > report.txt; exit 1', maxRepairs: 0, optional: true },
      { id: 'read', needs: 'job', run: 'cat report.txt' },
    ];
    const run = await play({ steps });
    assert.equal(run.result.steps[1].output.trim(), 'found');
    assert.match(run.state().notices.join(), /what it made stays/);
    await undoRun({ workspace: run.workspace });
    assert.deepEqual(run.files(), {});
  });
});

describe('work in several steps', () => {
  const plan = JSON.stringify({ steps: ['one', 'two'].map((id) => ({ id, task: `Write ${id}.`, needs: [] })) });
  const planner = { agent: 'planner', prompt: 'Write both.', maxRepairs: 0 };

  for (const isolation of ['none', 'copy']) {
    it(`stands or falls as a whole (isolation: ${isolation})`, async () => {
      const primary = [plan, write('one.txt', '1'), 'Done.', write('two.txt', '2'), 'Done.'];
      const run = await play({ steps: [{ ...planner, isolation, check: 'false' }], primary });
      assert.deepEqual([run.code, run.files()], ['run_failed', {}]);
    });

    it(`is put back when it is cut short, and not paid for again (isolation: ${isolation})`, async () => {
      const primary = [plan, write('one.txt', '1'), 'Done.', faults.quota, write('two.txt', '2'), 'Done.'];
      const run = await play({ steps: [{ ...planner, isolation, check: 'cat one.txt two.txt' }], primary });
      assert.deepEqual([run.code, run.files()], ['provider_unavailable', {}]);
      assert.equal((await run.resume()).status, 'succeeded');
      assert.deepEqual([run.files(), run.requests.length], [{ 'one.txt': '1', 'two.txt': '2' }, 6]);
    });
  }

  it("loses a revision that breaks the writer's check, and keeps the work that passed", async () => {
    const run = await play({
      files: buggy,
      steps: [
        { ...checked, maxRepairs: 0 },
        { id: 'review', needs: 'job', agent: 'reviewer', prompt: 'Review it.' },
      ],
      primary: [
        read('add.js'),
        fix,
        'Done.',
        '{"approved":false,"comments":"Multiply."}',
        read('add.js'),
        edit('add.js', '+', '*'),
      ],
    });
    assert.deepEqual([run.code, run.files()['add.js']], ['run_failed', 'module.exports = (a, b) => a + b;\n']);
  });
});

describe('undo, where it cannot put a file back', () => {
  const change = (workspace, word) =>
    play({ workspace, steps: [{ run: `echo ${word} > a.txt; echo ${word} > ${word}.txt` }] });
  const causes = ({ problems, error }) => [problems.map(({ path, cause }) => `${path} ${cause}`), error?.code];

  it('blames a later run, and works once that is undone', async () => {
    const workspace = makeFolder({ 'a.txt': 'start\n' });
    const [first, second] = [await change(workspace, 'first'), await change(workspace, 'second')];
    const { runId } = first.result;
    const undone = await undoRun({ workspace, runId });
    assert.deepEqual([...causes(undone), first.state().undone], [['a.txt later-run'], 'run_failed', false]);
    assert.ok(undone.error.message.includes(second.result.runId));
    await undoRun({ workspace });
    await undoRun({ workspace, runId });
    assert.deepEqual([first.files(), first.state().undone], [{ 'a.txt': 'start\n' }, true]);
  });

  it('blames a damaged copy, and writes none of it', async () => {
    const workspace = makeFolder({ 'a.txt': 'start\n' });
    const run = await change(workspace, 'new');
    writeFileSync(join(blobsIn(runFolder(workspace)).folder, hashOf('start\n')), 'sta');
    assert.deepEqual(causes(await undoRun({ workspace })), [['a.txt damaged'], 'run_failed']);
    assert.deepEqual([run.files(), run.state().undone], [{ 'a.txt': 'new\n' }, false]);
  });

  it('writes through no link that has taken the place of a folder', async () => {
    const [workspace, elsewhere] = [makeFolder({ 'docs/a.txt': 'start\n' }), makeFolder()];
    await play({ workspace, steps: [{ run: 'rm docs/a.txt' }] });
    rmSync(join(workspace, 'docs'), { recursive: true });
    symlinkSync(elsewhere, join(workspace, 'docs'));
    assert.deepEqual([(await undoRun({ workspace })).skipped, readdirSync(elsewhere)], [['docs/a.txt'], []]);
  });

  it('can itself be taken back', async () => {
    const workspace = makeFolder({ 'a.txt': 'start\n' });
    const run = await change(workspace, 'new');
    await undoRun({ workspace });
    await reapplyRun({ workspace });
    assert.deepEqual([run.files(), run.state().undone], [{ 'a.txt': 'new\n', 'new.txt': 'new\n' }, false]);
  });
});

describe('resuming work that has since been reverted', () => {
  async function reverted() {
    const run = await play({ files: { 'a.txt': 'start\n' }, steps: [{ run: 'echo new > a.txt' }] });
    writeFiles(run.workspace, { 'a.txt': 'start\n' });
    return run;
  }

  it('says so, and with nobody to ask does not call the run a success', async () => {
    const { error } = await (await reverted()).resume();
    assert.deepEqual([error.code, /reverted: a\.txt/.test(error.message)], ['approval_required', true]);
  });

  it('does it again if that is approved, and else leaves it', async () => {
    const [again, left] = [await reverted(), await reverted()];
    await again.resume({ approve: async () => true });
    await left.resume({ redo: false });
    assert.deepEqual([again.files(), left.files()], [{ 'a.txt': 'new\n' }, { 'a.txt': 'start\n' }]);
  });
});
