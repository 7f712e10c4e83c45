import { rmdirSync } from 'node:fs';
import { posix } from 'node:path';
import { errnoOf } from '../text';
import { hashOf, type Blobs } from './blobs';
import type { FileChange } from './changes';
import { loadFile, removeDraft, storeFile } from './disk';
import { resolveInside } from './guard';

type IsUnsaved = (absolute: string) => boolean;

/**
 * Takes back `changes`, given in the order they were made. A file that someone else changed is named in `skipped`,
 * and is taken back no further than to their version. A file that is already as it was is in neither list.
 */
export function restoreChanges(
  root: string,
  blobs: Blobs,
  changes: readonly FileChange[],
  isUnsaved?: IsUnsaved,
): { restored: string[]; skipped: string[] } {
  const histories = new Map<string, FileChange[]>();
  for (const change of changes.toReversed()) {
    const history = histories.get(change.path) ?? [];
    history.push(change);
    histories.set(change.path, history);
  }
  const result = { restored: [] as string[], skipped: [] as string[] };
  for (const [path, history] of histories) {
    const outcome = restoreFile(root, blobs, path, history, isUnsaved);
    if (outcome) result[outcome].push(path);
    // Now rather than at the end, since an older change may need the folder's name for a file.
    for (const change of history) removeMadeFolders(root, change);
  }
  for (const change of changes.toReversed()) removeMadeFolders(root, change);
  return { restored: result.restored.sort(), skipped: result.skipped.sort() };
}

function restoreFile(
  root: string,
  blobs: Blobs,
  path: string,
  newestFirst: FileChange[],
  isUnsaved?: IsUnsaved,
): 'restored' | 'skipped' | undefined {
  try {
    const place = resolveInside(root, path);
    if (place.relative.toLowerCase() !== path.toLowerCase()) return 'skipped';
    const file = loadFile(place);
    removeDraft(place.absolute);
    const current = file ? hashOf(file.bytes) : null;
    const original = newestFirst.at(-1)?.before;
    if (current === original) return undefined;

    let [target, mode] = [current, file?.mode];
    for (const change of newestFirst) {
      if (change.after === target) [target, mode] = [change.before, change.mode ?? mode];
    }
    if (target === current || isUnsaved?.(place.absolute)) return 'skipped';
    storeFile(place, target === null ? null : blobs.get(target), mode);
    return target === original ? 'restored' : 'skipped';
  } catch (error) {
    if (errnoOf(error) === 'ENOSPC') throw error;
    return 'skipped';
  }
}

/** Removes the folders that were made for a file, as far as they are empty. */
export function removeMadeFolders(root: string, { path, madeFolder }: FileChange): void {
  if (!madeFolder) return;
  for (let folder = posix.dirname(path); `${folder}/`.startsWith(`${madeFolder}/`); folder = posix.dirname(folder)) {
    try {
      const place = resolveInside(root, folder);
      if (place.relative !== folder || folder === '.') return;
      rmdirSync(place.absolute);
    } catch (error) {
      if (errnoOf(error) !== 'ENOENT') return;
    }
  }
}
