import { join } from 'node:path';
import { pacer } from '../../base/time';
import { entriesOf } from '../files/disk';
import { isReservedName } from '../files/guard';
import { inheritedRules, isIgnored, isNeverSource, readRules } from './ignore-rules';

export interface WalkOptions {
  /** A folder to start in. It is walked even if it is ignored, since it was asked for by name. */
  from?: string;
  /** Whether a folder could hold anything wanted. */
  enters?: (folder: string) => boolean;
  /** Links are listed too. */
  withLinks?: boolean;
  signal?: AbortSignal;
}

const IGNORE_FILES = ['.gitignore', '.ignore'];

/** The sorted paths of the files that are not ignored, secret ones included. No link is followed. */
export async function walk(
  root: string,
  { from = '.', enters, withLinks, signal }: WalkOptions = {},
): Promise<string[]> {
  const files: string[] = [];
  const pause = pacer(signal);
  const pending = [
    { prefix: from === '.' ? '' : `${from}/`, outer: inheritedRules(root, join(root, from), IGNORE_FILES) },
  ];
  for (const { prefix, outer } of pending) {
    const entries = entriesOf(join(root, prefix));
    // Rules that ignore this very folder were overruled to get here.
    const rules = outer.filter((some) => !some.hides(prefix));
    if (entries.some(({ name }) => IGNORE_FILES.includes(name)))
      rules.unshift(readRules(root, join(root, prefix), IGNORE_FILES));
    for (const entry of entries) {
      const path = prefix + entry.name;
      if (isReservedName(entry.name) || isNeverSource(`${root}/${path}`, entry.name, entry.isDirectory())) continue;
      const isListed = entry.isFile() || (withLinks && entry.isSymbolicLink() && !isIgnored(rules, `${path}/`));
      if (isListed && !isIgnored(rules, path)) files.push(path);
      if (entry.isDirectory() && (enters?.(path) ?? true) && !isIgnored(rules, `${path}/`)) {
        pending.push({ prefix: `${path}/`, outer: rules });
      }
      const turn = pause();
      if (turn) await turn;
    }
  }
  return files.sort();
}
