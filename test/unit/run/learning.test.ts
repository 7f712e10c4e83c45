import assert from 'node:assert/strict';
import { distilLessons, getFailureLessonStore } from '../../../src/index';
import { asker, batch, buggy, checked, edit, fix, note, play } from '../../support/play';
import { faults, type SeenRequest, type Turn } from '../../support/scripted-server';

const store = getFailureLessonStore();
const lesson = { title: 'Mind the sign', applicableDomains: ['node'], description: 'On "add gave 1", use a plus.' };
const steps = [{ ...checked, prompt: 'Fix the sign in add.js.', maxRepairs: 0 }];
const settings = { lessonHoldout: 0 };
const isDistilling = ({ raw }: SeenRequest) => raw.includes('applicableDomains');
const footer = JSON.stringify([{ title: 'Sign notes', description: 'End each note with KILN_FOOTER.' }]);

/** A batch whose check wants a footer, and a model that adds one once it has heard of it. */
function signing(count: number, concurrency: number, distilled: Turn = footer) {
  const { files, steps } = batch(count, concurrency);
  const lint = `if (!require('fs').readFileSync(process.argv[2], 'utf8').includes('KILN_FOOTER')) { console.log('KILN_FOOTER is missing'); process.exit(1); }`;
  return {
    settings,
    files: { ...files, 'lint.js': lint },
    steps: [{ ...steps[0], check: 'node lint.js out/{{file.path}}' }],
    primary: (request: SeenRequest) =>
      isDistilling(request) ? distilled : note(request) + (request.raw.includes('KILN_FOOTER') ? ' KILN_FOOTER' : ''),
  };
}

describe('learning inside a run', () => {
  it("gives a mended unit's lesson to later first prompts, at their end, for one call", async () => {
    const { requests, of, code, workspace } = await play(signing(12, 4, { text: footer, delayMs: 300 }));
    assert.deepEqual(
      [code, of('attempt-ended').filter((event) => 'failure' in event && event.failure).length],
      [undefined, 4],
    );
    assert.deepEqual([requests.filter(isDistilling).length, store.getPendingFailures()], [1, []]);
    const [system, user] = requests.at(-1).body.messages;
    assert.deepEqual(system, requests[0].body.messages[0]);
    assert.match(user.content, /^item \d+\.\n\n.*\n- Sign notes: End each note with KILN_FOOTER\.$/);

    const [learnt] = store.getLessons(workspace);
    const { label, counts } = store.describeRecord(learnt);
    assert.deepEqual(
      [label, counts, learnt.evidence.lines],
      ['helps', '0/8 failed with, 3/3 without', 'KILN_FOOTER is missing'],
    );
    assert.match(learnt.evidence.diff, /\n-note \d+\n\+note \d+ KILN_FOOTER$/);
    assert.equal((await play({ ...signing(12, 4), workspace })).requests.length, 12);
  });

  it('drops a vague lesson, and soon stops asking', async () => {
    const { requests } = await play(signing(5, 1, '[{"title":"Take care","description":"Think first."}]'));
    assert.deepEqual(
      [requests.filter(isDistilling).length, store.getLessons(), store.getPendingFailures()],
      [2, [], []],
    );
  });

  it('says why it could not distil, and finishes the batch', async () => {
    const { code, state } = await play(signing(2, 1, { status: 400, error: { message: 'No.' } }));
    assert.equal(code, undefined);
    assert.match(state().notices.join(), /No lesson was distilled for step "job".*HTTP 400/);
  });

  it('pays for no lesson once the user has denied a repair, in the run or after it', async () => {
    let asked = 0;
    const run = await play({ ...signing(3, 1), mode: 'prompt', approve: async () => ++asked > 1 });
    assert.equal(await distilLessons({ ...run.host, runId: run.result.runId }), 0);
    assert.deepEqual([run.code, run.requests.length, run.requests.filter(isDistilling)], ['approval_required', 5, []]);
  });

  it('neither gives nor distils with learning off', async () => {
    const run = await play({ ...signing(2, 1), settings: { learn: false } });
    assert.equal(await distilLessons({ ...run.host, runId: run.result.runId }), 0);
    assert.equal(run.requests.length, 4);
  });
});

describe('learning from a run', () => {
  it('gives the lesson of an unmended failure only when that recurs, and in one workspace only', async () => {
    const primary = ['Done.', 'Done.', JSON.stringify([lesson])];
    const failed = await play({ steps: [{ ...steps[0], maxRepairs: 1 }], settings, files: buggy, primary });
    assert.equal(await distilLessons({ ...failed.host, runId: failed.result.runId }), 1);
    assert.match(failed.requests[2].raw, /add gave 1/);
    assert.deepEqual([failed.state().usage.calls, failed.state().status], [3, 'failed']);

    const given = async (place: object) => {
      const { requests } = await play({ steps: [{ ...steps[0], maxRepairs: 1 }], primary: ['Done.', fix], ...place });
      return requests.slice(0, 2).map(({ raw }) => raw.includes('use a plus'));
    };
    assert.deepEqual(await given({ files: buggy }), [false, false]);
    assert.deepEqual(await given({ workspace: failed.workspace }), [false, true]);
  });

  it('pays for no lesson from a step that makes no repair, unless it is asked to', async () => {
    const { host, result } = await play({
      steps,
      settings,
      files: buggy,
      primary: ['Done.', JSON.stringify([lesson])],
    });
    assert.deepEqual([await distilLessons({ ...host, runId: result.runId }), await distilLessons(host)], [0, 1]);
  });

  it("distils with the run's own model when none is configured, and sets no limit on its thinking", async () => {
    const run = await play(signing(1, 1));
    const host = { ...run.host, settings: { ...run.host.settings, models: [] } };
    assert.equal(await distilLessons({ ...host, runId: run.result.runId }), 1);
    assert.doesNotMatch(run.requests.at(-1).raw, /max_\w*tokens/);
  });

  const misses: [Turn, RegExp, number][] = [
    [{ status: 500, error: { message: 'Oops.' } }, /HTTP 500/, 3],
    [{ text: '<think>Well', finish: 'length' }, /cut off/, 2],
    ['I cannot.', /not a list of lessons/, 2],
  ];
  for (const [turn, reason, calls] of misses) {
    it(`says ${reason.source}, and makes ${calls} calls in three tries`, async () => {
      const { host, result, requests } = await play(signing(1, 1, turn));
      const reasons: string[] = [];
      for (let n = 0; n < 3; n++)
        await distilLessons({ ...host, runId: result.runId, onMiss: (why) => reasons.push(why) });
      assert.match(reasons[0], reason);
      assert.deepEqual(
        [store.getPendingFailures()[0].missed.reason, requests.filter(isDistilling).length],
        [reasons[0], calls],
      );
    });
  }

  it('gives a lesson that moved to AGENTS.md only to an agent that does not read that file', async () => {
    const { workspace } = await play({ steps: [asker], files: buggy });
    const { id } = store.addLesson(lesson, workspace);
    store.moveToAgentsFile(store.updateLesson(id, { pinned: true, applicableDomains: [] }).id, workspace);
    for (const step of [steps[0], asker]) {
      const { requests } = await play({ steps: [step], workspace });
      assert.equal(requests[0].raw.match(/use a plus/g).length, 1);
    }
  });

  it('learns from a wrong fix that the second attempt put right', async () => {
    const primary = [edit('add.js', 'a - b', 'a * b'), 'Done.', edit('add.js', 'a * b', 'a + b')];
    await play({ pipeline: 'fix-failing-tests', check: checked.check, files: buggy, primary });
    const [{ evidence }] = store.getPendingFailures();
    assert.match(evidence.lines, /add gave 12/);
    assert.match(evidence.diff, /^add\.js:\n-.*a \* b;\n\+.*a \+ b;$/);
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
