import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sleep } from '../../../src/core/base/time';
import { isProgramMissing } from '../../../src/core/workspace/shell/guarded-shell';
import { runCommand } from '../../../src/core/workspace/shell/commands';
import { makeFolder } from '../../support/folders';

const run = (script: string, options = {}) =>
  runCommand('node main.js', { cwd: makeFolder({ 'main.js': script }), ...options });
const itOnPosix = process.platform === 'win32' ? it.skip : it;

/** A process that shows it is alive, and that gives up by itself should a test fail to end it. */
function heart() {
  const cwd = makeFolder({
    'beat.js': `console.log('started'); setInterval(() => require('fs').appendFileSync('beats', '.'), 20); setTimeout(process.exit, 20000);`,
    'detach.js': `require('child_process').spawn(process.execPath, ['beat.js'], { detached: true, stdio: 'inherit' });`,
  });
  const beats = join(cwd, 'beats');
  const started = async () => {
    while (!existsSync(beats)) await sleep(20);
  };
  const assertStopped = async () => {
    await sleep(200);
    const last = readFileSync(beats, 'utf8');
    await sleep(200);
    assert.equal(readFileSync(beats, 'utf8'), last);
  };
  return { cwd, started, assertStopped };
}

describe('a command', () => {
  itOnPosix('gives its exit code and both outputs in order, without colour', async () => {
    const script = `console.log('\\x1b[31m1\\x1b[0m'); console.error('2'); console.log('3 é'); process.exitCode = 7;`;
    assert.deepEqual(await run(script), { exitCode: 7, output: '1\n2\n3 é\n' });
  });

  it('runs every line, and fails if the last does', async () => {
    const cwd = makeFolder({ 'say.js': 'console.log(process.argv[2]); process.exitCode = Number(process.argv[2]);' });
    assert.deepEqual(await runCommand('node say.js 0\n\nnode say.js 3\n', { cwd }), { exitCode: 3, output: '0\n3\n' });
  });

  it('is not replaced by a program of the same name in its folder', async () => {
    const cwd = makeFolder({ 'node.cmd': '@exit 0', 'fail.js': 'process.exitCode = 3;' });
    assert.equal((await runCommand('node fail.js', { cwd })).exitCode, 3);
  });

  it('tells a missing program from one that fails', async () => {
    assert.equal(isProgramMissing(await runCommand('no-such-program --all', { cwd: makeFolder() })), true);
    assert.equal(isProgramMissing(await run('process.exitCode = 1')), false);
  });

  it('gets no input and no hidden variable', async () => {
    const script = `process.stdin.resume().on('end', () => console.log(process.env.DARN_HOME, !!process.env.BUFF_MEMORY_DIR));`;
    assert.equal((await run(script, { hiddenEnv: ['DARN_HOME'] })).output, 'undefined true\n');
  });

  it('keeps the start and the end of a huge output', async () => {
    const { output } = await run(`console.log('first\\n' + 'filler line\\n'.repeat(2e6) + 'last')`);
    assert(output.length < 65_000);
    assert.match(output, /^first\nfiller[^]*bytes left out[^]*line\nlast\n$/);
  });

  it('fails plainly when it cannot start', async () => {
    assert.match(
      (await runCommand('echo', { cwd: join(makeFolder(), 'gone') })).output,
      /could not be started \(ENOENT\)/,
    );
    assert.equal((await runCommand('echo \0', { cwd: makeFolder() })).exitCode, 127);
    assert.deepEqual(await run('console.log(1)', { signal: AbortSignal.abort() }), { exitCode: -1, output: '' });
  });

  for (const command of ['node beat.js & node beat.js', 'node detach.js']) {
    it(`ends the whole tree of "${command}" on abort`, async () => {
      const [{ cwd, started, assertStopped }, controller] = [heart(), new AbortController()];
      const result = runCommand(command, { cwd, signal: controller.signal });
      await started();
      controller.abort();
      assert.equal((await result).exitCode, -1);
      assert.match((await result).output, /started/);
      await assertStopped();
    });
  }

  itOnPosix('ends a background child that holds the pipe', async () => {
    const { cwd, assertStopped } = heart();
    assert.equal((await runCommand('node beat.js & until [ -f beats ]; do sleep 0.05; done', { cwd })).exitCode, 0);
    await assertStopped();
  });

  itOnPosix('ends when Darn itself is killed', async () => {
    const { cwd, started, assertStopped } = heart();
    const module = JSON.stringify(require.resolve('../../../src/core/workspace/shell/commands'));
    const script = `require(${module}).runCommand('node beat.js', { cwd: ${JSON.stringify(cwd)} })`;
    const darn = spawn(process.execPath, ['-r', 'tsx/cjs', '-e', script], { stdio: 'ignore' });
    await started();
    darn.kill('SIGKILL');
    await assertStopped();
  });
});
