import assert from 'node:assert/strict';
import fc from 'fast-check';
import { endWait, readGates, resetGate, writeGate } from '../../../src/core/providers/gate-state';
import { ProviderFault } from '../../../src/core/providers/provider';
import { testModel } from '../../../src/core/run/request/test-model';
import { useFastClock } from '../../support/clock';
import { makeFolder } from '../../support/folders';
import { asker, batch, edit, itemOf, note, play, read, writer } from '../../support/play';
import { faults } from '../../support/scripted-server';

const limited = (seconds) => ({
  status: 429,
  error: { message: 'Too many requests.', code: 'rate_limit_exceeded' },
  headers: seconds ? { 'retry-after': String(seconds) } : {},
});
const overflow = (limit, used) => ({
  status: 400,
  error: { message: `The maximum context length is ${limit} tokens, but the messages resulted in ${used} tokens.` },
});
const filtered = { status: 400, error: { message: 'Blocked.', code: 'content_filter' } };
const gone = { status: 404, error: { message: 'No such model.', code: 'model_not_found' } };
const gate = (provider = 'primary') => readGates().find((state) => state.provider === provider);

/** A turn's own `delayMs` takes real time, which the stepped clock would leap over. */
const later = (ms, turn) => new Promise((answer) => setTimeout(answer, ms, turn));

describe('provider faults', () => {
  useFastClock();

  it('do not hide that a model takes no tools, if its server was down when the run began', async () => {
    const [offered, down] = [[], new ProviderFault({ kind: 'unreachable' }, 'Nobody is there.')];
    const late = {
      describe: async () => (offered.length > 0 ? { edits: 'whole-file' } : Promise.reject(down)),
      send: async (_, { tools }) =>
        offered.push(Boolean(tools)) > 1 ? { text: 'a.txt\n```\nnew\n```', calls: [] } : Promise.reject(down),
    };
    const scene = { steps: [{ ...writer, forEach: 'a.txt', maxRepairs: 0 }], files: { 'a.txt': 'old' } };
    const run = await play({ ...scene, providers: { late }, settings: { models: ['late/a'] } });
    assert.deepEqual([offered, run.files()], [[true, false], { 'a.txt': 'new\n' }]);
  });

  it('resend the same turn, free of budget, and show in the history', async () => {
    const primary = [read('a.txt'), faults.outage, { text: 'Half', cut: 'reset' }, edit('a.txt', 'old', 'new')];
    const run = await play({ steps: [{ ...writer, maxRepairs: 0 }], files: { 'a.txt': 'old' }, primary });
    assert.deepEqual(run.files(), { 'a.txt': 'new' });
    assert.equal(new Set(run.requests.slice(1, 4).map(({ raw }) => raw)).size, 1);
    const [attempt] = run.state().steps.get('job').units.get('').attempts;
    assert.deepEqual(
      attempt.mends.map(({ strategy }) => strategy),
      ['retry-tool', 'retry-tool'],
    );
    assert.equal(run.result.usage.calls, 5);
  });

  it('cut a stalled stream by the idle timer, and let a slow start be', async () => {
    const primary = ({ number }) => (number === 1 ? { text: 'Half', cut: 'stall' } : later(150_000, 'Whole.'));
    const { result } = await play({ steps: [asker], primary, settings: { idleTimeoutMs: 100_000 } });
    assert.deepEqual([result.steps[0].output, result.usage.calls], ['Whole.', 2]);
  });

  const endings = [
    ['a bad key', faults.badKey, 1, 'provider_unavailable', /key/],
    ['a spent quota', faults.quota, 1, 'provider_unavailable', /quota/],
    ['a wait of a day', limited(86_400), 1, 'provider_unavailable', /24 h.*answer again at/],
    ['a retired model', gone, 1, 'provider_unavailable', /not available/],
    ['an outage', faults.outage, 5, 'provider_unavailable', /5 consecutive failures/],
    ['a content filter', filtered, 1, 'guardrail_blocked', /content filter/],
    [
      'a refused request',
      { status: 400, error: { message: 'messages: field is invalid' } },
      1,
      'run_failed',
      /refused/,
    ],
    ['an overflow that cannot shrink', overflow(10, 50), 1, 'run_failed', /does not fit/],
  ];
  for (const [what, fault, calls, code, message] of endings) {
    it(`stop on ${what} after ${calls} calls`, async () => {
      const run = await play({ steps: [asker], primary: () => fault, settings: { maxWaitMs: 3_600_000 } });
      assert.deepEqual([run.code, run.requests.length], [code, calls]);
      assert.match(run.result.error.message, message);
    });
  }

  it('stop a provider that only ever rate-limits, at maxWaitMs', async () => {
    const { result } = await play({ steps: [asker], primary: () => limited(), settings: { maxWaitMs: 10_000 } });
    assert.match(result.error.message, /rate limited for 10 s with no success/);
  });

  it('go on probing the last provider if it had answered', async () => {
    const primary = (request) => (request.number > 1 && request.number < 9 ? faults.outage : note(request));
    const { result } = await play({ ...batch(3, 1), primary, settings: { maxWaitMs: 3_600_000 } });
    assert.deepEqual([result.status, result.usage.calls], ['succeeded', 10]);
  });

  it('fail one file that always errs, and not its provider', async () => {
    const primary = (request) => (itemOf(request) === 0 ? faults.outage : later(300, note(request)));
    const { result } = await play({ ...batch(60, 2), primary });
    assert.deepEqual([result.steps[0].done, result.steps[0].failed, gate().state], [59, 1, 'healthy']);
  });

  it('drop a refused temperature, and remember', async () => {
    const refusal = { status: 400, error: { message: "Unsupported parameter: 'temperature'.", param: 'temperature' } };
    const primary = ({ body }) => (body.temperature === undefined ? '' : refusal);
    const { requests } = await play({ ...batch(3, 1), primary });
    assert.equal(requests.filter(({ body }) => body.temperature === 0.2).length, 1);
  });

  it('prune an overflow to fit, keep both ends, and remember the limit', async () => {
    const files = Object.fromEntries([0, 1, 2].map((n) => [`in/${n}.txt`, `item ${n}.${' word'.repeat(9000)} END`]));
    const primary = ({ raw }) => (raw.length > 8000 ? overflow(2000, Math.ceil(raw.length / 4)) : 'Fine.');
    const { result, requests, of } = await play({ ...batch(0, 1), files, primary });
    assert.deepEqual([result.status, requests.length], ['succeeded', 4]);
    assert.match(requests[3].raw, /item 2\..* END/);
    assert.match(of('notice')[0].text, /pruned/);
  });

  it('make no resend and no switch in off mode', async () => {
    for (const fault of [faults.outage, faults.quota, limited(1)]) {
      const run = await play({ steps: [asker], primary: () => fault, second: [], mode: 'off' });
      assert.deepEqual([run.requests.length, run.fallbackRequests.length, Boolean(run.code)], [1, 0, true]);
    }
  });

  it('leave every unit of a batch ended once, within a bound of calls', async () => {
    const kinds = [
      'ok',
      '',
      faults.outage,
      faults.quota,
      limited(),
      limited(2),
      filtered,
      gone,
      { text: 'x', cut: 'reset' },
    ];
    const script = fc.array(fc.oneof({ weight: 2, arbitrary: fc.constant('ok') }, fc.constantFrom(...kinds)), {
      maxLength: 25,
      size: 'max',
    });
    const player = (turns) => (request) =>
      (turns[request.number - 1] ?? 'ok') === 'ok' ? note(request) : turns[request.number - 1];
    const holds = async (first, second, mode) => {
      process.env.DARN_HOME = makeFolder();
      const run = await play({ ...batch(10), primary: player(first), second: second && player(second), mode });
      const { done, failed, skipped } = run.result.steps[0];
      const ended = run.of('unit-ended').map(({ unit }) => unit);
      const saved = Object.entries(run.files()).filter(([path]) => path.startsWith('out/'));
      const mishaps = [...first, ...(second ?? [])].filter((turn) => turn !== 'ok').length;
      assert.equal(done + failed + skipped, 10);
      assert.equal(new Set(ended).size, ended.length);
      assert.equal(run.result.usage.calls, run.requests.length + (run.fallbackRequests?.length ?? 0));
      assert.ok(run.result.usage.calls <= 10 + 2 * mishaps);
      assert.equal(run.code === undefined, done === 10);
      assert.equal(saved.length, done);
      for (const [path, text] of saved) assert.equal(text, `note ${/\d+/.exec(path)[0]}`);
    };
    const property = fc.asyncProperty(
      script,
      fc.option(script, { nil: undefined, freq: 2 }),
      fc.constantFrom('auto', 'auto', 'off'),
      holds,
    );
    await fc.assert(property, { seed: 7, numRuns: 30 });
  });
});

describe('a fallback', () => {
  useFastClock();

  it('takes over in mid-conversation, and each has its turn', async () => {
    const { files, of, strategies } = await play({
      steps: [writer],
      files: { 'a.txt': 'old' },
      primary: [read('a.txt'), faults.quota],
      second: () => gone,
      third: ({ number, body }) => (number === 1 ? edit('a.txt', body.messages.at(-1).content.trim(), 'new') : 'Done.'),
    });
    assert.deepEqual([files(), strategies()], [{ 'a.txt': 'new' }, []]);
    assert.deepEqual(
      of('model-switched').map(({ to }) => to),
      ['second/a', 'third/a'],
    );
  });

  it('that is dead leaves the first model all its patience, and is not advised', async () => {
    const primary = ({ number }) => (number < 5 ? faults.outage : 'Hello.');
    const ridden = await play({ steps: [asker], primary, second: () => faults.quota });
    assert.deepEqual([ridden.code, ridden.requests.length, ridden.fallbackRequests.length], [undefined, 5, 1]);
    const lost = await play({ steps: [asker], primary: () => faults.outage, second: () => faults.quota });
    assert.deepEqual([lost.requests.length, lost.result.error.hint], [5, 'Resume when it is back.']);
  });

  for (const [what, first, expected] of [
    ['a stated wait has passed', [limited(2400)], 4],
    ['an outage may be over', Array(5).fill(faults.outage), 2],
    ['a quota is spent, never', [faults.quota], 6],
  ] as const) {
    it(`hands back to the first model, unasked, when ${what}`, async () => {
      const asked = [];
      const run = await play({
        ...batch(6, 1),
        primary: (request) => first[request.number - 1] ?? note(request),
        second: (request) => later(700_000, note(request)),
        mode: 'prompt',
        approve: async (request) => asked.push(request) > 0,
      });
      assert.deepEqual([run.code, run.fallbackRequests.length, asked.length], [undefined, expected, 1]);
    });
  }

  it('never makes a run finish fewer units, whatever outages, quotas and waits the models meet', async () => {
    const fault = (kind, retryAfterMs?) => new ProviderFault({ kind, retryAfterMs }, 'No.', 500);
    const stretch = fc.oneof(
      fc.integer({ min: 1, max: 3 }).map((count) => Array(count).fill('ok')),
      fc
        .tuple(fc.constantFrom('transient', 'unreachable'), fc.integer({ min: 1, max: 9 }))
        .map(([kind, count]) => Array(count).fill(fault(kind))),
      fc.constantFrom(fault('quota'), fault('auth'), fault('quota', 900_000)).map((one) => [one]),
      fc.constantFrom(undefined, 2000, 100_000, 900_000).map((ms) => [fault('rate-limit', ms)]),
    );
    const script = fc.array(stretch, { maxLength: 5, size: 'max' }).map((stretches) => stretches.flat());
    const done = async (scripts: Record<string, unknown[]>) => {
      process.env.DARN_HOME = makeFolder();
      const left = Object.fromEntries(Object.entries(scripts).map(([id, turns]) => [id.at(-1), [...turns]]));
      const send = async (model) => {
        const turn = left[model].shift() ?? (model === 'a' ? 'ok' : fault('quota'));
        return turn === 'ok' ? { text: 'Done.', calls: [] } : Promise.reject(turn);
      };
      const providers = { one: { send }, two: { send } };
      const { result } = await play({ ...batch(5, 1), providers, settings: { models: Object.keys(scripts) } });
      return result.steps[0].done;
    };
    const holds = async (first, second, fallback) =>
      assert.ok((await done({ 'one/a': first, [fallback]: second })) >= (await done({ 'one/a': first })));
    const property = fc.asyncProperty(script, script, fc.constantFrom('one/b', 'two/b'), holds);
    await fc.assert(property, { seed: 25, numRuns: Number(process.env.PROPERTY_RUNS ?? 40) });
  });

  it('is put to the user once for fifty waiting units', async () => {
    const asked = [];
    const approve = async (request) => asked.push(request) > 0;
    const { result } = await play({
      ...batch(50, 50),
      primary: () => faults.quota,
      second: note,
      mode: 'prompt',
      approve,
    });
    assert.deepEqual([result.status, asked.map(({ nextModel }) => nextModel)], ['succeeded', ['second/a']]);
  });

  it('is never called when it is denied', async () => {
    const run = await play({ ...batch(9), primary: () => faults.quota, second: note, mode: 'prompt' });
    assert.deepEqual([run.code, run.fallbackRequests.length, run.result.steps[0].skipped], ['approval_required', 0, 9]);
  });

  it('holds for one unit alone when the work was bad', async () => {
    const primary = (request) => (itemOf(request) === 0 ? '' : note(request));
    const run = await play({ ...batch(3, 1), primary, second: note });
    assert.deepEqual([run.strategies(), run.fallbackRequests.map(itemOf)], [['re-prompt', 'switch-model'], [0]]);
  });
});

describe('the shared gate', () => {
  it('shows why it stopped and what that cost, and meets the next run with one probe', async () => {
    await play({ ...batch(20, 1), primary: () => faults.quota });
    const { state, reason, detail, failed, skipped } = gate();
    assert.deepEqual([state, reason, failed, skipped], ['stopped', 'the quota is spent', 1, 20]);
    assert.match(detail, /used up its quota/);
    assert.equal((await play({ ...batch(20, 8), primary: () => faults.quota })).requests.length, 1);
    assert.equal((await play({ ...batch(20, 8), primary: note })).result.status, 'succeeded');
    assert.equal(gate().state, 'healthy');
  });

  for (const release of [endWait, resetGate]) {
    it(`lets a waiting run go on at ${release.name}`, async () => {
      const onEvent = (event) => event.type === 'resent' && setTimeout(() => release('primary'), 20);
      const { result } = await play({ steps: [asker], primary: [limited(250)], onEvent });
      assert.equal(result.status, 'succeeded');
    });
  }

  it('holds a second run for a wait that the first was given, and is untouched by cancelling', async () => {
    const stopOn = (type) => {
      const controller = new AbortController();
      return { signal: controller.signal, onEvent: (event) => event.type === type && controller.abort() };
    };
    const first = await play({ steps: [asker], primary: [limited(250)], ...stopOn('resent') });
    const second = await play({ steps: [asker], ...stopOn('gate-changed') });
    assert.deepEqual([first.code, second.code, second.requests.length], ['cancelled', 'cancelled', 0]);
    assert.deepEqual([gate().state, gate().failed], ['waiting', 0]);
  });

  it('keeps a wait as long as it was when the clock is set back', async () => {
    const { now } = Date;
    const onEvent = (event) => event.type === 'resent' && (Date.now = () => now() - 3_600_000);
    try {
      const waited = await play({ steps: [asker], primary: [limited(1)], onEvent });
      writeGate({ ...gate(), state: 'waiting', updatedAt: now(), until: now() + 300 });
      assert.deepEqual([waited.code, (await play({ steps: [asker] })).code], [undefined, undefined]);
    } finally {
      Date.now = now;
    }
  });

  it('is probed by testing a model', async () => {
    const { host } = await play({ steps: [asker], primary: [faults.badKey, faults.badKey] });
    assert.equal((await testModel('primary/a', host)).kind, 'auth');
    assert.deepEqual([await testModel('primary/a', host), gate().state], [undefined, 'healthy']);
  });
});
