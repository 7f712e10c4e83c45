import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { eachFileRequest, forecastOf, leadOf, nameWithInputs, placeOf, shortId } from '../../../src/core';
import { envelopeOf } from '../../../src/core/base/unexpected';
import { failureOf } from '../../../src/core/providers/fault-words';
import { ProviderFault } from '../../../src/core/providers/provider';
import { transcriptsOf } from '../../../src/core/run/record/conversations';
import { readRun } from '../../../src/core/run/record/history';
import { applyEvent, startState } from '../../../src/core/run/record/reducer';
import { commitsOnBranch } from '../../../src/core/run/record/state';
import { expandFiles } from '../../../src/core/workspace/search/expand';
import { promptOffset } from '../../../src/extension/authoring/prompt-offset';
import { isPowerShell, throughPowerShell } from '../../../src/extension/tasks/powershell';
import { trialProgress } from '../../../src/extension/running/trials';
import { inEditorWords } from '../../../src/extension/words/wording';
import { undoRun } from '../../../src/index';
import { makeFolder } from '../../support/folders';
import { commitAll, git } from '../../support/git';
import { batch, note, play, writer } from '../../support/play';

describe('A run says which it is, and where it works', () => {
  it('by its inputs, its files and the end of its id', async () => {
    const { workspace, state, result } = await play({ inputs: { who: 'Ada' }, steps: [{ run: 'echo hi > hi.txt' }] });
    const short = shortId(result.runId);
    assert.deepEqual([nameWithInputs(state()), placeOf(state())], ['test (Ada)', 'hi.txt']);
    assert.equal(inEditorWords(`run ${result.runId} changed it`), `run ${short} changed it`);
    const second = await play({ workspace, steps: [{ run: 'true' }] });
    assert.throws(() => readRun(workspace, second.result.runId.slice(0, 4)), /could be any of/);
    assert.deepEqual((await undoRun({ workspace, runId: short })).restored, ['hi.txt']);
  });

  it('by its new instruction', async () => {
    const workspace = makeFolder({ 'a.txt': 'a', 'b.txt': 'b' });
    const request = eachFileRequest(workspace, { instruction: 'Old.', files: ['*.txt'], saveAs: 'out/{{file.path}}' });
    const { pipeline, inputs, title } = request;
    const { state, resume } = await play({
      workspace,
      pipeline: {
        ...pipeline,
        steps: pipeline.steps.map((step) => ({ ...step, forEach: ['*.txt'] })),
      },
      inputs,
      title,
      limit: 1,
      primary: () => 'Done.',
    });
    await resume({ limit: undefined, inputs: { instruction: 'New.' } });
    assert.equal(state().name, 'Each file: New.');
  });

  it('and a follow-up goes on on its branch, until the user has checked that out', async () => {
    const workspace = commitAll(makeFolder({ 'a.txt': 'a\n' }));
    const adding = (name: string, more: object) => play({ workspace, steps: [{ run: `echo new > ${name}` }], ...more });
    const first = await adding('b.txt', { branch: 'work' });
    const second = await adding('c.txt', { after: first.result.runId });
    assert.equal(placeOf(second.state()), 'on work');
    assert.equal(git(workspace, 'status', '--porcelain'), '');
    assert.deepEqual(git(workspace, 'ls-tree', '--name-only', 'work').trim().split('\n'), ['a.txt', 'b.txt', 'c.txt']);
    assert.deepEqual(
      commitsOnBranch({ ...second.state(), commits: [...second.state().commits, 'refused'] }),
      second.state().commits,
    );
    git(workspace, 'checkout', '-q', 'work');
    assert.equal(placeOf((await adding('d.txt', { after: second.result.runId })).state()), 'd.txt');
  });
});

describe('What a run reports', () => {
  it("of a trial leaves out other steps' units, and the time spent in a dialog", async () => {
    const { files, steps } = batch(4, 1);
    const { events, state } = await play({
      files,
      steps: [
        { id: 'first', run: 'true' },
        { ...steps[0], needs: ['first'] },
      ],
      primary: note,
      limit: 1,
    });
    assert.deepEqual([trialProgress(state()).done, trialProgress(state()).total], [1, 4]);

    const HOUR = 3_600_000;
    const replayed = startState(events[0] as never);
    let delay = 0;
    for (const event of events.slice(1)) {
      applyEvent(replayed, { ...event, at: event.at + delay });
      if (event.type !== 'unit-started' || event.step !== 'job') continue;
      applyEvent(replayed, { type: 'approval-asked', request: { ...event, id: '1' }, at: event.at } as never);
      applyEvent(replayed, { type: 'approval-answered', id: '1', decision: 'approve', at: event.at + (delay = HOUR) });
    }
    assert.ok(replayed.activeMs >= HOUR);
    assert.ok(forecastOf(replayed)!.durationMs < HOUR / 10);
  });

  it('of a conversation in whole files is what was sent', async () => {
    const { state, requests } = await play({
      files: { 'a.txt': 'old\n' },
      steps: [{ ...writer, prompt: 'Renew a.txt.', check: 'false', maxRepairs: 0 }],
      primary: () => 'a.txt\n```\nnew\n```',
      settings: { modelOptions: { 'primary/a': { edits: 'whole-file' } } },
    });
    const systems = JSON.stringify(transcriptsOf(state())).match(/── system ──/g);
    assert.equal(systems?.length, requests.length);
  });

  it('quotes an error that Darn does not know, and names where the disk is full', () => {
    const failure = failureOf('agent/default', new ProviderFault({ kind: 'unknown' }, 'The flux is bent.'));
    assert.match(leadOf(failure), /It said: The flux is bent\./);
    const full = Object.assign(new Error('ENOSPC'), { code: 'ENOSPC', path: '/data/a.txt' });
    assert.equal(envelopeOf(full).error.hint, 'Free some space for /data/a.txt, then resume.');
  });

  it('names a link that a forEach passes over', async () => {
    const root = makeFolder({ 'a.txt': 'a' });
    symlinkSync('a.txt', join(root, 'b.txt'));
    symlinkSync('a.txt', join(root, 'c.md'));
    assert.deepEqual(await expandFiles(root, ['*.txt']), {
      files: ['a.txt'],
      passedOver: [{ path: 'b.txt', reason: 'a link' }],
    });
  });

  it('asks again for a check that held a secret', async () => {
    const check = 'test -e mended # sk-ant-api03-Zx81Kq0PfT3vLm9Rw2Yc7Hd4Nb6Js5Ue';
    const { resume } = await play({ steps: [{ run: 'true', check: 'auto', expect: 'pass', maxRepairs: 0 }], check });
    await assert.rejects(resume({ check: undefined }), { hint: 'Give it again: --check …' });
    assert.equal((await resume({ check: 'true' })).status, 'succeeded');
  });
});

describe('The editor', () => {
  it("uses a remembered test command only where a pipeline asks for the project's", async () => {
    const testCommand = 'test -e wanted';
    assert.equal((await play({ steps: [{ run: 'true' }], testCommand })).result.status, 'succeeded');
    const { state } = await play({ steps: [{ run: 'touch wanted', check: 'auto' }], testCommand });
    assert.deepEqual([state().status, state().job.check], ['succeeded', testCommand]);
  });

  it("finds a batch's own prompt", () => {
    const text = 'steps:\n  - id: plan\n    prompt: First.\n  - prompt: Second.\n    id: each\n';
    assert.equal(promptOffset(text, 'each'), text.indexOf('Second.'));
  });

  it('hands a line that was written for PowerShell to PowerShell', () => {
    assert.deepEqual(['C:\\Tools\\pwsh.exe', 'C:\\Windows\\cmd.exe'].map(isPowerShell), [true, false]);
    assert.deepEqual(
      ['npm test', 'Invoke-Pester', './build.ps1', "jest -t 'a b'", 'echo "a"'].map((line) =>
        throughPowerShell(line, 'pwsh'),
      ),
      [
        'npm test',
        '"pwsh" -NoProfile -Command "Invoke-Pester"',
        '"pwsh" -NoProfile -Command "./build.ps1"',
        `"pwsh" -NoProfile -Command "jest -t 'a b'"`,
        undefined,
      ],
    );
  });
});
