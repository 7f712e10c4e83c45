import { execFileSync } from 'node:child_process';
import { join, resolve } from 'node:path';
import { makeFolder, writeFiles } from '../support/folders';
import { makeRepository } from '../support/git';
import { median, medianMs, type Row } from './row';

const FILES = 5000;
const CHECK_MS = 10_000;

/** What a hook adds to an agent's turn, as whole processes. */
export async function* measureHooks(): AsyncGenerator<Row> {
  const sources = Array.from({ length: FILES }, (_, n) => [`src/${n % 100}/${n}.js`, `exports.n = ${n};\n`]);
  const cwd = makeRepository({
    ...Object.fromEntries(sources),
    '.gitignore': 'node_modules\n',
    'node_modules/a/index.js': '',
    '.darn/project.yaml': 'check: node --test test\n',
    'test/slow.test.js': `require('node:test')('waits', () => new Promise((done) => setTimeout(done, ${CHECK_MS})));`,
  });
  const home = makeFolder();
  const env = { PATH: process.env.PATH, DARN_HOME: home, BUFF_MEMORY_DIR: home };
  const start = (program: string, ...args: string[]) =>
    execFileSync(program, args, { cwd, env, input: '{}' }).toString();
  const hook = (moment: string) => start(join(home, 'darn-hook'), 'claude', moment);
  start(process.execPath, resolve('dist/cli.js'), 'hooks', 'install', 'claude');
  hook('begin');

  for (const [moment, measure] of [
    ['begin', 'A turn begins'],
    ['stop', 'A turn ends with nothing to judge'],
  ]) {
    const extras = [];
    for (let round = 0; round < 15; round++)
      extras.push(
        (await medianMs(1, () => hook(moment))) - (await medianMs(1, () => start(process.execPath, '-e', ''))),
      );
    const extra = Math.round(median(extras));
    yield {
      measure: `${measure}, in 5,000 files`,
      result: `Node + ${extra} ms`,
      target: 'at most 100 ms more',
      isMet: extra <= 100,
    };
  }

  const turn = (number: number) => {
    hook('begin');
    writeFiles(cwd, { 'src/0/0.js': `exports.turn = ${number};\n` });
    return medianMs(1, () => {
      if (!hook('stop').includes('Verdict: checked')) throw new Error('The turn was not judged.');
    });
  };
  await turn(1);
  const ratio = (await turn(2)) / (await medianMs(1, () => start(process.execPath, '--test', 'test')));
  yield {
    measure: 'A verdict with a known base, beside its 10 s check',
    result: `${ratio.toFixed(2)} ×`,
    target: 'at most 1.2 ×',
    isMet: ratio <= 1.2,
  };
}
