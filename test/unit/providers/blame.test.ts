import assert from 'node:assert/strict';
import { readGate } from '../../../src/core/providers/gate-state';
import { formatUsage } from '../../../src/core/providers/ledger';
import { ProviderFault } from '../../../src/core/providers/provider';
import { spentToday } from '../../../src/core/providers/spending';
import { testModel } from '../../../src/core/run/request/test-model';
import { useFastClock } from '../../support/clock';
import { asker, batch, itemOf, note, play, write, writer } from '../../support/play';
import { faults } from '../../support/scripted-server';

const HOUR = 3_600_000;
const refusal = (status, message, headers?) => ({ status, error: { message }, headers });
const modelsOf = ({ requests }) => requests.map(({ body }) => body.model);
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const said = (text) => ({ text, calls: [], cutOff: false });
/** A scene whose one model is `provider`. */
const on = (provider, settings = {}) => ({
  providers: { own: provider },
  settings: { models: ['own/a'], ...settings },
});

describe('a gateway with two models', () => {
  useFastClock();
  const settings = { models: ['primary/big', 'primary/small'] };
  const bigGets = (fault) => (request) => (request.body.model === 'big' ? fault : note(request));

  for (const [what, fault, calls] of [
    ['a quota of its own', refusal(429, 'The daily quota for big is used up.'), 1],
    ['a long wait of its own', refusal(429, 'Rate limit for this model.', { 'retry-after': '86400' }), 1],
    ['no credit at its vendor', refusal(400, "The credit balance is too low. LiteLLM: model group 'big' failed."), 1],
    ['a quota that names no model', faults.quota, 1],
    ['an outage', faults.outage, 3],
  ] as const) {
    it(`goes on with the second when the first has ${what}`, async () => {
      const run = await play({ steps: [asker], settings, primary: bigGets(fault) });
      assert.deepEqual([run.code, modelsOf(run)], [undefined, [...Array(calls).fill('big'), 'small']]);
      const { state, stoppedModels } = readGate('primary');
      assert.deepEqual([state, Object.keys(stoppedModels)], ['healthy', ['big']]);
    });
  }

  it('stops as a whole for a bad key, and gives each model five calls in an outage of both', async () => {
    const down = await play({ steps: [asker], settings, primary: () => faults.outage });
    assert.equal(modelsOf(down).join(' '), 'big big big small small small big small big small');
    assert.deepEqual(modelsOf(await play({ steps: [asker], settings, primary: () => faults.badKey })), ['big']);
  });

  it('rides out an outage of the first, though the key is refused for the second', async () => {
    const primary = ({ body, number }) => {
      if (body.model === 'small') return faults.badKey;
      return number < 6 ? faults.outage : 'Hello.';
    };
    const run = await play({ steps: [asker], settings, primary });
    assert.deepEqual([run.code, modelsOf(run).join(' ')], [undefined, 'big big big small big big']);
  });

  it('meets a stopped model with one probe in the next run, and forgets it once it answers', async () => {
    const primary = bigGets(refusal(429, 'The daily quota for big is used up.'));
    await play({ steps: [asker], settings, primary });
    assert.equal(
      modelsOf(await play({ ...batch(8, 8), settings, primary })).filter((model) => model === 'big').length,
      1,
    );
    await play({ steps: [asker], settings });
    assert.equal(readGate('primary').stoppedModels, undefined);
  });
});

describe('files that always draw a 500', () => {
  useFastClock();

  for (const [bad, concurrency] of [
    [1, 1],
    [3, 1],
    [4, 4],
  ]) {
    it(`fail alone when ${bad} come first, ${concurrency} at a time`, async () => {
      const primary = (request) => (itemOf(request) < bad ? faults.outage : note(request));
      const { result } = await play({ ...batch(8, concurrency), primary, settings: { maxRepairs: 0 } });
      assert.deepEqual([result.error.code, result.steps[0].done, result.steps[0].failed], ['run_failed', 8 - bad, bad]);
    });
  }

  it('stop a provider that answers nothing but tests', async () => {
    const primary = (request) => (itemOf(request) >= 0 ? faults.outage : 'OK');
    const run = await play({ ...batch(50, 1), primary, settings: { maxRepairs: 0, maxWaitMs: 0 } });
    assert.deepEqual([run.code, run.result.steps[0].failed, run.requests.length], ['provider_unavailable', 5, 35]);
  });
});

describe("a model's slips", () => {
  useFastClock();

  for (const [what, slip] of [
    ['a finish reason', { finish: 'MALFORMED_FUNCTION_CALL' }],
    ["a server's error", refusal(500, 'error parsing tool call: raw=\'{"path":\', err=unexpected end of JSON input')],
  ] as const) {
    it(`are told to it free of budget, and never pass for the end of its work (${what})`, async () => {
      const run = await play({
        steps: [{ ...writer, maxRepairs: 0 }],
        primary: [write('a', '1'), slip, write('b', '2')],
      });
      assert.deepEqual(run.files(), { a: '1', b: '2' });
      assert.match(run.requests[2].body.messages.at(-1).content, /could not be read/);
    });

    it(`fail the unit and not the provider when they go on (${what})`, async () => {
      const run = await play({ steps: [writer], primary: ({ number }) => (number === 1 ? write('a', '1') : slip) });
      assert.deepEqual([run.code, run.files(), readGate('primary').state], ['run_failed', {}, 'healthy']);
    });
  }

  it('include a refusal, which is repaired', async () => {
    const run = await play({ steps: [asker], primary: [{ text: 'No.', finish: 'refusal' }, 'Hello.'] });
    assert.deepEqual([run.result.steps[0].output, run.strategies()], ['Hello.', ['re-prompt']]);
  });

  it('fail the test of a model that says nothing, but not of one that refuses a parameter', async () => {
    const { host } = await play({
      steps: [asker],
      primary: ['Hello.', '', refusal(400, 'max_tokens is not supported.')],
    });
    assert.match((await testModel('primary/a', host)).message, /empty/);
    assert.equal(await testModel('primary/a', host), undefined);
  });
});

describe('a refusal that another request avoids', () => {
  it('lowers the output limit to what the credit buys, until that is too little', async () => {
    const short = (tokens) => refusal(402, `More credits are needed: you can only afford ${tokens}.`);
    const run = await play({ ...batch(3, 1), primary: [short(10_000), 'One.', 'Two.', short(200)] });
    assert.deepEqual(
      run.requests.map(({ body }) => body.max_tokens),
      [undefined, 8000, 8000, 8000],
    );
    assert.deepEqual([run.code, run.result.steps[0].done], ['provider_unavailable', 2]);
  });

  for (const [status, message] of [
    [400, 'small-model does not support tools'],
    [400, '"auto" tool choice requires --enable-auto-tool-choice to be set'],
    [500, 'tools param requires --jinja flag'],
    [404, 'No endpoints found that support tool use.'],
  ]) {
    it(`goes on without tools after "${message}"`, async () => {
      const run = await play({
        files: { 'a.txt': 'old\n' },
        steps: [{ ...writer, forEach: 'a.txt' }],
        primary: [refusal(status, message), 'a.txt\n```\nnew\n```'],
      });
      assert.deepEqual(
        [run.files(), run.strategies(), run.requests[1].body.tools],
        [{ 'a.txt': 'new\n' }, [], undefined],
      );
    });
  }

  it('drops a refused reasoningEffort', async () => {
    const settings = { modelOptions: { 'primary/a': { reasoningEffort: 'low' } } };
    const run = await play({ ...batch(2, 1), settings, primary: [refusal(400, 'Unknown field: reasoning_effort')] });
    assert.deepEqual(
      run.requests.map(({ body }) => body.reasoning_effort),
      ['low', undefined, undefined],
    );
  });

  it('gives up signatures that no longer hold', async () => {
    const first = {
      ...said(''),
      calls: [{ id: '1', name: 'list_files', input: '{}' }],
      replay: { model: 'own/a', parts: [] },
    };
    const spoilt = new ProviderFault({ kind: 'bad-request' }, 'Invalid `signature` in `thinking` block.', 400);
    const send = async (_, { messages: [, turn] }) =>
      !turn ? first : turn.replay.isStale ? said('Done.') : Promise.reject(spoilt);
    const { result } = await play({ steps: [{ ...writer, maxRepairs: 0 }], ...on({ send }) });
    assert.deepEqual([result.status, result.usage.calls], ['succeeded', 3]);
  });
});

describe('silence', () => {
  useFastClock();
  // A limit may fire late on a busy machine, so a call that must be cut never answers.
  const silentFor = (ms, { thinks = false, stalls = 0, ...more } = {}) => ({
    ...more,
    async send(_, __, { onProgress, onThinking }) {
      onProgress(1);
      if (thinks) onThinking();
      if (stalls-- > 0) return new Promise(() => {});
      return pause(ms).then(() => said('Done.'));
    },
  });
  const limits = { idleTimeoutMs: 60_000, firstTokenTimeoutMs: 10 * HOUR };

  for (const [what, step, provider, calls] of [
    ['a tool call that is known to come whole', writer, silentFor(250_000, { buffersToolCalls: true }), 1],
    ['what may be a tool call', writer, silentFor(120_000), 1],
    ['what may be a tool call, for longer after a stall', writer, silentFor(250_000, { stalls: 1 }), 2],
    ['hidden thinking', asker, silentFor(250_000, { thinks: true }), 1],
  ] as const) {
    it(`is waited out for ${what}`, async () => {
      const { result } = await play({ steps: [step], ...on(provider, limits) });
      assert.deepEqual([result.status, result.usage.calls], ['succeeded', calls]);
    });
  }

  it('is otherwise cut, with the name of the setting', async () => {
    const { error } = (await play({ steps: [asker], ...on(silentFor(0, { stalls: Infinity }), limits) })).result;
    assert.match(`${error.message} ${error.hint}`, /silent for 1 min.*raise idleTimeoutMs/);
  });

  it("does not use up a step's default time, though it does a limit that was set", async () => {
    const slow = on(silentFor(700_000), { idleTimeoutMs: HOUR });
    const step = { ...asker, maxRepairs: 0 };
    assert.equal((await play({ steps: [{ ...step, timeoutMs: undefined }], ...slow })).code, undefined);
    const endless = on(silentFor(0, { stalls: 1 }), { idleTimeoutMs: HOUR });
    const { code, of } = await play({ steps: [{ ...step, timeoutMs: 60_000 }], ...endless });
    assert.equal(code, 'run_failed');
    assert.match(of('attempt-ended')[0].failure.message, /within timeoutMs/);
  });
});

describe('spending', () => {
  useFastClock();
  const priced = { modelOptions: { 'primary/a': { price: { input: 10_000, output: 10_000 } } } };

  for (const [what, turn, calls] of [
    ['stated', { text: 'Half', finish: 'error' }, 2],
    ['estimated', { text: 'Half'.repeat(200), cut: 'reset' }, 1],
  ] as const) {
    it(`counts the ${what} use of a call that then fails`, async () => {
      const run = await play({ steps: [asker], primary: () => turn, settings: { ...priced, maxCostUsd: 2 } });
      assert.deepEqual([run.code, run.requests.length], ['budget_exhausted', calls]);
    });
  }

  it('refuses a cap on cost while any model lacks a price, and says once that a plan is beyond it', async () => {
    const refusal = { code: 'validation_error', message: /second\/a/, hint: /"price"/ };
    const primary = () => assert.fail('Nothing may be spent.');
    await assert.rejects(
      play({ steps: [asker], primary, second: [], settings: { ...priced, maxCostUsd: 1 } }),
      refusal,
    );
    const plan = on({ billsByRequest: true, send: async () => said('Hello.') }, { maxCostUsd: 1 });
    const { code, of } = await play({ ...batch(3), ...plan });
    assert.deepEqual([code, of('notice').filter(({ text }) => /does not apply/.test(text)).length], [undefined, 1]);
  });

  it('stops reading a reply that does not end, and does not pay for it again', async () => {
    let chars = 0;
    const send = async (_, __, { onProgress, signal }) => {
      for (; !signal.aborted; chars += 1000) onProgress(1000);
      throw signal.reason;
    };
    const { result } = await play({ steps: [asker], ...on({ send }) });
    assert.deepEqual([result.usage.calls, chars], [1, 1_001_000]);
    assert.match(result.error.message, /reply did not end/);
  });

  it('counts nothing for a request that was refused outright', async () => {
    assert.equal((await play({ steps: [asker], primary: [faults.quota], settings: priced })).result.usage.costUsd, 0);
  });

  it('takes what the provider says that it charged', async () => {
    const send = async () => ({ ...said('Hello.'), usage: { inputTokens: 1, outputTokens: 1, chargedUsd: 0.5 } });
    assert.equal((await play({ steps: [asker], ...on({ send }) })).result.usage.costUsd, 0.5);
  });

  it('makes no more than maxRequests, however many go at once', async () => {
    const run = await play({ ...batch(20, 8), primary: note, settings: { maxRequests: 5 } });
    assert.deepEqual([run.code, run.requests.length], ['budget_exhausted', 5]);
    assert.match(run.result.error.message, /5 requests, which reaches maxRequests/);
  });

  it('shows premium requests as a cost, and warns once where nothing caps them', async () => {
    const run = await play({ ...batch(25), ...on({ billsByRequest: true, send: async () => said('Hello.') }) });
    assert.match(formatUsage(run.result.usage), /tokens, up to 25 premium requests$/);
    assert.equal(run.of('notice').filter(({ text }) => text.includes('maxRequests')).length, 1);
  });
});

describe("today's spending", () => {
  it('adds up runs and tests', async () => {
    assert.equal(spentToday().calls, 0);
    const { host } = await play(batch(3));
    assert.equal(spentToday().calls, 3);
    await testModel('primary/a', host);
    assert.deepEqual(spentToday(), { calls: 4, inputTokens: 400, outputTokens: 40, costUsd: null, knownCostUsd: 0 });
  });
});
