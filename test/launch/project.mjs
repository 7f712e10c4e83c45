// What the launchers share. They start on a fresh clone, so at load they import only Node's own modules.
import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const vsix = join(root, 'darn.vsix');
export const example = join(root, 'media', 'example');

/** Installs the dependencies if they are missing or older than the lock file. A linked folder is someone else's. */
export function install() {
  const modules = join(root, 'node_modules');
  if (lstatSync(modules, { throwIfNoEntry: false })?.isSymbolicLink()) return;
  const changed = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (changed(join(modules, '.package-lock.json')) >= changed(join(root, 'package-lock.json'))) return;
  // npm's own talk goes to standard error, which keeps the output of `--json` clean.
  must(npm('ci --no-audit --no-fund', { stdio: ['ignore', 2, 2] }), 'The dependencies could not be installed.');
}

/** The bundles alone. Running them needs no type declarations, which take far longer. */
export function build() {
  must(run(process.execPath, ['esbuild.js']), 'Darn could not be built.');
}

/** Gives the exit status. `words` pass through a shell, since on Windows npm is a batch file. */
export function npm(words, options = {}) {
  return run(`npm ${words}`, [], { shell: true, ...options });
}

export function run(command, args, options = {}) {
  const { status, error } = spawnSync(command, args, { cwd: root, stdio: 'inherit', ...options });
  if (error) console.error(error.message);
  return status ?? 1;
}

export function must(status, message) {
  if (status !== 0) throw new Error(message);
}

/** Runs a launcher. A failure is told in its own words, with no stack. */
export async function launch(main) {
  try {
    process.exitCode = await main();
  } catch (error) {
    console.error(`\n${error.message}`);
    process.exitCode = 1;
  }
}

/** The places where PATH says that a program may be. */
export function onPath(name) {
  return (process.env.PATH ?? '').split(delimiter).flatMap((folder) => (folder ? [join(folder, name)] : []));
}

export const firstFound = (paths) => paths.find((path) => path && existsSync(path));

/** Downloads are kept outside the clone, so that every clone shares them. */
export function cachePath(...parts) {
  const usual = { win32: process.env.LOCALAPPDATA, darwin: join(homedir(), 'Library', 'Caches') }[process.platform];
  return join(process.env.XDG_CACHE_HOME || usual || join(homedir(), '.cache'), 'darn-dev', ...parts);
}
