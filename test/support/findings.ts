import { join } from 'node:path';
import { makeFolder, readFiles } from './folders';

const LINTER = `
const fs = require('fs');
fs.appendFileSync(__dirname + '/runs', '.');
for (const path of fs.readdirSync('src').map((name) => 'src/' + name))
  fs.readFileSync(path, 'utf8').split('\\n').forEach((line, n) => {
    if (!line.includes('var ')) return;
    console.log(path + ':' + (n + 1) + ':1: error: Unexpected var [no-var]');
    process.exitCode = 1;
  });
setTimeout(() => {}, Number(process.argv[2] ?? 0));
`;

/** A linter, outside the project, that objects to each `var` in `src`. */
export function linter(takesMs = 0) {
  const folder = makeFolder({ 'lint.js': LINTER, runs: '' });
  return { command: `node "${join(folder, 'lint.js')}" ${takesMs}`, runs: () => readFiles(folder).runs.length };
}

export const DIRTY = 'var a = 1;\n';
export const CLEAN = 'let a = 1;\n';

export const dirtyFiles = (count: number) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`src/f${n}.js`, DIRTY]));

/** A model that replaces the files which `changesFor` gives for a unit's file, or for none in an attempt at the whole. */
export const mender =
  (changesFor: (file: string | undefined, raw: string) => Record<string, string>) =>
  ({ raw }: { raw: string }) => {
    const changes = Object.entries(changesFor(/failures in ([\w/.]+)\. /.exec(raw)?.[1], raw));
    if (JSON.parse(raw).messages.at(-1).role === 'tool' || changes.length === 0) return 'Done.';
    return {
      tools: changes.flatMap(([path, content]) => [
        ['read_file', { path }],
        ['write_file', { path, content }],
      ]),
    };
  };
