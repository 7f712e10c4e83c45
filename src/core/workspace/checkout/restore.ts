import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { remembered } from '../../base/maps';
import { errnoOf } from '../../base/text';
import { isDiskFull } from '../../base/platform';
import { type Blobs, DamagedCopy, hashOf } from './blobs';
import {
  afterOf,
  beforeOf,
  type FileChange,
  hasBytes,
  isAboutFolder,
  isFolder,
  isSameVersion,
  UNKEPT,
  type Version,
} from './changes';
import { mergeVersions } from './merge';
import { linkAbove, readVersion, removeDraft, type Target, writeVersions } from './versions';

export interface RestoreOptions {
  isUnsaved?: (absolute: string) => boolean;
  /** Take the changes out of a file that has been edited since, where the two do not touch. */
  merges?: boolean;
  /** Only say what would be put back. */
  isPreview?: boolean;
}

/** Why a file was not put back. */
export interface RestoreProblem {
  path: string;
  cause: 'changed' | 'later-run' | 'unsaved' | 'damaged' | 'too-large' | 'refused';
  /** The cause in words that follow "because". */
  reason: string;
}

export interface Restored {
  /** The files that this call put back. */
  restored: string[];
  /** All paths, folders too, that are now free of the changes. */
  settled: string[];
  problems: RestoreProblem[];
}

const REASONS = {
  changed: 'it has been changed since',
  unsaved: 'it has unsaved changes in the editor',
  damaged: "Darn's saved copy of it is missing or damaged",
  'too-large': 'it is too large or was unreadable, so no copy of it was kept',
};

/** Takes back `changes`, given in the order they were made. A file goes back no further than to someone else's version. */
export async function restoreChanges(
  root: string,
  blobs: Blobs,
  changes: readonly FileChange[],
  options: RestoreOptions = {},
): Promise<Restored> {
  const histories = new Map<string, FileChange[]>();
  for (const change of changes.toReversed()) remembered(histories, change.path, () => []).push(change);
  const problems = new Map<string, RestoreProblem>();
  const fail = (path: string, error: unknown): void => void problems.set(path, problemFrom(path, error));
  const targets: Target[] = [];

  for (const [path, history] of histories) {
    try {
      const { current, target, cause } = await wayBack(root, blobs, path, history, options);
      if (cause) problems.set(path, { path, cause, reason: REASONS[cause] });
      if (isSameVersion(current, target)) continue;
      // What is about to go may exist nowhere else, and what is to come must be whole before it does.
      if (hasBytes(target?.hash)) blobs.get(target.hash);
      if (hasBytes(current?.hash) && !options.isPreview) blobs.flush(current.hash);
      targets.push({ path, version: target });
    } catch (error) {
      fail(path, error);
    }
  }
  if (!options.isPreview) writeVersions(root, targets, blobs, fail);

  const isFile = (path: string): boolean => !histories.get(path)?.every(isAboutFolder);
  const stays = (path: string): boolean => histories.get(path)?.at(-1)?.before === null && existsSync(join(root, path));
  const settled = [...histories.keys()].filter((path) => !problems.has(path) && (isFile(path) || !stays(path)));
  return {
    restored: targets.flatMap(({ path }) => (isFile(path) && !problems.has(path) ? [path] : [])).sort(),
    settled,
    problems: [...problems.values()].filter(({ path }) => isFile(path)).sort((a, b) => (a.path < b.path ? -1 : 1)),
  };
}

interface WayBack {
  current?: Version;
  target?: Version;
  cause?: keyof typeof REASONS;
}

async function wayBack(
  root: string,
  blobs: Blobs,
  path: string,
  newestFirst: FileChange[],
  { isUnsaved, merges, isPreview }: RestoreOptions,
): Promise<WayBack> {
  if (!isPreview && !linkAbove(root, path)) removeDraft(join(root, path));
  const current = readVersion(root, path, isPreview ? hashOf : blobs.put);
  const original = beforeOf(newestFirst.at(-1) as FileChange);
  if (isSameVersion(current, original)) return {};
  let target = current;
  let isWhole = true;
  for (const change of newestFirst) {
    const before = beforeOf(change);
    const after = afterOf(change);
    if (target?.hash === after?.hash) {
      // A mode that the change left alone is the user's to set.
      const keepsMode = before && target && !isFolder(target) && before.mode === after?.mode;
      target = before && { hash: before.hash, mode: keepsMode ? target?.mode : before.mode };
    } else if (merges && !isSameVersion(target, before)) {
      const merged = await mergeVersions(after, before, target, blobs);
      if (merged === 'conflict') isWhole = false;
      else target = merged;
    }
  }
  if (isUnsaved?.(join(root, path))) return { cause: 'unsaved' };
  const isLost = current?.hash !== target?.hash && [current, target].some((side) => side?.hash.startsWith(UNKEPT));
  if (isLost) return { cause: 'too-large' };
  const isBack = target?.hash === original?.hash || (merges && isWhole);
  return { current, target, cause: isBack ? undefined : 'changed' };
}

export function problemFrom(path: string, error: unknown): RestoreProblem {
  if (error instanceof DamagedCopy) return { path, cause: 'damaged', reason: REASONS.damaged };
  const code = errnoOf(error);
  if (code === undefined) throw error;
  if (['ELOOP', 'ENOTEMPTY', 'EEXIST', 'ENOTDIR'].includes(code)) {
    return { path, cause: 'changed', reason: 'something else has taken its place or that of its folder' };
  }
  return {
    path,
    cause: 'refused',
    reason: isDiskFull(error) ? 'the disk is full' : `the disk refused the write (${code})`,
  };
}
