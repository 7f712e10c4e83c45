import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { ASK, CLI, finished, makeProject, NEVER, until, withEvents } from './project';

const FILES = 60;
const pass = {
  files: Object.fromEntries(Array.from({ length: FILES }, (_, n) => [`in/${n}.txt`, 'text'])),
  steps: [{ ...ASK, forEach: 'in/*', concurrency: 1, saveAs: 'out/{{file.path}}' }],
};

describe('a long run', () => {
  it('is resumed at once after kill -9, by one of several processes that try', async () => {
    let refused = 0;
    const script = async ({ number }) => {
      if (number === 11) await until(() => refused === 3);
      return number === 10 ? NEVER : 'A note.';
    };
    const { start, json, server, cwd } = await makeProject({ ...pass, script });
    const first = start('run', 'job');
    await until(() => server.requests.length === 10);
    first.kill('SIGKILL');
    await finished(first);

    const resume = () => json('resume').then(({ exit }) => ((refused += Number(exit === 7)), exit));
    assert.deepEqual((await Promise.all([resume(), resume(), resume(), resume()])).sort(), [0, 7, 7, 7]);
    assert.deepEqual([server.requests.length, readdirSync(join(cwd, 'out/in')).length], [FILES + 1, FILES]);
  });

  it('stops cleanly when its journal can grow no more, and resumes', async function () {
    if (process.platform === 'win32') return this.skip();
    const { json, server, cwd, env } = await makeProject(pass);
    const limited = spawn(
      'sh',
      ['-c', 'ulimit -f 24; exec "$@"', 'sh', process.execPath, CLI, 'run', 'job', '--json'],
      { cwd, env },
    );
    const { exit, error, result } = withEvents(await finished(limited));
    assert.deepEqual([exit, error.message, result.status], [7, 'The disk is full.', 'stopped']);
    assert.equal((await json('resume')).result.steps[0].done, FILES);
    assert.ok(server.requests.length <= FILES + 1);
  });
});
