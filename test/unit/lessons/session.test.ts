import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import type { Failure } from '../../../src/core/base/failure';
import { broadSignature } from '../../../src/core/lessons/failures';
import { LessonSession } from '../../../src/core/lessons/session';
import { workspaceKey } from '../../../src/core/lessons/workspace-key';
import { onDisk, plant, store, storedLesson, times } from './support';

const check = (detail: string): Failure => ({
  category: 'process-error',
  source: 'check',
  message: 'The check failed.',
  detail,
});
const missing = check('ERR_MODULE_NOT_FOUND');
const outage: Failure = { category: 'provider-error', source: 'provider', kind: 'transient', message: 'It is down.' };
const brief = { text: 'Migrate the invoices to modules', step: 'migrate', agent: 'writer' };
const fix = { strategy: 're-prompt' as const, diff: '+import "./a.js"' };
const ended = (failures: Failure[], succeeded = failures.length === 0) => ({ succeeded, failures, files: [] });
const known = (more = {}) => storedLesson('l', { signatures: [broadSignature(missing)], steps: ['migrate'], ...more });
const answer = (title: string) => async () => JSON.stringify([{ title, description: 'Avoid ERR_MODULE_NOT_FOUND.' }]);
const first = { number: 0 };

function run(work: (session: LessonSession) => void, holdout = 0) {
  const progress = () => ({ taskPlan: [], tasksCompleted: 0, tasksTotal: 1 });
  const session = new LessonSession({ workspace: '.', runId: 'r', domains: [], holdout, condense: String, progress });
  work(session);
  session.close();
}

/** Runs 200 units, and withholds the lesson from half of them until its record decides. */
function trial(failureOf: (isGiven: boolean) => Failure | undefined) {
  const unit = (session: LessonSession, id: string) => {
    const failure = failureOf(session.advise(id, brief, first).given.length > 0);
    session.settle(id, brief, ended(failure ? [failure] : []));
  };
  run((session) => times(200, (i) => unit(session, `${i}`)), 0.5);
  const lesson = store.getLesson('l');
  return { ...lesson, ...store.describeRecord(lesson) };
}

describe('a mend that undoes a lesson', () => {
  const limit = {
    description: 'End each query with LIMIT 500.',
    evidence: { lines: 'a query needs LIMIT 500', diff: '-SELECT a\n+SELECT a LIMIT 500' },
  };
  const noVar = { description: 'Do not write var.', evidence: { lines: 'no-var', diff: '-var a\n+let a' } };
  const written = (description: string) => ({ description, edited: true });
  const cases: [string, object, string, string, boolean][] = [
    ['what it asks for is banned', limit, 'LIMIT is banned', '-SELECT b LIMIT 500\n+SELECT b', true],
    ['its value has changed', limit, 'use LIMIT 100', '-SELECT b LIMIT 500\n+SELECT b LIMIT 100', true],
    ['what it warns of is required', noVar, 'ES5 needs var', '-let b\n+var b', true],
    ['a person wrote it', written('Sign with KILN_FOOTER.'), 'KILN_FOOTER is banned', '-a KILN_FOOTER\n+a', true],
    ['it is pinned', { ...limit, pinned: true }, 'LIMIT is banned', '-SELECT b LIMIT 500\n+SELECT b', false],
    ['the mend obeys it', limit, 'a query needs LIMIT 500', '-SELECT b\n+SELECT b LIMIT 500', false],
    ['the mend obeys a warning', written('Never use KILN_FOOTER.'), 'KILN_FOOTER is banned', '-KILN_FOOTER', false],
    ['the check spoke of something else', limit, 'unused query', '-SELECT b LIMIT 500', false],
    ['only a repeat went', limit, 'LIMIT stands twice', ' SELECT b LIMIT 500\n-LIMIT 500', false],
  ];
  for (const [name, lesson, complaint, diff, isRetired] of cases) {
    it(`${isRetired ? 'retires' : 'keeps'} it when ${name}`, () => {
      plant({ lessons: [known(lesson)] });
      run((session) => {
        session.advise('a', brief, first);
        session.settle('a', brief, { ...ended([check(complaint)], true), fix: { ...fix, diff } });
      });
      const { label, detail } = store.describeRecord(store.getLesson('l'));
      assert.deepEqual([label === 'undone by a mend', detail.includes(complaint)], [isRetired, isRetired]);
      assert.equal(store.formatAsPrompt([], '.', brief) === '', isRetired);
      assert.equal(store.updateLesson('l', { retired: false }).undoneBy, undefined);
      assert.notEqual(store.formatAsPrompt([], '.', brief), '');
    });
  }
});

describe('LessonSession', () => {
  it('writes nothing when there is nothing to say', () => {
    run((session) => {
      session.advise('a', brief, first);
      session.settle('a', brief, ended([]));
      session.settle('b', brief, ended([outage, { category: 'injection-blocked', message: 'Blocked.' }]));
    });
    assert.equal(existsSync(store.path), false);
  });

  it("learns nothing from a writer's slip, or from a mend that only did the task", () => {
    const task = { ...brief, text: 'In a.go, replace interface{} by any.' };
    const mended = (failure, added) => ({
      ...ended([failure], true),
      fix: { ...fix, diff: `--- a/pkg/a.go\n+++ b/pkg/a.go\n@@ -1 +1 @@\n-func Get(key interface{})\n+${added}` },
    });
    const slip: Failure = { category: 'llm-error', source: 'answer', message: 'It looped.', detail: 'edit_file' };
    run((session) => {
      assert.equal(session.settle('a', task, mended(missing, 'func Get(key any)')), undefined);
      assert.equal(session.settle('b', task, mended(slip, 'func Get(key compat.Any)')), undefined);
      assert.deepEqual(session.settle('c', task, mended(missing, 'func Get(key compat.Any)')).failures, [missing]);
    });
  });

  it('makes one record of 800 alike failures, and writes only at the end', () => {
    plant({ lessons: [known({ pinned: true })] });
    const before = onDisk();
    run((session) => {
      for (let i = 0; i < 800; i++) {
        session.advise(`${i}`, brief, first);
        const failure = check(`src/f${i}.ts:${i}:1 'name${i}' is unused\n${i} problems`);
        session.settle(`${i}`, brief, i === 400 ? { ...ended([failure], true), fix } : ended([failure]));
      }
      session.settle('other', brief, ended([missing]));
      assert.equal(onDisk(), before);
    });
    assert.deepEqual(
      store.getFailedRuns().map((one) => [one.units, one.fix]),
      [
        [800, fix],
        [1, undefined],
      ],
    );
    assert.equal(store.getLesson('l').usageCount, 800);
  });

  it('marks a guess as unproven, does not pay for it twice, and replaces it when a mend comes', async () => {
    const fail = (more = {}) => run((session) => session.settle('u', brief, { ...ended([missing]), ...more }));
    fail();
    await store.extractLessons(answer('Guess'));
    const [guess] = store.getLessons();
    assert.deepEqual([guess.unproven, store.describeRecord(guess).label], [true, 'unproven']);
    fail();
    assert.deepEqual(store.getPendingFailures(), []);
    fail({ succeeded: true, fix });
    await store.extractLessons(answer('Shown'));
    assert.deepEqual(
      store.getLessons().map(({ id, title, unproven, evidence }) => [id, title, unproven, evidence]),
      [[guess.id, 'Shown', undefined, { lines: missing.detail, diff: fix.diff }]],
    );
  });

  it('stops asking about a failure from which the model draws nothing', async () => {
    let calls = 0;
    for (let round = 0; round < 5; round++) {
      run((session) => session.settle('u', brief, ended([missing])));
      await store.extractLessons(async () => (calls++, '[{"title":"Care","description":"Think hard."}]'));
    }
    assert.deepEqual([calls, store.getLessons()], [2, []]);
  });

  it("adds the check's own words about a rule that the model left out", async () => {
    const failures = [check('out/1.txt: no prefix ACME_'), check('out/1.txt: expected UPPER_CASE')];
    const mend = { ...fix, diff: '-URL\n+ACME_URL' };
    run((session) => session.settle('u', brief, { ...ended(failures, true), fix: mend }));
    await store.extractLessons(async () => '[{"title":"Names","description":"Use UPPER_CASE."}]');
    assert.equal(store.getLessons()[0].description, 'Use UPPER_CASE. The check said: no prefix ACME_');
  });

  it("adds the check's own words about a value that the model left out", async () => {
    const failures = [check('out/1.json: "rev" is missing (const: 2)')];
    const mend = { ...fix, diff: '-{}\n+{"rev": 2}' };
    run((session) => session.settle('u', brief, { ...ended(failures, true), fix: mend }));
    await store.extractLessons(async () => '[{"title":"Records","description":"Include `rev`."}]');
    assert.equal(store.getLessons()[0].description, 'Include `rev`. The check said: "rev" is missing (const: 2)');
  });

  it('learns afresh from a mend whose lesson was retired', async () => {
    plant({ lessons: [known({ retired: true, workspace: workspaceKey('.') })] });
    run((session) => session.settle('u', brief, { ...ended([missing], true), fix }));
    await store.extractLessons(answer('Title l'));
    run((session) => assert.match(session.advise('u', brief, first).prompt, /Title l: Avoid/));
  });

  const counted: [string, number, Failure[], string][] = [
    ['a first attempt that passed', 0, [], 'First attempts that failed: 0 of 1 with it, 0 of 0 without it.'],
    ['another failure', 0, [check('Timed out')], 'First attempts that failed: 1 of 1 with it, 0 of 0 without it.'],
    ['a repair that passed', 1, [missing], 'Repairs that failed with it: 0 of 1.'],
    ['a repair that failed', 1, [missing, missing], 'Repairs that failed with it: 1 of 1.'],
    ['an outage', 0, [outage], ''],
  ];
  for (const [name, number, failures, expected] of counted) {
    it(`counts ${name} as "${expected}"`, () => {
      plant({ lessons: [known()] });
      run((session) => {
        session.advise('u', brief, { number });
        session.settle('u', brief, ended(failures));
      });
      assert.equal(store.describeRecord(store.getLesson('l')).detail, `Given 1 time. ${expected}`.trim());
    });
  }

  it('does not trust the mixed counts of version 0.1', () => {
    const [given, withheld] = [0, 40].map((cameBack) => ({ units: 40, cameBack }));
    plant({ lessons: [known({ outcomes: { given, withheld, uncompared: given } })] });
    assert.equal(store.describeRecord(store.getLesson('l')).label, 'too little data');
  });

  it('withholds from the set share of first attempts, and from no repair', () => {
    plant({ lessons: [known()] });
    run((session) => {
      const without = (number: number) =>
        times(1000, (i) => session.advise(`${i}`, brief, { number }).prompt).filter((prompt) => !prompt).length;
      assert.ok(Math.abs(without(0) - 100) < 30);
      assert.equal(without(1), 0);
    }, 0.1);
  });

  it('stops withholding a lesson once it helps', () => {
    plant({ lessons: [known()] });
    const { label, outcomes } = trial((isGiven) => (isGiven ? undefined : missing));
    assert.equal(label, 'helps');
    assert.ok(outcomes.withheld.units < 10);
  });

  it('stops giving first attempts a lesson that they do not need, until they do', () => {
    plant({ lessons: [known()] });
    const idle = trial(() => undefined);
    assert.deepEqual([idle.label, idle.retired, idle.usageCount < 40], ['rarely needed', undefined, true]);
    assert.ok(trial((isGiven) => (isGiven ? undefined : missing)).usageCount > 150);
  });

  it('retires a lesson that only swaps one failure for another, unless pinned, until it is restored', () => {
    const swap = (isGiven: boolean) => (isGiven ? check('Something else') : missing);
    plant({ lessons: [known({ pinned: true })] });
    assert.equal(trial(swap).retired, undefined);
    plant({ lessons: [known()] });
    const { label, retired, usageCount } = trial(swap);
    assert.deepEqual([label, retired, usageCount <= 8], ['does not help', true, true]);
    assert.equal(store.describeRecord(store.updateLesson('l', { retired: false })).label, 'too little data');
    run((session) => assert.match(session.advise('u', brief, first).prompt, /Advice l/));
  });
});
