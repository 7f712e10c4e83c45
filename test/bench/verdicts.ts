import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { CLEAN, dirtyFiles, linter, mender } from '../support/findings';
import { makeFolder } from '../support/folders';
import { makeRepository } from '../support/git';
import { migrate, migrating, oldFiles } from '../support/migration';
import { startScriptedServer } from '../support/scripted-server';
import { homeFor, timeProcess, timeStep } from './command';
import type { Row } from './row';

/** How often a sweep runs a project's suite. The suite counts its own runs. */
export async function* measureVerdicts(): AsyncGenerator<Row> {
  const { provider } = await startScriptedServer(migrating());
  const runsIn = async (measure: string, most: number, sweep: (cwd: string, home: string) => Promise<unknown>) => {
    const counter = join(makeFolder(), 'runs');
    const test = `require('node:test')('counts', () => require('fs').appendFileSync(${JSON.stringify(counter)}, '.'));`;
    const project = { 'package.json': '{ "scripts": { "test": "node --test" } }', 'test/count.test.js': test };
    await sweep(makeRepository({ ...oldFiles(100), ...project }), homeFor(provider.baseUrl));
    const runs = readFileSync(counter).length;
    return { measure, result: `${runs} runs`, target: `at most ${most}`, isMet: runs <= most };
  };

  for (const concurrency of [1, 4]) {
    const step = { ...migrate, check: 'node --test', concurrency };
    yield runsIn(`100 units with the suite as their own check, ${concurrency} at once`, 105, (cwd, home) =>
      timeStep(cwd, home, step),
    );
  }
  const prompts = await startScriptedServer((request) =>
    migrating()({ ...request, raw: request.raw.replace('Change src', 'Migrate src') }),
  );
  yield runsIn("`darn each` over 100 files, with the project's suite", 20, (cwd) => {
    const home = homeFor(prompts.provider.baseUrl);
    return timeProcess(cwd, [resolve('dist/cli.js'), 'each', 'Update it.', 'src'], {
      DARN_HOME: home,
      BUFF_MEMORY_DIR: home,
    });
  });
}

/** How often a burn-down runs its check, if every file is mended at once and if every tenth needs a repair. */
export async function* measureFindings(): AsyncGenerator<Row> {
  for (const isHard of [() => false, (file: string) => file.endsWith('5.js')]) {
    const lint = linter(2000);
    const files = dirtyFiles(200);
    const hard = Object.keys(files).filter(isHard);
    for (const file of hard) files[file] += 'var b;\n';
    const answer = (file: string, raw: string) =>
      isHard(file) && !raw.includes('still reports') ? `${CLEAN}var b;\n` : `${CLEAN}let b;\n`;
    const { provider } = await startScriptedServer(mender((file, raw) => (file ? { [file]: answer(file, raw) } : {})));
    const home = homeFor(provider.baseUrl);
    const args = [resolve('dist/cli.js'), 'fix', '--check', lint.command, '--concurrency', '8'];
    const { seconds } = await timeProcess(makeRepository(files), args, { DARN_HOME: home, BUFF_MEMORY_DIR: home });
    const measure = `\`darn fix\` on 200 files, 8 at once, a check of 2 s, ${hard.length} repairs`;
    yield {
      measure,
      result: `${lint.runs()} runs, ${seconds.toFixed(0)} s`,
      target: 'at most 80 runs',
      isMet: lint.runs() <= 80,
    };
  }
}
