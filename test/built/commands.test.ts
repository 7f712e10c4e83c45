import assert from 'node:assert/strict';
import { join, relative } from 'node:path';
import { HUB_MODELS, runtimeFolder } from '../../src/core/providers/local/models';
import { writeFiles } from '../support/folders';
import { faults, inOrder } from '../support/scripted-server';
import { startHub } from '../support/wire-hub';
import { isolateProviders } from '../support/wire-server';
import { makeProject } from './project';

describe('the other commands', () => {
  it('each has help with an example', async () => {
    const { json } = await makeProject();
    const check = async (path: string[]): Promise<string[]> => {
      const { help } = (await json(...path, '--help')).result;
      assert.match(help, new RegExp(`--json[^]*Example:\n  darn ${path.join(' ')}`));
      const names = [...(help.split('Commands:')[1]?.split('Example:')[0] ?? '').matchAll(/^ {2}(\w+)/gm)].map(
        ([, name]) => name,
      );
      for (const name of names) if (name !== 'help') await check([...path, name]);
      return names;
    };
    const wanted = 'run goal fix each resume undo runs show validate init lessons gate models doctor mcp'.split(' ');
    const found = await check([]);
    assert.deepEqual(
      wanted.filter((name) => !found.includes(name)),
      [],
    );
    assert.match((await json('--version')).result.version, /^\d+\.\d+/);
  });

  it('init writes a pipeline that runs, copies a built-in one, and never overwrites', async () => {
    const { json, read } = await makeProject({ files: { '.darn/pipelines/mine.yml': 'mine' } });
    assert.equal((await json('init')).exit, 0);
    assert.deepEqual(
      (await json('run', 'change')).result.steps.map(({ status }) => status),
      ['done', 'done'],
    );
    await json('init', '--from', 'review-changes');
    assert.match(read('.darn/pipelines/review-changes.yaml'), /^name: Review changes/);
    assert.deepEqual(
      [(await json('init')).exit, (await json('init', 'mine')).exit, (await json('init', '../up')).exit],
      [6, 6, 2],
    );
    assert.equal(read('.darn/pipelines/mine.yml'), 'mine');
  });

  it('adds its own way out to a hint of the core', async () => {
    const { json } = await makeProject();
    assert.match((await json('show')).error.hint, /are removed\. `darn runs`/);
    assert.match((await json('fix')).error.hint, /--check/);
  });

  it('validate names every problem of every file', async () => {
    const files = {
      '.darn/pipelines/a.yaml': 'steps:\n  - id: a\n    rn: ls\n',
      '.darn/pipelines/b.yaml': 'steps: 3\n',
    };
    const { json } = await makeProject({ files });
    const { exit, result, error } = await json('validate');
    assert.deepEqual([exit, result.pipelines.map(({ valid }) => valid)], [2, [false, false, true]]);
    assert.match(error.message, /a\.yaml[^]*line 3[^]*b\.yaml[^]*line 1/);
    assert.equal((await json('validate', 'job')).exit, 0);
  });

  it('lessons are added, changed, exchanged and cleared', async () => {
    const { json, darn, read } = await makeProject();
    const lessons = async (...args: string[]) => (await json('lessons', ...args)).result;
    await lessons('add', 'Use pnpm', 'npm breaks the lock file.', '--domain', 'node');
    const [, id = ''] = /\n(\w+) .*Use pnpm/.exec((await darn('lessons')).stdout)!;
    for (const flag of ['pin', 'disable', 'share']) await lessons(flag, id);
    assert.match((await darn('lessons', 'show', id)).stdout, /pinned, shared, disabled/);
    await lessons('disable', id, '--off');
    await lessons('edit', id, '--title', 'Use pnpm 9');
    assert.equal((await lessons('search', 'lock')).lessons[0].title, 'Use pnpm 9');
    await lessons('export');
    assert.match(read('.darn/lessons.yaml'), /Use pnpm 9/);
    await lessons('delete', id);
    assert.equal((await lessons('import')).added, 0);
    await lessons('export', 'copy.yaml');
    await lessons('delete', (await lessons('list')).lessons[0].id);
    assert.match((await darn('lessons')).stdout, /have left .darn\/lessons.yaml[^]*Use pnpm 9 \(withdrawn/);
    await lessons('clear', '--yes');
    assert.equal((await lessons('import', 'copy.yaml')).added, 1);
    assert.deepEqual(await lessons('distil'), { added: 0, pending: 0 });
    assert.deepEqual([(await json('lessons', 'clear')).exit, (await lessons('--all')).lessons.length], [11, 1]);
    await lessons('clear', '--yes');
    assert.deepEqual((await lessons('--all')).lessons, []);
  });

  it("lessons edits a team's lesson in their file, and moves it to AGENTS.md", async () => {
    const team = (advice: string) => `lessons:\n  - id: a1\n    title: Round\n    description: ${advice}\n`;
    const { json, read } = await makeProject({ files: { '.darn/lessons.yaml': team('Once.') } });
    await json('lessons', 'edit', 'a1', '--description', 'Late.');
    assert.equal((await json('lessons', 'move', 'a1')).exit, 2);
    await json('lessons', 'move', 'a1', '--force');
    assert.deepEqual(
      [read('.darn/lessons.yaml'), read('AGENTS.md')],
      [team('Late.'), '## Lessons\n\n- Round: Late.\n'],
    );
  });

  it('lessons tells of a damaged store', async () => {
    const { darn, home } = await makeProject();
    writeFiles(home, { 'memory/failure-lessons.json': '{"lessons": [{"id"' });
    const { exit, stderr } = await darn('lessons');
    assert.equal(exit, 0);
    assert.match(stderr, /damaged/);
  });

  it('gate retry probes a model that was stopped alone', async () => {
    const { json, darn, server } = await makeProject({ script: inOrder(faults.quota, 'Hello.', 'OK') });
    const [{ provider }] = (await json('gate')).result.gates;
    await darn('run', 'job', '--model', `${provider}/big`, '--model', `${provider}/small`);
    const [gate] = (await json('gate', 'retry')).result.gates;
    assert.deepEqual(
      [server.requests.map(({ body }) => body.model), gate.stoppedModels],
      [['big', 'small', 'big'], undefined],
    );
  });

  it('gate shows a stopped provider, probes it, and resets it', async () => {
    const { json, darn } = await makeProject({ script: inOrder(faults.quota, faults.quota, 'OK', faults.badKey) });
    const stateAfter = async (...args: string[]) => {
      const { exit, result } = await json('gate', ...args);
      return [exit, result.gates[0].state];
    };
    await json('run', 'job');
    assert.match((await darn('gate')).stdout, /test +stopped .*quota[^]*darn gate retry test/);
    assert.deepEqual(await stateAfter('retry'), [10, 'stopped']);
    assert.deepEqual(await stateAfter('retry', 'test'), [0, 'healthy']);
    await json('run', 'job');
    assert.deepEqual(await stateAfter('reset'), [0, 'healthy']);
    assert.match((await json('gate', 'reset', 'tset')).error.message, /Did you mean "test"/);
  });

  it('models lists, chooses and tests', async () => {
    const { json } = await makeProject({ script: inOrder('OK', faults.badKey) });
    assert.deepEqual((await json('models')).result.found[0], { provider: 'test', models: ['scripted'] });
    assert.match((await json('models', 'choose', 'tset/a')).error.message, /Did you mean "test"/);
    assert.equal((await json('models', 'choose')).exit, 2);
    await json('models', 'choose', 'test/a', 'test/b', '--no-test');
    const { exit, result } = await json('models', 'test');
    assert.deepEqual(
      [exit, result.tests.map(({ model, ok }) => `${model} ${ok}`)],
      [10, ['test/a true', 'test/b false']],
    );
  });

  it('models install needs consent, and selects only what it could install', async () => {
    const { json, home } = await makeProject();
    assert.equal((await json('models', 'install', 'smollm2-135m')).error.code, 'approval_required');
    assert.match((await json('models', 'install', 'smolm2-135m')).error.message, /Did you mean "local\/smollm2-135m"/);
    assert.equal((await json('models', 'install', 'missing.gguf', '--yes')).error.code, 'not_found');
    const runtime = relative(process.env.DARN_HOME!, runtimeFolder());
    writeFiles(home, { [join(runtime, 'package.json')]: '{}', 'local/models/smollm2-135m.gguf': '' });
    assert.deepEqual((await json('models', 'install', 'smollm2-135m', '--yes')).result.models, [
      'local/smollm2-135m',
      'test/scripted',
    ]);
  });

  it('doctor passes a sound set-up without a model call, and names what is missing', async () => {
    const { json, home, server } = await makeProject({
      files: { 'package.json': '{"scripts": {"test": "node --test"}}' },
    });
    const { exit, result } = await json('doctor');
    const names = ['node', 'config', 'pipelines', 'models', 'gate', 'tests', 'lessons', 'copies'];
    assert.deepEqual([exit, server.requests.length], [0, 0]);
    assert.deepEqual(
      result.checks.map(({ name, status }) => [name, status]),
      names.map((name) => [name, 'ok']),
    );

    const providers = { test: { ...server.provider, apiKeyEnv: 'UNSET_KEY' } };
    writeFiles(home, { 'config.json': JSON.stringify({ providers, models: ['test/scripted'] }) });
    assert.match((await json('doctor')).error.hint, /Set UNSET_KEY/);
    writeFiles(home, { 'config.json': '{"modles": []}' });
    const broken = await json('doctor');
    assert.deepEqual([broken.exit, broken.result.checks.at(-1).name], [2, names.at(-1)]);
  });
});

describe('models install', () => {
  isolateProviders();

  it('says what it fetches, and goes on when the hub refuses a model that nobody named', async () => {
    await startHub({ [HUB_MODELS[1].gguf!]: Buffer.from('weights') });
    const { json, darn, home, env } = await makeProject();
    env.HF_ENDPOINT = process.env.HF_ENDPOINT!;
    writeFiles(home, { [join(relative(process.env.DARN_HOME!, runtimeFolder()), 'package.json')]: '{}' });
    const named = await json('models', 'install', HUB_MODELS[0].id, '--yes');
    assert.match(named.error.hint, /darn models install local\/granite-3.3-2b --yes/);
    const { stdout, stderr } = await darn('models', 'install', '--yes');
    assert.match(stderr, /Downloading Qwen.*1\.1 GB.*\n.*did not serve.*\nDownloading Granite.*1\.5 GB/);
    assert.match(stdout, /Using local\/granite-3.3-2b/);
  });
});
