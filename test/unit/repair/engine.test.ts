import assert from 'node:assert/strict';
import {
  ErrorRepairEngine,
  formatRepairSummary,
  isRepairable,
  needsApproval,
  RepairBudget,
  selectStrategy,
} from '../../../src/index';
import { useFastClock } from '../../support/clock';

const context = {
  goal: 'Write the exporter.',
  workingDirectory: '.',
  taskPlan: [],
  artifacts: [],
  conversations: ['old', 'new'],
  fileChanges: [],
  metadata: {},
};
const badJson = 'Failed to parse JSON: Unexpected token';
const outage = '503 Service Unavailable';
const quota = '429 insufficient_quota: You exceeded your current quota';

/** Repairs `error` with an agent that fails with each of `errors` in turn, then succeeds. */
async function repair(error, errors = [], options = {}, given = context) {
  const [calls, goals, attempts] = [[], [], []];
  const engine = new ErrorRepairEngine({
    repairTimeoutMs: 3_600_000,
    onAttempt: (one) => attempts.push(one),
    ...options,
  });
  const callLLM = async (prompt, { model, temperature }) => (calls.push({ prompt, model, temperature }), 'Stream it.');
  const result = await engine.repair('task', given, callLLM, error, async ({ goal }, llm) => {
    await llm(goal);
    const next = errors[goals.push(goal) - 1];
    return next ? { success: false, summary: 'No.', error: next } : { success: true, summary: 'Yes.' };
  });
  return { engine, result, calls, goals, attempts, strategies: attempts.map(({ strategy }) => strategy) };
}

describe('choosing a strategy', () => {
  const ladders = [
    ['llm-error', [], 're-prompt adjust-temperature alternative-approach alternative-approach'],
    ['llm-error', ['b'], 're-prompt switch-model alternative-approach alternative-approach'],
    ['provider-error', [], 'retry-tool retry-tool retry-tool retry-tool'],
    ['provider-error', ['b'], 'switch-model switch-model switch-model switch-model'],
    ['process-error', ['b'], 'retry-tool retry-tool skip-step skip-step'],
    ['context-limit', [], 're-prompt re-prompt skip-step skip-step'],
    ['context-limit', ['b'], 're-prompt switch-model skip-step skip-step'],
    ['unknown', ['b'], 're-prompt alternative-approach skip-step skip-step'],
    ['injection-blocked', ['b'], 'skip-step skip-step skip-step skip-step'],
    ['budget-exhausted', ['b'], 'skip-step skip-step skip-step skip-step'],
  ];
  for (const [category, fallbackModels, expected] of ladders) {
    it(`for ${category} with ${fallbackModels.length} fallbacks`, () => {
      const options = { maxRepairs: 3, repairMode: 'auto', fallbackModels };
      assert.equal([1, 2, 3, 4].map((n) => selectStrategy(category, n, options)).join(' '), expected);
      assert.equal(isRepairable(category), !expected.startsWith('skip-step'));
    });
  }

  it('asks only in prompt mode, and only for a changed request', () => {
    const all = ['re-prompt', 'switch-model', 'adjust-temperature', 'retry-tool', 'alternative-approach', 'skip-step'];
    const asked = (mode) => all.filter((strategy) => needsApproval(strategy, mode));
    assert.deepEqual(asked('prompt'), ['re-prompt', 'switch-model', 'alternative-approach']);
    assert.deepEqual([...asked('auto'), ...asked('off')], []);
  });
});

describe('the repair budget', () => {
  it('limits each task, and the run to ten tasks’ worth plus one for each success', () => {
    const budget = new RepairBudget(2);
    for (let n = 0; n < 20; n++) budget.consume(`task ${n >> 1}`);
    assert.deepEqual([budget.getAttempts('task 0'), budget.totalAttempts, budget.hasBudget('new')], [2, 20, false]);
    budget.credit();
    assert.deepEqual([budget.hasBudget('new'), budget.hasBudget('task 0')], [true, false]);
    budget.reset();
    assert.deepEqual([budget.totalAttempts, budget.hasBudget('task 0')], [0, true]);
    assert.equal(new RepairBudget(3, 'off').hasBudget('task'), false);
  });
});

describe('the repair engine', () => {
  useFastClock();

  it('re-prompts with the error, lowers the temperature, then asks for another approach', async () => {
    const { result, calls, goals, attempts, engine } = await repair(badJson, [badJson, badJson]);
    assert.deepEqual(result, { success: true, summary: 'Yes.' });
    assert.ok(goals[0].startsWith(context.goal) && goals[0].includes(badJson));
    assert.deepEqual(
      calls.map(({ temperature }) => temperature),
      [undefined, 0.2, undefined, undefined],
    );
    assert.match(goals[2], /Stream it\./);
    assert.deepEqual(
      attempts.map(({ attemptNumber, success }) => [attemptNumber, success]),
      [
        [1, false],
        [2, false],
        [3, true],
      ],
    );
    assert.equal(engine.alternativeApproaches, 1);
    assert.equal(context.goal, 'Write the exporter.');
    assert.match(formatRepairSummary('task', 'llm-error', result, engine.budget), /task.*llm-error.*succeeded.*3\/3/);
  });

  it('gives every fallback its turn', async () => {
    const { calls, result } = await repair(outage, [outage, quota], { fallbackModels: ['b', 'c', 'd'] });
    assert.deepEqual([calls.map(({ model }) => model), result.success], [['b', 'c', 'd'], true]);
  });

  it('never repeats a call that failed on a quota', async () => {
    assert.deepEqual((await repair(quota)).calls, []);
    const { strategies, result } = await repair(quota, [quota], { fallbackModels: ['b'] });
    assert.deepEqual([strategies, result.success], [['switch-model', 'skip-step'], false]);
  });

  it('classifies each new failure afresh', async () => {
    assert.deepEqual((await repair(badJson, [outage])).strategies, ['re-prompt', 'retry-tool']);
  });

  it('repeats a command a second time only if its failure changed', async () => {
    const [first, other] = ['Command failed with exit code 1', 'Process crashed with SIGSEGV'];
    assert.deepEqual((await repair(first, [first])).strategies, ['retry-tool', 'skip-step']);
    assert.deepEqual((await repair(first, [other])).strategies, ['retry-tool', 'retry-tool']);
  });

  it('prunes a context that is too long, and further the second time', async () => {
    const [tooLong, goal] = ['maximum context length exceeded', `Start ${'x'.repeat(40_000)} end`];
    const { goals } = await repair(tooLong, [tooLong], {}, { ...context, goal });
    assert.ok(goals[0].length <= goal.length / 2 && goals[1].length <= goal.length / 4);
    assert.match(goals[1], /^Start[^]*end$/);
  });

  it('prunes by as much as a refusal says, also when the overflow follows other failures', async () => {
    const tooLong = 'The maximum context length is 1000 tokens, but the messages resulted in 10000 tokens.';
    const given = { ...context, goal: 'x'.repeat(40_000) };
    for (const before of [[], [badJson]]) {
      const { goals, result } = await repair(badJson, [...before, tooLong], { fallbackModels: ['b'] }, given);
      assert.ok(result.success && goals.at(-1).length <= 4000, `${goals.at(-1).length}`);
    }
    const typed = await repair({ category: 'context-limit', kind: 'context-limit', message: tooLong }, [], {}, given);
    assert.ok(typed.goals[0].length <= 4000);
  });

  it('never runs two attempts at once, and keeps a success that comes late', async () => {
    const outcome = async (...takes: [ms: number, success: boolean][]) => {
      const log = [];
      const engine = new ErrorRepairEngine({ repairTimeoutMs: 60_000 });
      const { success } = await engine.repair('task', context, null, badJson, async () => {
        const [ms, success] = takes.shift();
        log.push('start');
        await new Promise((resolve) => ms < Infinity && setTimeout(resolve, ms));
        log.push('end');
        return { success, summary: 'Late.' };
      });
      return [success, log.join(' ')];
    };
    assert.deepEqual(await outcome([90_000, true]), [true, 'start end']);
    assert.deepEqual(await outcome([90_000, false], [0, true]), [true, 'start end start end']);
    assert.deepEqual(await outcome([Infinity, true], [0, true]), [false, 'start']);
  });

  it('stops at the budget, and does nothing when off', async () => {
    const spent = await repair(outage, [outage, outage, outage], { maxRepairs: 2 });
    assert.deepEqual([spent.calls.length, spent.result.success], [2, false]);
    assert.match(spent.result.summary, /budget is exhausted/);
    const off = await repair(badJson, [], { repairMode: 'off' });
    assert.deepEqual([off.calls, off.result.error], [[], badJson]);
  });

  it('in prompt mode, ends at a denial or with nobody to ask', async () => {
    for (const approve of [undefined, async () => false]) {
      const { calls, result, engine } = await repair(badJson, [], { repairMode: 'prompt', approve });
      assert.deepEqual([calls, result.success, engine.budget.totalAttempts], [[], false, 0]);
    }
    const asked = [];
    const approve = async (request) => asked.push(request) > 0;
    assert.ok((await repair(quota, [], { repairMode: 'prompt', approve, fallbackModels: ['b'] })).result.success);
    assert.deepEqual([asked[0].strategy, asked[0].nextModel], ['switch-model', 'b']);
  });

  it('aborts an attempt that outlasts its timeout, even one that ignores the signal', async () => {
    const signals = [];
    const hang = (_, { signal }) => new Promise(() => signals.push(signal));
    const engine = new ErrorRepairEngine({ maxRepairs: 1, repairTimeoutMs: 1000 });
    const result = await engine.repair('task', context, hang, badJson, (_, llm) => llm('Go.'));
    assert.match(result.error, /Timed out/);
    assert.ok(signals[0].aborted);
  });

  it('takes a throw for a failure, but not a cancellation', async () => {
    const controller = new AbortController();
    const engine = new ErrorRepairEngine({ maxRepairs: 1, signal: controller.signal });
    const result = await engine.repair('a', context, null, badJson, () => Promise.reject(new Error('Broke.')));
    assert.deepEqual([result.success, result.error], [false, 'Broke.']);
    const cancelled = engine.repair('b', context, null, badJson, () => new Promise(() => controller.abort()));
    await assert.rejects(cancelled, { name: 'AbortError' });
  });
});
