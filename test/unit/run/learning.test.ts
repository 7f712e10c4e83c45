import assert from 'node:assert/strict';
import { distilLessons, getFailureLessonStore } from '../../../src/index';
import { asker, buggy, checked, edit, fix, play } from '../../support/play';
import { faults } from '../../support/scripted-server';

const lesson = { title: 'Mind the sign in add', applicableDomains: ['node'], description: 'add.js must use a plus.' };
const steps = [{ ...checked, prompt: 'Fix the sign in add.js.', maxRepairs: 0 }];
const settings = { lessonHoldout: 0 };

describe('learning from a run', () => {
  it('goes from a failure to a lesson, into the next request and back as an outcome, in one workspace only', async () => {
    const failed = await play({ steps, settings, files: buggy, primary: ['Done.', JSON.stringify([lesson])] });
    assert.equal(await distilLessons({ ...failed.host, runId: failed.result.runId }), 1);
    assert.match(failed.requests[1].raw, /add gave 1/);
    assert.deepEqual([failed.state().usage.calls, failed.state().status], [2, 'failed']);

    const elsewhere = await play({ steps, settings, files: buggy, primary: [fix] });
    assert.doesNotMatch(elsewhere.requests[0].raw, /must use a plus/);
    const off = await play({ steps, settings: { learn: false }, workspace: failed.workspace });
    assert.doesNotMatch(off.requests[0].raw, /must use a plus/);

    const next = await play({ steps, settings, workspace: failed.workspace, primary: [fix] });
    assert.match(next.requests[0].raw, /must use a plus/);
    assert.deepEqual([...next.state().lessons.values()], [lesson.title]);
    const [{ usageCount, outcomes }] = getFailureLessonStore().getLessons();
    const counted = Object.values(outcomes).filter(({ units }) => units > 0);
    assert.deepEqual([usageCount, counted], [1, [{ units: 1, cameBack: 0 }]]);
  });

  it('records a repair that worked, with its fix', async () => {
    await play({ steps: [checked], files: buggy, primary: ['Done.', fix] });
    const [record] = getFailureLessonStore().getFailedRuns();
    assert.match(JSON.stringify(record.fix), /re-prompt.*a \+ b/);
  });

  it('records the mistake that the agent made and what mended it, and not the bug that it was given', async () => {
    const scene = { pipeline: 'fix-failing-tests', check: checked.check, files: buggy };
    await play({ ...scene, primary: ['Done.', fix] });
    assert.deepEqual(getFailureLessonStore().getFailedRuns(), []);

    await play({
      ...scene,
      primary: ['Done.', edit('add.js', 'a - b', 'plus(a, b)'), 'Done.', edit('add.js', 'plus(a, b)', 'a + b')],
    });
    const [{ failedAgents, fix: mended }] = getFailureLessonStore().getFailedRuns();
    assert.match(failedAgents[0].summary, /plus is not defined/);
    assert.doesNotMatch(failedAgents[0].summary + mended.diff, /add gave 1|a - b/);
    assert.match(mended.diff, /^-.*plus\(a, b\).*\n\+.*a \+ b/m);
  });

  it('takes no lesson from an outage, and never distils through a stopped provider', async () => {
    const { workspace } = await play({ steps, files: buggy });
    const stopped = await play({ workspace, steps: [asker], primary: () => faults.quota });
    assert.equal(getFailureLessonStore().getFailedRuns().length, 1);
    assert.equal(await distilLessons({ ...stopped.host, runId: stopped.result.runId }), 0);
    assert.equal(stopped.requests.length, 1);
  });
});
