import {
  blobsIn,
  hasBytes,
  kindOfChange,
  netChanges,
  type RecordedChange,
  runFolder,
  type RunState,
  standing,
} from '../../core';
import type { RunRef } from '../running/history';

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

/** A version of a file from a run's journal. A file that was not there is empty. */
export function versionOf({ workspace, runId }: RunRef, hash: string | null): Buffer {
  if (hash && !hasBytes(hash)) return Buffer.from('Darn kept no copy of this version.\n');
  return hash ? blobsIn(runFolder(workspace, runId)).get(hash) : Buffer.alloc(0);
}

/** What a file's row says of it, as in `changed`, `kept in part` or `put back, then edited`. */
export function describeState(file: RecordedChange, isKept: boolean): string {
  const { condition, reverted } = file;
  if (condition === 'edited-back') return 'put back, then edited';
  if (reverted) return 'put back';
  if (condition === 'mixed') return isKept ? 'kept in part' : 'partly put back';
  const state = isKept ? 'kept' : kindOfChange(file);
  return condition === 'edited' ? `${state}, then edited` : state;
}
