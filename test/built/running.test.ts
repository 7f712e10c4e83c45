import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { writeFiles } from '../support/folders';
import { faults, inOrder } from '../support/scripted-server';
import { ASK, CHECKED, edit, finished, makeProject, NEVER, REPAIR, until, withEvents } from './project';

const SOURCES = { 'src/a.js': 'a', 'src/b.js': 'b', 'src/c.js': 'c' };
const TWO_STEPS = [ASK, { ...ASK, id: 'next', needs: ['ask'] }];

describe('running from the command line', () => {
  it('prints the answer alone on standard output, and plain lines beside it', async () => {
    const { exit, stdout, stderr } = await (await makeProject()).darn('run', 'The job');
    assert.deepEqual([exit, stdout], [0, 'Hello.\n']);
    assert.match(stderr, /^Started "The job".*\nask: started\nask: done\nRun succeeded: 1 done; 1 call/);
  });

  it('ends --json with the result', async () => {
    const { events, result, error } = await (await makeProject()).json('run', 'job');
    assert.deepEqual([events[0].type, result.runId, error], ['run-started', events[0].runId, undefined]);
    assert.deepEqual(result.steps, [
      { id: 'ask', status: 'done', output: 'Hello.', done: 1, failed: 0, skipped: 0, unchanged: 0 },
    ]);
  });

  it('repairs, explains, reports and undoes a run', async () => {
    const { darn, json, read } = await makeProject({ ...CHECKED, script: inOrder(...REPAIR) });
    assert.equal((await darn('run', 'job', '--report', 'out/r.md', '--report', 'r.xml')).exit, 0);
    assert.match(read('out/r.md'), /`mend`: repaired/);
    assert.match(read('r.xml'), /tests="1" failures="0"/);
    assert.match(
      (await darn('show', '--diff')).stdout,
      /\[process-error\][^]*not good yet[^]*→ re-prompt[^]*-old\n\+good/,
    );
    assert.deepEqual((await json('undo')).result.restored, ['a.txt']);
    assert.equal(read('a.txt'), 'old\n');
    assert.match((await darn('runs')).stdout, /undone .* The job +\S/);
  });

  it('keeps the diff of a failed unit viewable, and reports a failed run', async () => {
    const { darn, json, read } = await makeProject({ ...CHECKED, script: inOrder(edit('old', 'bad')) });
    assert.match((await darn('run', 'job', '--mode', 'off', '--report', 'r.xml')).stderr, /│ not good yet/);
    assert.match(read('r.xml'), /failures="1"/);
    const { result } = await json('show', '--diff');
    assert.deepEqual([result.diff, result.putBack[0].label], ['', 'mend']);
    assert.match(result.putBack[0].diff, /\+bad/);
  });

  it('refuses a report that cannot be written before any call', async () => {
    const { json, server } = await makeProject({ files: SOURCES });
    const { error } = await json('run', 'job', '--report', 'src/a.js/r.md');
    assert.deepEqual([error.code, server.requests.length], ['path_not_allowed', 0]);
  });

  it('fixes failing tests with the check that is given', async () => {
    const { json, read } = await makeProject({ files: CHECKED.files, script: inOrder(edit('old', 'good')) });
    assert.equal((await json('fix', '--check', 'node check.js')).exit, 0);
    assert.equal(read('a.txt'), 'good\n');
  });

  it('tells a follow-up what the last goal was', async () => {
    const { json, server } = await makeProject({ script: () => faults.badKey });
    await json('goal', 'Paint the fence');
    await json('goal', 'Now the gate', '--after');
    assert.match(server.requests.at(-1)!.raw, /follows up an earlier run, which was asked: Paint the fence/);
  });

  it('previews a pass, shards it, and undoes one file of it', async () => {
    const { json, server, cwd } = await makeProject({ files: SOURCES });
    const each = ['each', 'Describe it', 'src', '--save-as', 'notes/{{file.path}}.md', '--shard', '1/2'];
    const { result: preview } = await json(...each, '--dry-run');
    assert.deepEqual([preview.steps[0].units, server.requests.length], [['src/a.js', 'src/c.js'], 0]);
    assert.equal((await json(...each)).result.steps[0].done, 2);
    await json('undo', '--file', 'notes/src/a.js.md');
    assert.deepEqual(
      ['a', 'b', 'c'].map((name) => existsSync(join(cwd, `notes/src/${name}.js.md`))),
      [false, false, true],
    );
  });

  it('takes its models and their order from --model', async () => {
    const script = ({ body }) =>
      body.model === 'first' ? { status: 404, error: { code: 'model_not_found' } } : 'Hello.';
    const { json, server } = await makeProject({ script });
    assert.equal((await json('run', 'job', '--model', 'test/first', '-m', 'test/second')).exit, 0);
    assert.deepEqual(
      server.requests.map(({ body }) => body.model),
      ['first', 'second'],
    );
  });

  it('resumes under a higher cap, and says how', async () => {
    const { json, server } = await makeProject({ steps: TWO_STEPS, config: { maxTokens: 50 } });
    const { error, result } = await json('run', 'job', '--model', 'test/other');
    assert.ok(
      error.hint.endsWith(`\`darn resume ${result.runId} --model test/other --max-tokens <count>\``),
      error.hint,
    );
    assert.deepEqual([(await json('resume', '--max-tokens', '500')).exit, server.requests.length], [0, 2]);
    assert.deepEqual([(await json('resume')).result.status, server.requests.length], ['succeeded', 2]);
  });

  it('says what to do when there is no model and nobody to ask', async () => {
    const { exit, stderr } = await (await makeProject({ config: { models: [] } })).darn('run', 'job');
    assert.equal(exit, 10);
    assert.match(stderr, /darn models choose/);
  });

  for (const signal of process.platform === 'win32' ? [] : (['SIGINT', 'SIGTERM'] as const)) {
    it(`stops on ${signal} and resumes what is left`, async () => {
      const { start, json, server } = await makeProject({ steps: TWO_STEPS, script: inOrder('One.', NEVER) });
      const child = start('run', 'job');
      await until(() => server.requests.length === 2);
      child.kill(signal);
      const { exit, stderr } = await finished(child);
      const [, runId] = /`darn resume (\S+)`/.exec(stderr)!;
      assert.deepEqual([exit, (await json('resume', runId!)).exit, server.requests.length], [130, 0, 3]);
    });
  }

  it('gives a slow reader every byte', async () => {
    const answer = 'many words '.repeat(60_000).trim();
    const { start, server } = await makeProject({ script: () => answer });
    const child = start('run', 'job', '--json');
    await until(() => server.requests.length);
    await sleep(1000);
    assert.equal(withEvents(await finished(child)).result.steps[0].output, answer);
  });

  it('quits on a second Ctrl-C, even with a reader that takes nothing', async function () {
    if (process.platform === 'win32') this.skip();
    const script = inOrder('many words '.repeat(60_000), NEVER);
    const { start, json, server } = await makeProject({ steps: TWO_STEPS, script });
    const child = start('run', 'job', '--json');
    await until(() => server.requests.length === 2);
    child.kill('SIGINT');
    await until(async () => (await json('runs')).result.runs[0].status === 'cancelled');
    await sleep(200);
    assert.equal(child.exitCode, null);
    child.kill('SIGINT');
    assert.deepEqual(await once(child, 'exit'), [130, null]);
  });

  it('finishes a run whose reader has gone', async () => {
    const { start, json } = await makeProject({ steps: TWO_STEPS });
    for (const flags of [[], ['--json']]) {
      const child = start('run', 'job', ...flags);
      child.stdout.destroy();
      child.stderr.destroy();
      assert.deepEqual(await once(child, 'exit'), [0, null]);
      assert.equal((await json('show')).result.status, 'succeeded');
    }
  });

  it('lets no text drive the terminal', async () => {
    const hostile = 'a\u001b]0;title\u0007\u001b[2J\u009b31m\rb\u202e';
    const script = ({ number }) =>
      number > 1 ? hostile : { tools: [['write_file', { path: 'b.txt', content: hostile }]] };
    const { darn, json, cwd } = await makeProject({ script });
    const steps = [{ id: 'write', agent: 'writer', prompt: 'Write.' }];
    writeFiles(cwd, { '.darn/pipelines/job.yaml': JSON.stringify({ name: hostile, steps }) });
    for (const args of [
      ['run', 'job'],
      ['show', '--diff'],
      ['runs'],
      ['pipelines'],
      ['show', '--json'],
      ['run', hostile],
    ]) {
      const { stdout, stderr } = await darn(...args);
      assert.doesNotMatch(stdout + stderr, /(?!\n)[\p{Cc}\u202e]/u);
    }
    assert.equal((await json('show')).result.steps[0].output, hostile);
  });

  it('exits before its lessons are distilled, and counts their cost in the run', async () => {
    let release!: () => void;
    const held = new Promise<void>((resolve) => (release = resolve));
    const lesson = JSON.stringify([
      { title: 'Write good', applicableDomains: [], description: 'The check wants the word good.' },
    ]);
    const script = ({ number }) => REPAIR[number - 1] ?? held.then(() => lesson);
    const { json } = await makeProject({ ...CHECKED, script, config: { learn: true } });
    assert.equal((await json('run', 'job')).result.usage.calls, 4);
    release();
    await until(async () => (await json('lessons')).result.lessons.length === 1);
    assert.equal((await json('show')).result.usage.calls, 5);
  });
});
