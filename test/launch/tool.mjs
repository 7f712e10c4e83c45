// Installs, builds, and runs test/<name>/main.ts with the remaining arguments.
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { build, install, launch, root, run } from './project.mjs';

await launch(() => {
  const [name = '', ...args] = process.argv.slice(2);
  const main = join(root, 'test', name, 'main.ts');
  if (!existsSync(main)) throw new Error(`There is no ${main}. Name a tool, such as bench or eval.`);
  install();
  build();
  return run(process.execPath, [createRequire(import.meta.url).resolve('tsx/cli'), main, ...args]);
});
