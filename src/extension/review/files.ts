import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  afterOf,
  beforeOf,
  blobsIn,
  hasBytes,
  isLinkVersion,
  isSameVersion,
  netChanges,
  readVersion,
  type RecordedChange,
  replacedIn,
  runFolder,
  type RunState,
  standing,
} from '../../core';
import { editsBetween, hunksOfMix, linesOf } from './hunks';

type RunRef = Pick<RunState, 'workspace' | 'runId'>;

/** One change a file: what stands, or else what was put back. They go by path, so that a revert moves no row. */
export function filesToReview(changes: RecordedChange[]): RecordedChange[] {
  const stands = standingFiles(changes);
  const paths = new Set(standing(changes).map(({ path }) => path));
  const undone = new Set(changes.filter(({ isUndone }) => isUndone).map(({ path }) => path));
  const putBack = netChanges(changes.filter(({ path }) => !paths.has(path))).map((file) => ({
    ...file,
    isUndone: undone.has(file.path),
  }));
  return [...stands, ...putBack].sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** The files that a run has left other than it found them. */
export function standingFiles(changes: RecordedChange[]): RecordedChange[] {
  return netChanges(standing(changes));
}

/** Those of them that are in the user's folder, to be kept or reverted. A branch's are not. */
export function filesInFolder({ job, changes }: RunState): RecordedChange[] {
  return job.branch ? [] : standingFiles(changes);
}

export function canReapply({ status, job, changes }: RunState): boolean {
  return status !== 'running' && !job.branch && replacedIn(changes).length > 0;
}

/** A version of a file from a run's journal. A file that was not there is empty. */
export function versionOf({ workspace, runId }: RunRef, hash: string | null): Buffer {
  if (hash && !hasBytes(hash)) return Buffer.from('Darn kept no copy of this version.\n');
  return hash ? blobsIn(runFolder(workspace, runId)).get(hash) : Buffer.alloc(0);
}

/** Whether the file can be made as it was before the run. */
export function hasOldCopy(run: RunRef, { before }: RecordedChange): boolean {
  try {
    versionOf(run, before);
    return before === null || hasBytes(before);
  } catch {
    return false;
  }
}

/** How a file on disk compares: as the run left it, as it found it, with some of its hunks reverted, or edited since. */
export type Condition = 'after' | 'before' | 'mixed' | 'edited';

export function conditionOf(run: RunRef, file: RecordedChange): Condition {
  try {
    const now = readVersion(run.workspace, file.path);
    if (isSameVersion(now, afterOf(file))) return 'after';
    if (isSameVersion(now, beforeOf(file))) return 'before';
    return now && !isLinkVersion(now) && hasText(file) && isMix(run, file) ? 'mixed' : 'edited';
  } catch {
    // What cannot be read cannot be vouched for.
    return 'edited';
  }
}

/** Whether both versions are ordinary files whose bytes were kept. */
function hasText(file: RecordedChange): boolean {
  return [beforeOf(file), afterOf(file)].every((version) => hasBytes(version?.hash) && !isLinkVersion(version));
}

function isMix(run: RunRef, { path, before, after }: RecordedChange): boolean {
  const now = readFileSync(join(run.workspace, path));
  const lines = (bytes: Buffer): string[] => linesOf(bytes.toString('latin1'));
  const left = lines(versionOf(run, after));
  const edits = editsBetween(lines(versionOf(run, before)), left);
  const remaining = hunksOfMix(edits, left, lines(now));
  return remaining !== undefined && remaining.length < edits.length;
}
