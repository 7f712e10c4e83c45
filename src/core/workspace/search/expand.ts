import { existsSync, lstatSync, realpathSync, statSync } from 'node:fs';
import { join, posix, resolve } from 'node:path';
import picomatch from 'picomatch';
import { SurfaceError } from '../../base/errors';
import { invalid } from '../../base/invalid';
import { readRange } from '../../base/read-range';
import { plural } from '../../base/text';
import { isBinary, TELLING_BYTES } from '../files/disk';
import { globMatcher, readingsOf, withSlashes } from './globs';
import { isSecretPath } from '../../base/secret-files';
import { resolveInside } from '../files/guard';
import { Refusal } from '../files/refusal';
import { pacer } from '../../base/time';
import { walk } from './walk';

export const MAX_UNIT_BYTES = 2 ** 20;
const MAX_FILES = 100_000;

export interface Expansion {
  files: string[];
  passedOver: { path: string; reason: string }[];
}

/** The files of a `forEach`, sorted. An entry is a file, a folder or a glob; one that starts with `!` takes away. */
export async function expandFiles(root: string, globsOrPaths: readonly string[]): Promise<Expansion> {
  const realRoot = realpathSync.native(root);
  const isNegation = (entry: string): boolean => entry.startsWith('!') && !existsSync(resolve(realRoot, entry));
  const wanted = globsOrPaths.filter((entry) => !isNegation(entry));
  const isUnwanted = globMatcher(globsOrPaths.filter(isNegation).map((entry) => entry.slice(1)));

  const matched = new Set<string>();

  for (const entry of wanted) {
    for (const path of await filesOf(realRoot, entry)) if (!isUnwanted(path)) matched.add(path);
  }
  if (matched.size === 0) {
    throw new SurfaceError('not_found', `No file matches ${globsOrPaths.slice(0, 5).join(', ')}.`, {
      hint: 'Globs start at the workspace, and leave out what .gitignore does.',
    });
  }
  if (matched.size > MAX_FILES) {
    const message = `forEach matches ${plural(matched.size, 'file')}; the limit is ${plural(MAX_FILES, 'file')}.`;
    throw invalid(message, 'Narrow the glob, or split the work into runs.');
  }

  const expansion: Expansion = { files: [], passedOver: [] };
  const pause = pacer();
  for (const path of [...matched].sort()) {
    const reason = isSecretPath(path) ? 'a secret file' : whyUnfit(join(realRoot, path));
    if (reason) expansion.passedOver.push({ path, reason });
    else expansion.files.push(path);
    await pause();
  }
  if (expansion.files.length > 0) return expansion;
  const named = expansion.passedOver.slice(0, 5).map(({ path, reason }) => `${path} (${reason})`);
  const message = `forEach matches ${plural(matched.size, 'file')}, and can use none: ${named.join(', ')}.`;
  throw new SurfaceError('unsupported_format', message, { hint: 'It takes UTF-8 text files of up to 1 MiB.' });
}

async function filesOf(root: string, entry: string): Promise<string[]> {
  if (!entry.trim()) return [];
  const typed = existsSync(resolve(root, entry)) ? entry : withSlashes(entry);
  for (const reading of existsSync(resolve(root, typed)) ? [typed] : readingsOf(typed)) {
    const files = await filesMatching(root, entry, reading);
    if (files.length > 0) return files;
  }
  return [];
}

async function filesMatching(root: string, entry: string, typed: string): Promise<string[]> {
  const { base, glob } = existsSync(resolve(root, typed)) ? { base: typed, glob: '' } : splitGlob(typed);
  let folder: string;
  try {
    folder = resolveInside(root, base).relative;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (error.kind === 'secret') return glob || !existsSync(resolve(root, base)) ? [] : [posix.normalize(base)];
    throw new SurfaceError('path_not_allowed', `forEach cannot use ${entry}.`, {
      hint: 'Name files inside the workspace, and outside .git and .darn.',
    });
  }
  if (!existsSync(join(root, folder))) return [];

  if (!glob)
    return statSync(join(root, folder)).isDirectory() ? walk(root, { from: folder, withLinks: true }) : [folder];

  const prefix = folder === '.' ? '' : `${folder}/`;
  const matches = picomatch(glob.normalize());
  const enters = (path: string): boolean => path.startsWith(prefix) || prefix.startsWith(`${path}/`);
  const files = await walk(root, { enters, withLinks: true });
  return files.filter((path) => path.startsWith(prefix) && matches(path.slice(prefix.length).normalize()));
}

/** The folders that a glob names outright, and the rest of it. */
function splitGlob(text: string): { base: string; glob: string } {
  const parts = text.split('/');
  const first = parts.findIndex((part) => /(?<!\\)[*?[({]/.test(part));
  const named = first < 0 ? parts : parts.slice(0, first);
  return { base: named.join('/').replace(/\\(.)/g, '$1'), glob: parts.slice(named.length).join('/') };
}

export function whyUnfit(absolute: string): string | undefined {
  try {
    const stats = lstatSync(absolute);
    if (stats.isSymbolicLink()) return 'a link';
    if (!stats.isFile()) return 'not an ordinary file';
    if (stats.size > MAX_UNIT_BYTES) return 'larger than 1 MiB';
    return isBinary(readRange(absolute, 0, Math.min(stats.size, TELLING_BYTES))) ? 'binary or UTF-16' : undefined;
  } catch {
    return 'unreadable';
  }
}
