import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { makeFolder, writeFiles } from '../support/folders';
import { commitAll, git } from '../support/git';
import { migrate, migrating, oldFiles } from '../support/migration';
import { faults, inOrder } from '../support/scripted-server';
import { ASK, CHECKED, CLI, edit, finished, makeProject, NEVER, REPAIR, type Setting, until } from './project';
import { project, sumBy } from '../support/suites';

const TWO_STEPS = [ASK, { ...ASK, id: 'next', needs: ['ask'] }];
const PROMPTED = { ...CHECKED, config: { mode: 'prompt' } };
const clients: Client[] = [];

async function connect(
  setting: Setting = {},
  { era = 'legacy', answer }: { era?: string; answer?: (params) => object } = {},
) {
  const project = await makeProject(setting);
  const client = new Client(
    { name: 'test', version: '1' },
    {
      capabilities: answer ? { elicitation: {} } : {},
      ...(era === 'modern' && { versionNegotiation: { mode: { pin: '2026-07-28' } } }),
    },
  );
  if (answer) client.setRequestHandler('elicitation/create', ({ params }) => answer(params));
  clients.push(client);
  const args = [CLI, 'mcp', '--workspace', project.cwd];
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, env: project.env, cwd: makeFolder() }),
  );
  // Once it has the list, the client holds each answer to its output schema.
  const { tools } = await client.listTools();
  const call = async (name: string, args: object = {}, options?: object) => {
    const { structuredContent, content, isError = false } = await client.callTool({ name, arguments: args }, options);
    assert.deepEqual(JSON.parse(content[0].text), structuredContent);
    return { isError, ...structuredContent };
  };
  return { ...project, client, tools, call };
}

describe('the MCP server', () => {
  afterEach(() => Promise.all(clients.splice(0).map((client) => client.close())));

  for (const era of ['legacy', 'modern']) {
    describe(`on a ${era} connection`, () => {
      it('lists its tools with schemas and annotations', async () => {
        const { tools } = await connect({}, { era });
        const names = (reads: boolean) =>
          tools
            .filter(({ annotations }) => annotations.readOnlyHint === reads)
            .map(({ name }) => name)
            .sort();
        assert.deepEqual(names(true), ['gate_status', 'get_run', 'list_pipelines', 'list_runs', 'search_lessons']);
        assert.deepEqual(names(false), [
          'cancel_run',
          'reapply_run',
          'resume_run',
          'run_pipeline',
          'undo_run',
          'verify',
        ]);
        for (const { inputSchema, outputSchema } of tools)
          assert.deepEqual([inputSchema.type, outputSchema.type], ['object', 'object']);
        assert.deepEqual(tools.find(({ name }) => name === 'run_pipeline').inputSchema.required, ['pipeline']);
      });

      it('runs with rising progress, explains and undoes', async () => {
        const { call, read } = await connect({ ...CHECKED, script: inOrder(...REPAIR) }, { era });
        const seen: number[] = [];
        const run = await call(
          'run_pipeline',
          { pipeline: 'job' },
          { onprogress: ({ progress }) => seen.push(progress) },
        );
        assert.deepEqual([run.isError, run.status, run.steps[0].output], [false, 'succeeded', 'Mended.']);
        assert.deepEqual(run.steps[0].verdict.broken, []);
        assert.ok(seen.length > 2 && seen.every((progress, index) => progress > (seen[index - 1] ?? -1)), `${seen}`);
        const { failures, files, diff } = await call('get_run', { runId: run.runId, diff: true });
        assert.match(diff, /^-old\n\+good$/m);
        assert.deepEqual(
          [failures[0].repairs, files],
          [['re-prompt'], [{ path: 'a.txt', change: 'changed', attention: 'checked' }]],
        );
        assert.deepEqual([(await call('undo_run')).restored, read('a.txt')], [['a.txt'], 'old\n']);
        const [listed] = (await call('list_runs')).runs;
        assert.deepEqual(
          [listed.runId, listed.status, (await call('get_run')).status],
          [run.runId, 'undone', 'undone'],
        );
        assert.deepEqual([(await call('reapply_run')).reapplied, read('a.txt')], [['a.txt'], 'good\n']);
      });

      const ANSWERS: [string, (() => object) | undefined, string | undefined][] = [
        ['approves', () => ({ action: 'accept', content: { decision: 'approve' } }), undefined],
        ['denies', () => ({ action: 'accept', content: { decision: 'deny' } }), 'approval_required'],
        ['dismisses the form', () => ({ action: 'cancel' }), 'approval_required'],
        ['cannot be asked', undefined, 'approval_required'],
      ];
      for (const [what, reply, code] of ANSWERS) {
        it(`ends with ${code ?? 'a repair'} when the user ${what}`, async () => {
          const asked: string[] = [];
          const answer = reply && (({ message }) => (asked.push(message), reply()));
          const { call, read, json } = await connect({ ...PROMPTED, script: inOrder(...REPAIR) }, { era, answer });
          const { isError, error } = await call('run_pipeline', { pipeline: 'job' });
          assert.deepEqual([isError, error?.code, read('a.txt')], [Boolean(code), code, code ? 'old\n' : 'good\n']);
          assert.deepEqual(
            asked.map((message) => message.split('\n')[0]),
            reply ? ['Darn: Repair this failure?'] : [],
          );
          assert.equal((await json('runs')).result.runs.length, 1);
        });
      }

      it('cancels the run with its call, and resumes what is left', async () => {
        const { call, server } = await connect({ steps: TWO_STEPS, script: inOrder('One.', NEVER) }, { era });
        const controller = new AbortController();
        const running = call('run_pipeline', { pipeline: 'job' }, { signal: controller.signal });
        await until(() => server.requests.length === 2);
        controller.abort();
        await assert.rejects(running);
        assert.equal((await call('get_run', { wait: true })).status, 'cancelled');
        assert.deepEqual([(await call('resume_run')).status, server.requests.length], ['succeeded', 3]);
      });
    });
  }

  it('verifies changes with no model, and gives the failure', async () => {
    const files = { '.darn/project.yaml': 'check: node --test', ...project('+') };
    const { call, cwd } = await connect({ files, config: { models: [] } });
    writeFiles(commitAll(cwd), { 'sum.js': sumBy('*') });
    const { isError, steps, failures } = await call('verify');
    assert.deepEqual([isError, steps[0].verdict.broken], [true, ['test/sum.test.js › adds']]);
    assert.match(failures[0].evidence, /425/);
  });

  it('returns the id of a run that outlasts 30 s, which goes on until it is cancelled', async () => {
    const { call } = await connect({ script: () => NEVER });
    const { isError, status, runId } = await call('run_pipeline', { pipeline: 'job' });
    assert.deepEqual([isError, status, (await call('get_run', { runId })).status], [false, 'running', 'running']);
    assert.equal((await call('undo_run', { runId })).error.code, 'session_unavailable');
    const cancelled = await call('cancel_run', { runId });
    assert.deepEqual([cancelled.isError, cancelled.status], [false, 'cancelled']);
  });

  it('shows that a run waits for approval, and refuses a message of 12 MB without ending that run', async () => {
    let approve: (reply: object) => void;
    const answer = () => new Promise((resolve) => (approve = resolve));
    const { call } = await connect({ ...PROMPTED, script: inOrder(...REPAIR) }, { answer });
    const running = call('run_pipeline', { pipeline: 'job' });
    await until(() => approve !== undefined);
    await assert.rejects(call('search_lessons', { query: 'x'.repeat(12e6) }), /10 MiB at most/);
    for (const run of [await call('get_run'), (await call('list_runs')).runs[0]])
      assert.match(run.waitingForApproval, /^Repair this failure\?/);
    approve({ action: 'accept', content: { decision: 'approve' } });
    const { status, waitingForApproval } = await running;
    assert.deepEqual([status, waitingForApproval], ['succeeded', undefined]);
  });

  it('sends no progress for a call that was cancelled', async () => {
    const answers: ((text: string) => void)[] = [];
    const script = () => new Promise<string>((answer) => answers.push(answer));
    const { call, client } = await connect({ steps: TWO_STEPS, script });
    const strays: string[] = [];
    client.onerror = ({ message }) => strays.push(message);
    const running = call('run_pipeline', { pipeline: 'job' });
    await until(() => answers.length === 1);
    const controller = new AbortController();
    const waiting = call('get_run', { wait: true }, { signal: controller.signal, onprogress() {} });
    await client.ping();
    controller.abort();
    await assert.rejects(waiting);
    await client.ping();
    answers[0]('One.');
    await until(() => answers.length === 2);
    answers[1]('Two.');
    assert.deepEqual([(await running).status, strays], ['succeeded', []]);
  });

  it('ends its runs resumably when the client goes away', async () => {
    const { call, client, server, json } = await connect({ steps: TWO_STEPS, script: inOrder('One.', NEVER) });
    const running = assert.rejects(call('run_pipeline', { pipeline: 'job' }));
    await until(() => server.requests.length === 2);
    await Promise.all([client.close(), running]);
    assert.equal((await json('show')).result.status, 'cancelled');
    assert.deepEqual([(await json('resume')).exit, server.requests.length], [0, 3]);
  });

  it('tries a few files on a branch, groups the failures, and retries one group with a hint', async () => {
    const script = migrating((file, { raw }) => (file !== 'src/0.txt' || raw.includes('Take care') ? 'new' : 'wrong'));
    const { cwd, call } = await connect({ steps: [migrate], files: oldFiles(4), script });
    commitAll(cwd);
    const trial = await call('run_pipeline', { pipeline: 'job', limit: 2, branch: 'sweep' });
    assert.deepEqual([trial.forecast.passRate, trial.groups[0].units], [0.5, ['src/0.txt']]);
    const retry = await call('resume_run', { group: trial.groups[0].cause, hint: 'Take care.' });
    assert.deepEqual([retry.status, retry.branch.commits], ['paused', 2]);
    const rest = await call('resume_run');
    assert.deepEqual([rest.status, rest.branch.commits, git(cwd, 'status', '--porcelain')], ['succeeded', 4, '']);
  });

  it('clears a backlog, gives the diff of each branch, and deletes the branches on undo', async () => {
    const files = {
      'TODO.md': '- #1 Mend it\n- #2 Do the impossible\n',
      '.darn/project.yaml': 'check: exit 0',
      'a.txt': 'old\n',
    };
    const script = inOrder(edit('old', 'good'), 'Mended.', 'GIVE UP: It cannot be done.');
    const { cwd, call, darn } = await connect({ files, script });
    commitAll(cwd);
    const { branches, error } = await call('run_pipeline', { pipeline: 'backlog', inputs: { list: 'TODO.md' } });
    assert.deepEqual(
      [error.code, branches[0].branch, branches[1].remark],
      ['run_failed', 'darn/1', 'gave up: It cannot be done.'],
    );
    const diff = /On the branch darn\/1:\n--- a\/a.txt[^]*-old\n\+good/;
    assert.match((await call('get_run', { diff: true })).diff, diff);
    assert.match((await darn('show', '--diff')).stdout, diff);
    assert.equal((await call('undo_run')).branch.removed, 1);
    assert.equal(git(cwd, 'branch', '--list', 'darn/*'), '');
  });

  it('exits silently at the end of its input', async () => {
    const child = (await makeProject()).start('mcp');
    child.stdin.end();
    assert.deepEqual(await finished(child), { exit: 0, stdout: '', stderr: '' });
  });

  it('gives a failed run its envelope and its id, and shows the gate', async () => {
    const { call } = await connect({ script: () => faults.quota });
    const { isError, error, runId, status } = await call('run_pipeline', { pipeline: 'job' });
    assert.deepEqual([isError, error.code, status, typeof runId], [true, 'provider_unavailable', 'stopped', 'string']);
    assert.equal((await call('gate_status')).gates[0].state, 'stopped');
  });

  it('answers bad arguments with the envelope, a mode or a check among them', async () => {
    const { call, server } = await connect();
    const mistakes = [
      {},
      { pipeline: 3 },
      { pipeline: 'job', inputs: { x: 'y' } },
      { pipeline: 'job', mode: 'auto' },
      { pipeline: 'job', check: 'true' },
      { pipeline: 'job', expect: 'no-worse' },
    ];
    for (const args of mistakes) {
      const { isError, error } = await call('run_pipeline', args);
      assert.deepEqual([isError, error.code, error.retryable], [true, 'validation_error', false], JSON.stringify(args));
    }
    assert.equal(server.requests.length, 0);
  });

  it("resumes in no looser a mode than the user's setting", async () => {
    const { call, json } = await connect({ ...PROMPTED, script: inOrder(faults.badKey, ...REPAIR) });
    await json('run', 'job', '--mode', 'auto');
    assert.equal((await call('resume_run')).error.code, 'approval_required');
  });

  it('is confined to its workspace', async () => {
    const { call, cwd, server, env } = await connect();
    const other = await makeProject();
    const folder = join(other.cwd, '.darn', 'pipelines');
    symlinkSync(folder, join(cwd, 'linked'), 'junction');
    const outside = [
      join(folder, 'job.yaml'),
      '../missing.yaml',
      'linked/job.yaml',
      'linked/missing.yaml',
      'secrets.yaml',
    ];
    if (process.platform !== 'win32') {
      symlinkSync(join(folder, 'job.yaml'), join(cwd, '.darn', 'pipelines', 'link.yaml'));
      outside.push('link', 'LINK.yaml');
    }
    for (const pipeline of outside)
      assert.equal((await call('run_pipeline', { pipeline })).error?.code, 'path_not_allowed', pipeline);
    assert.deepEqual(
      (await call('list_pipelines')).pipelines.filter(({ builtIn }) => !builtIn).map(({ id }) => id),
      ['job'],
    );
    assert.equal(server.requests.length, 0);

    Object.assign(other.env, env);
    const { runId } = (await other.json('run', 'job')).result;
    for (const tool of ['get_run', 'resume_run', 'cancel_run', 'undo_run']) {
      for (const id of [runId, `../${runId}`]) assert.equal((await call(tool, { runId: id })).error?.code, 'not_found');
    }
    await other.json('lessons', 'add', 'Theirs', 'Mind the lock file.');
    assert.deepEqual((await call('search_lessons', { query: 'lock' })).lessons, []);
  });

  it('finds lessons, and runs a pipeline by its path with inputs', async () => {
    const { call, json, cwd, server } = await connect();
    await json('lessons', 'add', 'Use pnpm', 'npm breaks the lock file.');
    assert.equal((await call('search_lessons', { query: 'lock' })).lessons[0].title, 'Use pnpm');
    writeFiles(cwd, {
      'ci/greet.json': JSON.stringify({ inputs: { who: {} }, steps: [{ ...ASK, prompt: 'Greet {{inputs.who}}.' }] }),
    });
    await call('run_pipeline', { pipeline: 'ci/greet.json', inputs: { who: 'the world' } });
    assert.match(server.requests[0].raw, /Greet the world\./);
  });
});
