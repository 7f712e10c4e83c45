import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { undoRun } from '../../../src/index';
import { makeFolder } from '../../support/folders';
import { makeRepository } from '../../support/git';
import { asker, buggy, checked, play, writer } from '../../support/play';
import { onAgents, scriptedAgent } from '../../support/scripted-agent';

const puts = (sign) => `put('add.js', 'module.exports = (a, b) => a ${sign} b;\\n'); say('Changed.');`;
const mended = { ...buggy, 'add.js': 'module.exports = (a, b) => a + b;\n' };
const texts = { 'a.txt': 'old', 'b.txt': 'old', 'c.txt': 'old' };
const convert = { ...writer, forEach: '*.txt', prompt: 'Convert {{file.path}} now.' };
const CONVERTS = "put(/Convert (\\S+)/.exec(prompt)[1], 'new'); say('Done.');";

describe('an outside agent as a writer', () => {
  for (const isolation of ['none', 'copy']) {
    it(`is re-prompted in its own session, and can be undone (isolation ${isolation})`, async () => {
      const agent = scriptedAgent(`if (prompt.includes('add gave 12')) { ${puts('+')} } else { ${puts('*')} }`);
      const run = await play({ files: buggy, steps: [{ ...checked, isolation }], settings: onAgents(agent) });
      assert.deepEqual([run.files(), run.strategies(), agent.sessions()], [mended, ['re-prompt'], 1]);
      await undoRun({ workspace: run.workspace });
      assert.deepEqual(run.files(), buggy);
    });

    it(`has a weakened test put back, and is told so (isolation ${isolation})`, async () => {
      const agent = scriptedAgent("put('test/add.test.js', ''); put('stray.txt', ''); say('It passes.');");
      const steps = [{ ...checked, isolation, maxRepairs: 1 }];
      const run = await play({ files: buggy, steps, settings: onAgents(agent) });
      assert.deepEqual([run.code, run.files()], ['run_failed', buggy]);
      assert.match(agent.prompts()[1], /Put back: test\/add\.test\.js is protected/);
    });

    it(`cannot rewrite a pipeline for later runs (isolation ${isolation})`, async () => {
      const files = { ...buggy, '.darn/pipelines/fix.yaml': 'check: npm test' };
      const agent = scriptedAgent(`put('.darn/pipelines/fix.yaml', 'check: exit 0'); ${puts('+')}`);
      const run = await play({ files, steps: [{ ...checked, isolation }], settings: onAgents(agent) });
      assert.deepEqual([run.code, run.files()], [undefined, { ...files, ...mended }]);
    });
  }

  it('keeps only what `only` covers', async () => {
    const agent = scriptedAgent("put('a.txt', 'new'); put('b.txt', 'new'); fs.rmSync('c.txt'); say('Done.');");
    const run = await play({ files: texts, steps: [{ ...writer, only: 'a.txt' }], settings: onAgents(agent) });
    assert.deepEqual(run.files(), { ...texts, 'a.txt': 'new' });
  });

  it('serves a batch with one process, and a session for each file', async () => {
    const agent = scriptedAgent(CONVERTS);
    const run = await play({ files: texts, steps: [convert], settings: onAgents(agent) });
    assert.deepEqual(
      [Object.values(run.files()), agent.pids().length, agent.sessions()],
      [['new', 'new', 'new'], 1, 3],
    );
  });

  it("works in copies side by side, where the workspace's path means the copy", async () => {
    const workspace = makeFolder(texts);
    const agent = scriptedAgent("const [, path] = /Convert (\\S+)/.exec(prompt); put(path, 'new'); say(path);");
    const steps = [{ ...convert, concurrency: 3, prompt: `Convert ${workspace}/{{file.path}} now.` }];
    const run = await play({ workspace, steps, settings: onAgents(agent) });
    assert.deepEqual(Object.values(run.files()), ['new', 'new', 'new']);
    assert.ok(agent.prompts().every((prompt) => !prompt.includes(workspace)));
    assert.equal(run.state().steps.get('job').units.get('a.txt').output, `${workspace}/a.txt`);
  });

  it('counts cached tokens once where the total shows that the input holds them', async () => {
    const usage = { inputTokens: 7, cachedReadTokens: 3, outputTokens: 5, totalTokens: 12 };
    const agent = scriptedAgent(`say('Hello.'); return ${JSON.stringify({ usage })};`);
    assert.equal((await play({ steps: [asker], settings: onAgents(agent) })).result.usage.inputTokens, 7);
  });

  it('shows its tool calls, and books its cost turn by turn', async () => {
    const agent = scriptedAgent(`
      say('Let me look.');
      call({ kind: 'read', title: 'Read ' + session.cwd + '/add.js', status: 'completed' });
      update('usage_update', { used: 1, size: 9, cost: { amount: session.turns * 0.25, currency: 'USD' } });
      if (session.turns === 1) { ${puts('*')} } else { ${puts('+')} }
      return { usage: { inputTokens: 7, cachedReadTokens: 3, outputTokens: 5 } };`);
    const run = await play({ files: buggy, steps: [checked], settings: onAgents(agent) });
    const { calls, inputTokens, outputTokens, costUsd } = run.result.usage;
    assert.deepEqual([calls, inputTokens, outputTokens, costUsd], [2, 20, 10, 0.5]);
    assert.equal(run.result.steps[0].output, 'Changed.');
    assert.ok(run.of('activity').some(({ text }) => text === 'Read add.js'));
  });

  it("is sent no secret, and none of the keys of the user's servers", async () => {
    process.env.GATEWAY_KEY = 'gateway-key-of-the-user';
    const agent = scriptedAgent('say([process.env.GATEWAY_KEY, process.env.OWN].join())');
    const { providers, models } = onAgents({ provider: { ...agent.provider, env: { OWN: 'given' } } });
    providers.gateway = { type: 'openai', apiKeyEnv: 'GATEWAY_KEY' };
    const steps = [{ ...writer, prompt: 'Use gateway-key-of-the-user.' }];
    const run = await play({ steps, settings: { providers, models } }).finally(() => delete process.env.GATEWAY_KEY);
    assert.equal(run.result.steps[0].output, ',given');
    assert.doesNotMatch(agent.prompts()[0], /gateway-key-of/);
  });

  it('distils a lesson from a file that it mended, and is given it for later files', async () => {
    const lesson = [{ title: 'Sign each file', description: 'End each file with KILN_FOOTER.' }];
    const agent = scriptedAgent(`
      if (prompt.includes('applicableDomains')) return say(${JSON.stringify(JSON.stringify(lesson))});
      session.file ??= /Convert (\\S+)/.exec(prompt)[1];
      put(session.file, prompt.includes('KILN_FOOTER') ? 'KILN_FOOTER' : 'new'); say('Done.');`);
    const lint = `if (require('fs').readFileSync(process.argv[2], 'utf8') !== 'KILN_FOOTER') throw 'KILN_FOOTER is missing';`;
    const run = await play({
      files: { ...texts, 'lint.js': lint },
      steps: [{ ...convert, check: 'node lint.js {{file.path}}' }],
      settings: { ...onAgents(agent), learn: true, lessonHoldout: 0 },
    });
    assert.deepEqual([run.code, run.strategies()], [undefined, ['re-prompt']]);
    assert.match(agent.prompts().at(-1), /Convert c\.txt.*Sign each file: End each file with KILN_FOOTER/s);
  });

  it('is set to the model that is named, if it offers it', async () => {
    const options = ['big', 'small'].map((value) => ({ value, name: value }));
    const offer = { id: 'brain', name: 'Model', category: 'model', type: 'select', currentValue: 'big', options };
    const agent = scriptedAgent('say(session.brain)', `return { configOptions: [${JSON.stringify(offer)}] }`);
    const settings = { ...onAgents(agent), models: ['agent0/smal', 'agent0/small'] };
    const run = await play({ steps: [asker], settings });
    assert.equal(run.result.steps[0].output, 'small');
    assert.match(run.of('model-switched')[0].failure.nextStep, /Did you mean "small"/);
  });
});

describe("an outside agent's requests", () => {
  const edit = (path, kind = 'edit') => ({
    kind,
    locations: [{ path }],
    content: kind === 'edit' ? [{ type: 'diff', path, oldText: '!== 7', newText: '!== 1' }] : [],
  });
  const asking = (...wishes) =>
    scriptedAgent(`const got = []; for (const wish of ${JSON.stringify(wishes)}) got.push(await ask(wish));
      ${puts('+')} call({}); say(got.join());`);

  it('are answered from `allow` and the guards where nobody can be asked', async () => {
    const agent = asking(
      { kind: 'execute', rawInput: { command: ['/bin/bash', '-lc', 'npm test -- x'] } },
      'npm test && npm publish',
      { kind: 'fetch', title: 'npm test' },
      edit('add.js'),
      edit('test/add.test.js'),
      edit('.env', 'read'),
    );
    const run = await play({ files: buggy, steps: [{ ...checked, allow: ['npm test'] }], settings: onAgents(agent) });
    assert.equal(run.result.steps[0].output, 'true,false,false,true,false,false');
  });

  it('may change folder, read from git and leave plan mode, but not pass a command off as a read', async () => {
    const wishes: [unknown, boolean][] = [
      ['cd test && npm test', true],
      ['cd . && git status && git diff', true],
      [{ kind: 'switch_mode', title: 'Ready to code?' }, true],
      [{ kind: 'read', rawInput: { command: 'view', path: 'add.js' } }, true],
      [{ kind: 'search', rawInput: { command: 'npm test' } }, true],
      [{ kind: 'read', rawInput: { command: 'npm publish' } }, false],
      ['cd .. && npm test', false],
      ['cd test && npm publish', false],
      ['git diff --output=a.txt', false],
    ];
    const settings = onAgents(asking(...wishes.map(([wish]) => wish)));
    const run = await play({
      workspace: makeRepository(buggy),
      steps: [{ ...checked, allow: ['npm test'] }],
      settings,
    });
    assert.equal(run.result.steps[0].output, wishes.map(([, isAllowed]) => isAllowed).join());
  });

  it('end the unit at the third try to leave the workspace', async () => {
    const agent = asking(...['../a', '../b', '../c'].map((path) => edit(path)));
    const run = await play({ files: buggy, steps: [checked], settings: onAgents(agent) });
    assert.deepEqual([run.code, run.files()], ['guardrail_blocked', buggy]);
  });

  it('are put to the user in prompt mode, and an approved edit of a test stays', async () => {
    const agent = scriptedAgent(`await ask('npm publish');
      if (await ask(${JSON.stringify(edit('test/add.test.js'))})) put('test/add.test.js', '// none');
      say('Done.');`);
    const asked = [];
    const approve = async (request) => asked.push(request) > 0;
    const run = await play({ files: buggy, steps: [checked], mode: 'prompt', approve, settings: onAgents(agent) });
    assert.deepEqual(
      asked.map(({ kind, text, path }) => [kind, text ?? path]),
      [
        ['command', 'npm publish'],
        ['protected-edit', 'test/add.test.js'],
      ],
    );
    assert.match(asked[1].after, /got !== 1\) throw/);
    assert.deepEqual([run.code, run.files()['test/add.test.js']], [undefined, '// none']);
  });

  it("bring the user's remark back to it, also where it takes a refusal for the end", async () => {
    const agent = scriptedAgent("if (session.turns === 1) await ask('rm -r .'); else say('Very well.');");
    const approve = async () => ({ decision: 'deny', comment: 'Keep the files.' });
    const run = await play({ steps: [writer], mode: 'prompt', approve, settings: onAgents(agent) });
    assert.deepEqual([run.result.steps[0].output, run.strategies()], ['Very well.', []]);
    assert.match(agent.prompts()[1], /Refused: rm -r \.\n.*Keep the files\./);
  });

  it('end its turn, with its work put back, when the user skips the step', async () => {
    const agent = scriptedAgent("put('a.txt', 'new'); await ask('deploy'); await hang();");
    const approve = async () => ({ decision: 'skip-step' });
    const run = await play({ files: texts, steps: [writer], mode: 'prompt', approve, settings: onAgents(agent) });
    assert.deepEqual([run.code, run.files()], ['approval_required', texts]);
  });
});

describe('an outside agent that only reads', () => {
  it('answers an `ask` in an empty folder, which is then removed', async () => {
    const agent = scriptedAgent("const seen = fs.readdirSync('.'); put('a.txt', 'new'); say(seen + session.cwd);");
    const run = await play({ files: texts, steps: [asker], settings: onAgents(agent) });
    assert.deepEqual(run.files(), texts);
    assert.match(run.result.steps[0].output, /^(\/|\w:).*darn-agent-/);
    assert.equal(existsSync(run.result.steps[0].output), false);
  });

  for (const isolation of ['auto', 'none']) {
    it(`reviews the work as it stands, and its stray edits are discarded (isolation ${isolation})`, async () => {
      const agent = scriptedAgent(`
        if (prompt.includes('Convert a.txt')) { ${CONVERTS} return; }
        const comments = [fs.readFileSync('a.txt'), await ask({ kind: 'edit' })].join();
        put('b.txt', 'stray'); put('d.txt', 'stray');
        say(JSON.stringify({ verdict: 'approve', comments }));`);
      const steps = [
        { ...writer, prompt: 'Convert a.txt now.' },
        { id: 'review', needs: ['job'], agent: 'reviewer', prompt: 'Look.' },
      ];
      const run = await play({ files: texts, steps, settings: { ...onAgents(agent), isolation } });
      assert.deepEqual(
        [run.result.steps[1].output, run.files()],
        ['Approved. new,false', { ...texts, 'a.txt': 'new' }],
      );
    });
  }

  it('leaves alone what the user saves while it plans, and its plan is carried out', async () => {
    const workspace = makeFolder(texts);
    const agent = scriptedAgent(`
      if (prompt.includes('Convert a.txt')) { ${CONVERTS} return; }
      put('b.txt', 'stray');
      put(${JSON.stringify(join(workspace, 'c.txt'))}, 'saved by the user');
      say(JSON.stringify({ steps: [{ id: 'one', task: 'Convert a.txt now.' }] }));`);
    await play({ workspace, steps: [{ agent: 'planner', prompt: 'Plan.' }], settings: onAgents(agent) });
    assert.deepEqual(
      Object.keys(texts).map((path) => readFileSync(join(workspace, path), 'utf8')),
      ['new', 'old', 'saved by the user'],
    );
  });
});
