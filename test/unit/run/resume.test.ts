import assert from 'node:assert/strict';
import { cpSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import {
  listRunIds,
  listRuns,
  readRun,
  runFolder,
  RunReader,
  runsFolder,
  workspaceAround,
} from '../../../src/core/run/record/history';
import { journalFile } from '../../../src/core/run/record/journal';
import { resumeRun, undoRun } from '../../../src/index';
import { makeFolder, readFiles, writeFiles } from '../../support/folders';
import { makeRepository } from '../../support/git';
import { asker, batch, edit, itemOf, note, play, write, writer } from '../../support/play';
import { faults } from '../../support/scripted-server';

const token = `ghp_${'Zy9Xw8Vu7Ts6'.repeat(3)}`;

describe('resuming', () => {
  it('does only what is left after a quota', async () => {
    const run = await play({
      ...batch(8, 1),
      primary: (request) => (request.number === 4 ? faults.quota : note(request)),
    });
    assert.deepEqual([run.result.status, run.result.steps[0].done], ['stopped', 3]);
    assert.equal((await run.resume()).status, 'succeeded');
    assert.deepEqual(run.requests.map(itemOf), [0, 1, 2, 3, 3, 4, 5, 6, 7]);
    assert.deepEqual([(await run.resume()).status, run.requests.length], ['succeeded', 9]);
  });

  it('tries failed units again, and then the steps that they blocked', async () => {
    const steps = [
      { ...asker, maxRepairs: 0 },
      { ...asker, id: 'next', needs: ['job'] },
    ];
    const run = await play({ steps, primary: [''] });
    assert.deepEqual(
      (await run.resume()).steps.map(({ status }) => status),
      ['done', 'done'],
    );
  });

  it('works from a journal cut at any byte, and repeats no finished unit', async () => {
    const run = await play({ ...batch(6, 2), primary: note });
    const [folder, finished] = [runFolder(run.workspace), run.files()];
    const whole = readFileSync(journalFile(folder));
    const holds = async (length) => {
      const cut = whole.subarray(0, length);
      writeFileSync(journalFile(folder), cut);
      const events = cut
        .toString()
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line));
      if (events.length === 0) return assert.rejects(run.resume(), { code: 'session_unavailable' });
      const ended = events.filter(({ type }) => type === 'unit-ended').map(({ unit }) => Number(/\d/.exec(unit)[0]));
      const before = run.requests.length;
      assert.equal((await run.resume()).steps[0].done, 6);
      assert.deepEqual([...ended, ...run.requests.slice(before).map(itemOf)].sort(), [0, 1, 2, 3, 4, 5]);
      assert.deepEqual([run.files(), run.state().status], [finished, 'succeeded']);
    };
    await fc.assert(fc.asyncProperty(fc.nat(whole.length), holds), { seed: 11, numRuns: 40 });
  });

  it('first restores the files of a unit that was cut short', async () => {
    const primary = [edit('a.txt', 'one', 'two'), 'Done.', edit('a.txt', 'one', 'three')];
    const run = await play({ steps: [writer], files: { 'a.txt': 'one' }, primary });
    const file = journalFile(runFolder(run.workspace));
    const lines = readFileSync(file, 'utf8').split(/(?<=\n)/);
    writeFileSync(file, lines.slice(0, lines.findIndex((line) => line.includes('file-changed')) + 1).join(''));
    assert.equal(run.state().status, 'interrupted');
    await run.resume();
    assert.deepEqual(run.files(), { 'a.txt': 'three' });
  });

  it('is refused while the run is in use', async () => {
    const workspace = makeFolder();
    const primary = () => resumeRun({ workspace }).catch(({ code }) => `${code} ${readRun(workspace).status}`);
    const { result } = await play({ workspace, steps: [asker], primary });
    assert.equal(result.steps[0].output, 'session_unavailable running');
  });

  it('needs a secret input again, since the journal keeps none', async () => {
    const run = await play({ inputs: { key: token }, steps: [{ run: 'node use.js {{inputs.key}}', maxRepairs: 0 }] });
    assert.ok(!JSON.stringify(readFiles(process.env.DARN_HOME)).includes(token));
    writeFiles(run.workspace, { 'use.js': "require('fs').writeFileSync('got', process.argv[2]);" });
    await assert.rejects(run.resume({ inputs: {} }), { code: 'validation_error', hint: /--input key=/ });
    await run.resume({ inputs: { key: token } });
    assert.equal(run.files().got, token);
  });
});

describe('the history', () => {
  it('keeps what can be resumed or waits for review, and bounds the rest by age', async () => {
    const workspace = makeRepository();
    const kinds = {
      paused: { ...batch(2), limit: 1 },
      unreviewed: { steps: [{ run: 'echo a > a.txt' }] },
      committed: { steps: [{ run: 'echo b > b.txt && git add b.txt && git commit -qm B' }] },
      failed: { steps: [{ run: 'exit 1', maxRepairs: 0 }] },
    };
    writeFiles(workspace, batch(2).files);
    for (const [kind, scene] of Object.entries(kinds)) {
      await play({ ...scene, workspace, primary: note });
      renameSync(runFolder(workspace), join(runsFolder(workspace), `20190101-000000-000${kind}`));
    }
    const folder = join(runsFolder(workspace), '20190101-000000-000failed');
    for (let n = 0; n < 55; n++) cpSync(folder, join(folder, '..', `20200101-000000-${100 + n}`), { recursive: true });
    rmSync(join(runsFolder(workspace), 'pruned'));
    await play({ workspace, steps: [{ run: 'echo' }] });
    assert.deepEqual(listRunIds(workspace).slice(50), ['20190101-000000-000unreviewed', '20190101-000000-000paused']);
  });

  it("puts a new run last whatever the clock says, and shows a package's at the top", async () => {
    const top = makeRepository({ 'packages/a/a.txt': 'a' });
    await play({ workspace: top, steps: [{ run: 'echo' }] });
    renameSync(runFolder(top), join(runsFolder(top), '20990101-000000-000aaaa'));
    const { workspace, result } = await play({ workspace: join(top, 'packages/a'), steps: [{ run: 'echo' }] });
    assert.deepEqual([listRuns(top)[0], workspaceAround(top)], [{ workspace, runId: result.runId }, workspace]);
  });

  it('can resume a run after an undo that had nothing to do', async () => {
    const run = await play({ steps: [{ run: 'cat later.txt', maxRepairs: 0 }] });
    await undoRun({ workspace: run.workspace });
    writeFiles(run.workspace, { 'later.txt': '' });
    assert.equal((await run.resume()).status, 'succeeded');
  });

  it('reads a journal in slices as it does whole, even with an event longer than a slice', async () => {
    const run = await play({ ...batch(3), primary: () => 'long '.repeat(40_000) });
    assert.deepEqual(await new RunReader(runFolder(run.workspace)).readInSlices(), run.state());
  });

  it('names a run that is unknown, gone or from a newer version', async () => {
    const run = await play({ steps: [asker] });
    const file = journalFile(runFolder(run.workspace));
    await assert.rejects(run.resume({ runId: '../x' }), { code: 'not_found' });
    writeFileSync(file, readFileSync(file, 'utf8').replace('"version":2', '"version":3'));
    await assert.rejects(run.resume(), { code: 'unsupported_format' });
    rmSync(file);
    await assert.rejects(run.resume(), { code: 'session_unavailable' });
  });

  it('opens and resumes a journal of format 1', async () => {
    const run = await play({ steps: [asker], files: batch(3).files, primary: note });
    const folder = join(runFolder(run.workspace), '..', '20990101-000000-000aaaa');
    mkdirSync(folder);
    cpSync(join(__dirname, 'journal-v1.jsonl'), journalFile(folder));
    const { steps, usage } = readRun(run.workspace);
    assert.deepEqual([steps.get('job').done, steps.get('job').skipped, usage.calls], [1, 2, 4]);
    assert.equal((await run.resume()).steps[0].done, 3);
  });
});

describe('undo', () => {
  const files = { 'a.txt': 'a', 'b.txt': 'b' };
  const primary = [edit('a.txt', 'a', 'A'), edit('b.txt', 'b', 'B'), write('new/c.txt', 'C')];

  it('restores a whole run, spares later edits, and ends the run for good once nothing is left', async () => {
    const run = await play({ steps: [writer], files, primary });
    writeFiles(run.workspace, { 'b.txt': 'mine' });
    const { restored, skipped } = await undoRun({ workspace: run.workspace });
    assert.deepEqual([restored, skipped], [['a.txt', 'new/c.txt'], ['b.txt']]);
    assert.deepEqual(run.files(), { 'a.txt': 'a', 'b.txt': 'mine' });
    assert.equal(run.state().undone, false);
    writeFiles(run.workspace, { 'b.txt': 'B' });
    await undoRun({ workspace: run.workspace });
    assert.deepEqual(run.files(), files);
    await assert.rejects(run.resume(), { code: 'session_unavailable' });
  });

  it('restores one file', async () => {
    const { workspace, files: now } = await play({ steps: [writer], files, primary });
    await undoRun({ workspace, paths: [join(workspace, 'a.txt')] });
    assert.deepEqual(now(), { 'a.txt': 'a', 'b.txt': 'B', 'new/c.txt': 'C' });
    await assert.rejects(undoRun({ workspace, paths: ['b.text'] }), { code: 'not_found', message: /"b\.txt"/ });
  });

  it('gives back the same tree after any run', async () => {
    const path = fc.constantFrom('a.txt', 'b.txt', 'x/c.txt', 'x/y/d.txt');
    const text = fc.stringMatching(/^[ab\r\n]{0,8}$/);
    const turn = fc.oneof(
      fc.tuple(path, text).map(([path, content]) => ({
        tools: [
          ['read_file', { path }],
          ['write_file', { path, content }],
        ],
      })),
      fc.tuple(path, text, text).map((args) => edit(...args)),
      path.map((path) => ({ tools: [['delete_file', { path }]] })),
      fc.constant('Done.'),
    );
    const holds = async (before, turns) => {
      const steps = [writer, { ...writer, id: 'next', needs: ['job'], saveAs: 'a.txt' }];
      const run = await play({ steps, files: before, primary: turns });
      assert.deepEqual((await undoRun({ workspace: run.workspace })).skipped, []);
      assert.deepEqual(run.files(), { ...before });
    };
    await fc.assert(fc.asyncProperty(fc.dictionary(path, text), fc.array(turn), holds), { seed: 3, numRuns: 25 });
  });
});
