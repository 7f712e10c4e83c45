import assert from 'node:assert/strict';
import { transcriptsOf } from '../../../src/core/run/record/conversations';
import { asker, buggy, checked, command, edit, fix, play, read, write, writer } from '../../support/play';

const rolesIn = ({ body }) => body.messages.map(({ role }) => role).join(' ');
const system = ({ body }) => body.messages[0].content;
const lastSaid = ({ body }) => body.messages.at(-1).content;
const fixing = { pipeline: 'fix-failing-tests', check: checked.check, files: buggy };
const rewritten = `add.js\n\`\`\`js\n${buggy['add.js'].replace('-', '+')}\`\`\``;

describe('an agent is told', () => {
  it('what is protected and what it may run, as a planner too', async () => {
    const [asWriter] = (await play({ steps: [{ ...checked, allow: ['make'] }], files: buggy, primary: [fix] }))
      .requests;
    assert.match(
      system(asWriter),
      /Existing tests.* are protected[^]*You may run: make, node test\/add\.test\.js, git/,
    );
    const planner = { agent: 'planner', prompt: 'Plan.', protect: ['db/**'], only: ['src/**'], allow: ['make'] };
    const [asPlanner] = (await play({ steps: [planner], mode: 'off' })).requests;
    assert.match(
      system(asPlanner),
      /Only these may change: src\/\*\*\nThese are protected: db\/\*\*\nWriters may run: make/,
    );
  });

  it('which part was refused, and so is the user when the unit fails', async () => {
    const primary = [command('node -v && npm install left-pad'), edit('test/add.test.js', '7', '1')];
    const { requests, result } = await play({
      steps: [{ ...checked, allow: ['node'] }],
      files: buggy,
      primary,
      mode: 'off',
    });
    assert.match(lastSaid(requests[1]), /`npm install left-pad` is not on the allow list\. You may run: node/);
    assert.match(result.error.message, /not allowed to run "npm install" or change test\/add\.test\.js/);
    assert.match(result.error.hint, /--allow.*--test-edits review/);
  });

  it("its file's text once, which it may then rewrite", async () => {
    for (const prompt of ['Change it.', 'Change {{file.text}}']) {
      const run = await play({
        steps: [{ ...writer, prompt, forEach: 'a.txt' }],
        files: { 'a.txt': 'FIRST' },
        primary: [write('a.txt', 'new')],
      });
      assert.deepEqual([run.requests[0].raw.match(/FIRST/g).length, run.files()], [1, { 'a.txt': 'new' }]);
    }
  });

  it('the source behind a failing test', async () => {
    const { requests } = await play({ ...fixing, primary: [fix] });
    assert.match(lastSaid(requests[0]), /^add\.js, as it is now:\n```js\nmodule.*a - b[^]*add gave 1/);
  });

  it("a folder's instructions when the work gets there, once", async () => {
    const files = {
      'CLAUDE.md': 'TOP',
      'shop/AGENTS.md': 'NEAR',
      'shop/CLAUDE.md': 'HIDDEN',
      'shop/a': 'a',
      'shop/b': 'b',
    };
    const { requests } = await play({ steps: [writer], files, primary: [read('shop/a'), read('shop/b')] });
    const told = requests.map(({ raw }) => raw.match(/TOP|NEAR|HIDDEN/g).join(' '));
    assert.deepEqual(told, ['TOP', 'TOP NEAR', 'TOP NEAR']);
  });

  it('the start of instructions that are too long, and the user is told so', async () => {
    const run = await play({
      steps: [writer],
      files: { '.github/copilot-instructions.md': `START${'x '.repeat(20_000)}` },
    });
    assert.match(system(run.requests[0]), /START[^]*the rest is in \.github/);
    assert.match(run.state().notices.join(), /copilot-instructions\.md is too long/);
  });
});

describe('a repair', () => {
  it('continues the conversation word for word, until another approach starts afresh', async () => {
    const primary = [edit('add.js', '-', '*'), 'Done.', 'Done.', 'Add them.', 'Done.', edit('add.js', '*', '+')];
    const { requests, code } = await play({ steps: [checked], files: buggy, primary });
    assert.deepEqual(requests[2].body.messages.slice(0, 4), requests[1].body.messages);
    assert.equal(rolesIn(requests[2]), 'system user assistant tool assistant user');
    assert.match(lastSaid(requests[5]), /output is as before[^]*left the code exactly as it was/);
    assert.deepEqual([rolesIn(requests[4]), code], ['system user', undefined]);
  });

  it('shows an answer to the model that gave it', async () => {
    const { requests } = await play({ steps: [{ ...asker, schema: { type: 'object' } }], primary: ['Hello.', '{}'] });
    assert.equal(rolesIn(requests[1]), 'system user assistant user');
    assert.match(lastSaid(requests[1]), /not JSON[^]*whole answer again/);
  });

  it('leaves no call without a result', async () => {
    const looks = { tools: [1, 2, 3, 4].map(() => ['read_file', { path: 'a' }]) };
    const { requests } = await play({ steps: [writer], files: { a: 'a' }, primary: [looks] });
    assert.equal(rolesIn(requests[1]), 'system user assistant tool tool tool tool assistant user');
  });
});

describe('a model that lands no edit with tools', () => {
  const astray = {
    'misses again and again': ({ number }) => edit('add.js', `missing ${number}`, 'x'),
    'shows the fix in prose': () => 'Change it to:\n```js\na + b\n```',
    'describes a call': () => 'I would call edit_file("add.js", "-", "+") for that.',
  };
  for (const [what, turn] of Object.entries(astray)) {
    it(`rewrites whole files when it ${what}, and the user is told`, async () => {
      const run = await play({ ...fixing, primary: (request) => (request.body.tools ? turn(request) : rewritten) });
      assert.deepEqual([run.code, run.strategies()], [undefined, []]);
      assert.match(run.state().notices.join(), /primary\/a landed no edit with its tools/);
    });
  }

  it('rewrites whole files when its one edit was wrong, and its repair lands none', async () => {
    const primary = [edit('add.js', '-', '*'), 'Done.', edit('add.js', '*', '*'), 'It is right already.', rewritten];
    const run = await play({ ...fixing, primary });
    assert.deepEqual([run.code, run.strategies(), 'tools' in run.requests[4].body], [undefined, ['re-prompt'], false]);
  });

  it('keeps to whole files for its repairs', async () => {
    const run = await play({ ...fixing, primary: ['```\na + b\n```', rewritten.replace('+', '*'), rewritten] });
    assert.deepEqual([run.code, run.requests.map(({ body }) => 'tools' in body)], [undefined, [true, false, false]]);
  });

  it('is left alone when there was nothing to do, or a rule stopped it', async () => {
    const primary = [write('a', '1'), write('a', '2'), 'It is fine:\n```\nx\n```'];
    const run = await play({ steps: [{ ...writer, protect: ['a'] }], primary });
    assert.deepEqual([run.requests.length, run.result.steps[0].unchanged], [3, 1]);
    assert.match(run.state().notices.join(), /changed nothing\. The agent was not allowed to change a\./);
  });
});

describe('a transcript', () => {
  it('holds the prompts, calls, results and output of units that passed at once, redacted', async () => {
    const token = `ghp_${'Qr5St6Uv7Wx8'.repeat(3)}`;
    const steps = [checked, { id: 'after', needs: ['job'], run: 'node -p 40+2' }];
    const run = await play({ steps, files: buggy, primary: [fix, write('a.txt', `one\n${token}\n`)] });
    const [job, after] = transcriptsOf(run.state());
    assert.match(
      job.text,
      /Attempt 1, primary\/a[^]*── system[^]*Make the change[^]*→ edit_file[^]*Edited add\.js[^]* {4}one\n[^]*── check/,
    );
    assert.ok(!job.text.includes(token));
    assert.match(after.text, /── output ──\n42$/);
  });
});
