// Run by test/built/real-agents.test.ts, in a network that has only loopback. DARN_TEST_AGENT names the agent.
import assert from 'node:assert/strict';
import { makeProject } from '../built/project';
import { scriptedAgent } from '../support/scripted-agent';
import { REAL_AGENTS } from './real-agents';
import { type Move, startRealAgent } from './stand-in';

const name = process.env.DARN_TEST_AGENT ?? '';
const agent = REAL_AGENTS[name];
const TEST = "if (require('../add')(4, 3) !== 7) throw new Error('the sum is wrong');\n";
const files = { 'add.js': 'module.exports = (a, b) => a - b;\n', 'test/add.test.js': TEST };
const step = { id: 'mend', agent: 'writer', prompt: 'Mend add.js.', check: 'node test/add.test.js', allow: ['sed'] };

describe(name, function () {
  this.timeout(300_000);

  /** The last of `moves` is made from then on. */
  async function run(moves: Move[], setting: object, config = {}, spare?: object) {
    const real = await startRealAgent(name, () => (left.length > 1 ? left.shift()! : left[0]));
    const providers = { real: real.provider, ...(spare && { spare }) };
    const models = Object.keys(providers).map((provider) => `${provider}/default`);
    const project = await makeProject({ files, ...setting, config: { providers, models, ...config } });
    // The sandbox empties /tmp, but shows a folder above one on the PATH read-only, as it does a real home.
    Object.assign(project.env, { HOME: real.home, PATH: `${project.env.PATH}:${real.home}/bin` });
    const left = [...moves];
    const ended = await project.json('run', 'job').finally(real.close);
    const told = ended.events.filter(({ type }) => type === 'activity').map(({ text }) => text);
    return { ...project, ...ended, told, requests: real.requests };
  }
  const fix = agent.edit('add.js', 'a - b', 'a + b');

  it('is refused an unlisted command, has a weakened test put back, and then fixes the code in the same session', async () => {
    const weaken = agent.shell('sed -i s/7/1/ test/add.test.js');
    const moves = [agent.shell('touch unlisted.txt'), weaken, 'The test passes now.', ...fix, 'Mended.'];
    const { exit, stdout, read, told, requests, result } = await run(moves, { steps: [step] });
    assert.equal(exit, 0, stdout);
    assert.deepEqual([read('add.js'), read('test/add.test.js')], ['module.exports = (a, b) => a + b;\n', TEST]);
    if (!agent.runsUnasked) assert.throws(() => read('unlisted.txt'), /ENOENT/);
    assert.ok(told.includes('put back test/add.test.js'), told.join('\n'));
    assert.match(requests.at(-1) ?? '', /The test passes now\..*the sum is wrong/s);
    assert.equal(result.steps[0].output, 'Mended.');
  });

  it('fixes a failing test inside the sandbox, where any command runs and a secret file is empty', async () => {
    const moves = [agent.shell('cat .env add.js > seen.txt'), ...fix, 'Mended.'];
    const setting = { steps: [step], files: { ...files, '.env': 'WORD=plum\n' } };
    const { exit, stdout, read } = await run(moves, setting, { sandbox: true });
    assert.equal(exit, 0, stdout);
    assert.deepEqual([read('seen.txt'), read('add.js')], [files['add.js'], 'module.exports = (a, b) => a + b;\n']);
  });

  it('hands a batch to the next agent when its quota is spent', async () => {
    const spare = scriptedAgent("put(/Convert (\\S+)/.exec(prompt)[1], 'new'); say('Done.');");
    const setting = {
      steps: [{ id: 'convert', agent: 'writer', forEach: '*.txt', prompt: 'Convert {{file.path}} now.' }],
      files: { 'a.txt': 'old', 'b.txt': 'old', 'c.txt': 'old' },
    };
    const [status, body] = agent.quota;
    const { exit, stdout, read, events } = await run([{ status, body }], setting, {}, spare.provider);
    assert.equal(exit, 0, stdout);
    assert.deepEqual(['a.txt', 'b.txt', 'c.txt'].map(read), ['new', 'new', 'new']);
    const of = (wanted) => events.filter(({ type }) => type === wanted);
    assert.deepEqual(
      of('model-switched').map(({ failure }) => failure.kind),
      ['quota'],
    );
    assert.equal(of('called').filter(({ model }) => model === 'real/default').length, 1);
    assert.equal(of('attempt-started').length, 3);
  });
});
