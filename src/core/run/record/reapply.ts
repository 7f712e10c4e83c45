import { join } from 'node:path';
import {
  afterOf,
  beforeOf,
  changedPaths,
  changeOf,
  hasBytes,
  netChanges,
  netEntries,
  pathsOf,
} from '../../workspace/checkout/changes';
import { writeChanges } from '../../workspace/checkout/in-place';
import { holds, writeVersions } from '../../workspace/checkout/versions';
import type { RunError } from './events';
import { eventOf } from './log';
import { asOnDisk } from './on-disk';
import { reinstall } from './reinstall';
import { replacedIn } from './replaced';
import { notByFile, type UndoOptions, withTurn } from './undo';

export interface ReapplyResult {
  runId: string;
  reapplied: string[];
  /** Left as they are, because they have changed since or are unsaved. */
  skipped: string[];
  /** The folder that now holds the replaced versions of those. */
  keptIn?: string;
  /** Present if the dependencies could not be installed again. */
  error?: RunError;
}

/** Brings back what an undo of a run replaced. Where nothing was undone, it brings back what the run itself put back. */
export function reapplyRun(options: UndoOptions = {}): Promise<ReapplyResult> {
  return withTurn(options, async (journal, state, named) => {
    const { runId, workspace, job } = state;
    if (job.branch) throw notByFile(runId);

    const { changes } = await asOnDisk(state);
    const replaced = netEntries(replacedIn(changes, named)).map((change) => ({
      ...change,
      after: change.undoneFrom ?? change.after,
    }));
    const fits = replaced.filter(
      (change) => holds(workspace, change.path, beforeOf(change)) && !options.isUnsaved?.(join(workspace, change.path)),
    );
    // A rolled-back change becomes the run's anew, so that undo can take it out again.
    for (const change of fits.filter(({ isUndone }) => !isUndone)) {
      journal.append({ ...eventOf(changeOf(change.path, beforeOf(change), afterOf(change)), []), at: Date.now() });
    }
    writeChanges(workspace, fits, journal.blobs);
    journal.append({ type: 'run-reapplied', paths: pathsOf(fits), at: Date.now() });

    const left = netChanges(replaced).filter((change) => !holds(workspace, change.path, afterOf(change)));
    const kept = left
      .filter(({ after }) => hasBytes(after))
      .map((change) => ({ path: change.path, version: afterOf(change) }));
    const keptIn = join(journal.folder, 'replaced');
    writeVersions(keptIn, kept, journal.blobs);
    const error = await reinstall(state, fits, journal.blobs);
    return {
      runId,
      reapplied: changedPaths(fits),
      skipped: pathsOf(left),
      ...(kept.length > 0 && { keptIn }),
      ...(error && { error }),
    };
  });
}
