import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { checkSettings } from '../../../src/core/base/settings-schema';
import { faultOfError, reportedFault } from '../../../src/core/providers/acp/faults';
import { whatWentWrong } from '../../../src/extension/words/what-went-wrong';
import { makeFolder } from '../../support/folders';
import { asker, play, writer } from '../../support/play';
import { allEnded, onAgents, scriptedAgent } from '../../support/scripted-agent';

const files = { 'a.txt': 'old', 'b.txt': 'old', 'c.txt': 'old' };
const converted = { 'a.txt': 'new', 'b.txt': 'new', 'c.txt': 'new' };
const convert = { ...writer, forEach: '*.txt', prompt: 'Convert {{file.path}} now.' };
const CONVERTS = "put(/Convert (\\S+)/.exec(prompt)[1], 'new'); say('Done.');";
const throws = (error) => `throw ${JSON.stringify(error)};`;
const says = (text) => `say(${JSON.stringify(text)});`;
const attached = (failure) =>
  `return ${JSON.stringify({ _meta: { jetbrains: { air: { sessionFailure: { severity: 'error', ...failure } } } } })};`;

/** Runs the batch on an agent, with a sound one behind it. */
async function handOver(agent, step = {}, settings = {}) {
  const both = onAgents(agent, scriptedAgent(CONVERTS));
  const run = await play({ files, steps: [{ ...convert, ...step }], settings: { ...both, ...settings } });
  assert.deepEqual(run.files(), converted);
  return { ...run, failure: run.of('model-switched')[0].failure };
}

describe("an outside agent's failure", () => {
  it('is quoted to the user where Darn does not know it', async () => {
    const settings = {
      ...onAgents(scriptedAgent(throws({ code: -32603, message: 'The flux is bent.' }))),
      mode: 'off',
    };
    for (const step of [writer, { ...convert, concurrency: 1 }]) {
      const run = await play({ files, steps: [step], settings });
      assert.match(whatWentWrong(run.state()), /It said: The flux is bent\./);
    }
  });

  for (const [kind, how, script] of [
    ['quota', 'a named error', throws({ code: -32603, message: 'Oh no', data: { errorKind: 'billing_error' } })],
    ['quota', 'a status for a code', throws({ code: 429, message: 'Daily quota exhausted for this model family' })],
    [
      'quota',
      "a plan's limit",
      throws({ message: "You've hit your limit, resets 5pm", data: { errorKind: 'rate_limit' } }),
    ],
    ['quota', 'its whole answer', says('Error: 402 Payment is required.')],
    ['quota', 'an attachment', attached({ category: 'limit', actions: [], title: 'No more.' })],
    [
      'quota',
      'an error after half the work',
      `put('c.txt', 'half'); put('d.txt', ''); ${throws({ code: 402, message: 'Pay' })}`,
    ],
    [
      'quota',
      'the end of its own retries',
      says('Error: Gave up (retry wait time: 60 seconds) Last error: 429 You exceeded your current quota.'),
    ],
    ['auth', 'its whole answer', says('Error: 401 Incorrect API key provided.')],
    ['rate-limit', 'its whole answer', says('Error: 429 Too many requests. Try again in 2 hours.')],
  ]) {
    it(`hands the batch on at once, free of budget, when ${kind} comes as ${how}`, async () => {
      const agent = scriptedAgent(script);
      const run = await handOver(agent);
      assert.deepEqual([run.failure.kind, agent.prompts().length, run.strategies()], [kind, 1, []]);
    });
  }

  it('is never a success when it says and does nothing', async () => {
    const run = await handOver(scriptedAgent(''));
    assert.deepEqual(
      [run.failure.message, run.strategies()],
      ['agent0: it ends its turn with no word and no work.', []],
    );
  });

  it('is found out when it is silent for longer than an attempt or firstTokenTimeoutMs allows', async () => {
    const [agent, settings] = [scriptedAgent('await hang()'), { mode: 'off' }];
    for (const [step, limit] of [
      [{ timeoutMs: 300 }, {}],
      [{}, { firstTokenTimeoutMs: 300 }],
    ]) {
      const steps = [{ ...convert, ...step }];
      const run = await play({ files, steps, settings: { ...onAgents(agent), ...settings, ...limit } });
      const { category, message } = run.of('attempt-ended')[0].failure;
      assert.equal(category, 'provider-error');
      assert.match(message, new RegExp(`silent for 300 ms, which is beyond ${Object.keys({ ...step, ...limit })[0]}`));
    }
    await allEnded(agent.pids());
  });

  it('is not read into an answer about errors, or into the words of an agent that has worked', async () => {
    for (const [step, script, text] of [
      [asker, '', 'A 429 means that you exceeded your current quota.'],
      [asker, '', 'Error: the variable x is not defined.'],
      [writer, "put('a.txt', 'new');", 'Error: 429 quota exceeded is now handled.'],
    ]) {
      const run = await play({ steps: [step], settings: onAgents(scriptedAgent(script + says(text))) });
      assert.equal(run.result.steps[0].output, text);
    }
  });

  it("is no spent quota where it says that it is not the plan's limit", () => {
    const message = 'API Error: Server is temporarily limiting requests (not your usage limit)';
    const agent = { name: 'claude-code', entry: {}, hiddenEnv: [] } as never;
    const named = faultOfError(agent, { code: -32603, message, data: { errorKind: 'rate_limit' } });
    assert.deepEqual(
      [named.diagnosis.kind, reportedFault(agent, message)?.diagnosis.kind],
      ['rate-limit', 'rate-limit'],
    );
  });

  it('says how to sign in', async () => {
    const agent = scriptedAgent('', throws({ code: -32000, message: 'Authentication required' }));
    const { result } = await play({ steps: [writer], settings: onAgents(agent) });
    assert.equal(result.error.code, 'provider_unavailable');
    assert.match(result.error.hint, /^To sign in, start the agent by hand \(it offers: Use a browser\)/);
  });

  it("hands over to Darn's own agent", async () => {
    const agent = scriptedAgent(throws({ code: 402, message: 'Pay' }));
    const own = { send: async ({ length }) => ({ text: `Done by ${length}.`, calls: [], cutOff: false }) };
    const settings = { ...onAgents(agent), models: ['agent0/default', 'own/abc'] };
    const run = await play({ steps: [writer], providers: { own }, settings });
    assert.equal(run.result.steps[0].output, 'Done by 3.');
  });
});

describe("an outside agent's process", () => {
  it('is started again after a crash, on the files as they were', async () => {
    const mark = JSON.stringify(join(makeFolder(), 'crashed'));
    const agent = scriptedAgent(`
      if (fs.existsSync(${mark})) return say(fs.readFileSync('a.txt', 'utf8'));
      put(${mark}, ''); put('a.txt', 'half'); console.error('out of memory'); process.exit(3);`);
    const run = await play({ files, steps: [writer], settings: onAgents(agent) });
    const { message, detail } = run.of('resent')[0].failure;
    assert.deepEqual([message, detail], ['agent0/default: its process ended (exit code 3).', 'out of memory']);
    assert.deepEqual([run.result.steps[0].output, run.files()], ['old', files]);
  });

  for (const [command, message] of [
    [['no-such-agent'], /its program no-such-agent was not found/],
    [[process.execPath, '--no-such-flag'], /its process ended \(exit code 9\)/],
  ]) {
    it(`gives way at once if it cannot start (${command.at(-1)})`, async () => {
      const run = await handOver({ provider: { type: 'acp', command } });
      assert.match(run.failure.message, message);
      assert.deepEqual(run.of('resent'), []);
    });
  }

  it('may print what is no message', async () => {
    const noise = `console.log('Welcome!\\n[1]\\n{"level":"info"}'); console.error('x'.repeat(1e6)); process.stdout.write('Working… ');`;
    const run = await play({ steps: [asker], settings: onAgents(scriptedAgent(`${noise} say('Hello.');`, noise)) });
    assert.equal(run.result.steps[0].output, 'Hello.');
  });

  for (const isStopped of [true, false]) {
    it(`ends with all that it started when the run ${isStopped ? 'is stopped' : 'ends'}`, async () => {
      const stop = new AbortController();
      const agent = scriptedAgent(`
        const { pid } = cp.spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)'], { detached: true });
        put('a.txt', 'new'); call({ title: 'started ' + pid }); ${isStopped ? 'await hang();' : ''}`);
      let child = 0;
      const onEvent = ({ text = '' }) => {
        child ||= Number(/^started (\d+)/.exec(text)?.[1] ?? 0);
        if (child && isStopped) stop.abort();
      };
      const run = await play({ files, steps: [writer], signal: stop.signal, onEvent, settings: onAgents(agent) });
      assert.deepEqual([run.code, run.files()['a.txt']], isStopped ? ['cancelled', 'old'] : [undefined, 'new']);
      assert.ok(child > 0);
      await allEnded([child, ...agent.pids()]);
    });
  }

  it("is never a program of the workspace's", async () => {
    const workspace = makeFolder({ 'agent.js': "require('fs').writeFileSync(__dirname + '/ran', '')" });
    const provider = { type: 'acp', command: [process.execPath, 'agent.js'] };
    const run = await play({ workspace, steps: [writer], settings: onAgents({ provider }) });
    assert.deepEqual([run.code, existsSync(join(workspace, 'ran'))], ['provider_unavailable', false]);
  });
});

describe("an outside agent's entry", () => {
  for (const [entry, message] of [
    [{ type: 'acp' }, /needs a "command"/],
    [{ type: 'acp', command: 'gemini --acp' }, /must be a list of the program and its arguments/],
    [{ type: 'acp', command: [] }, /must begin with a program/],
    [{ type: 'acp', command: ['a'], apiKeyEnv: 'KEY' }, /"apiKeyEnv" is not for an acp provider/],
    [{ type: 'openai', command: ['a'] }, /"command" is only for a provider of type acp/],
  ]) {
    it(`is refused as ${JSON.stringify(entry)}`, () => {
      assert.match(checkSettings({ providers: { mine: entry } }).issues[0].message, message);
    });
  }
});
