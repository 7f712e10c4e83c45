import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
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
