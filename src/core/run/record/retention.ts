import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isSurfaceError } from '../../base/errors';
import { isOwned } from '../../base/owner';
import { afterOf, netChanges } from '../../workspace/checkout/changes';
import { uncommittedIn } from '../../workspace/checkout/git';
import { sizeOf } from '../../workspace/checkout/copy/listing';
import { holds } from '../../workspace/checkout/versions';
import { statOf } from '../../workspace/files/disk';
import { listRunIds, RunReader, runsFolder, timeOf } from './history';
import { isResumable, progressOf, type RunState, standing } from './state';

const HOUR_MS = 3_600_000;
/** The last `runs` stay whatever their age. */
const KEPT = { runs: 50, ms: 30 * 24 * HOUR_MS, bytes: 2 ** 30 };

/** Removes a workspace's runs that are too old or take too much room, unless the user may still need them. */
export async function pruneRuns(workspace: string): Promise<void> {
  const runs = runsFolder(workspace);
  const marker = join(runs, 'pruned');
  if (Math.abs(Date.now() - (statOf(marker)?.mtimeMs ?? 0)) < HOUR_MS) return;
  writeFileSync(marker, '');
  let uncommitted: Promise<Set<string> | undefined> | undefined;
  const findUncommitted = (): NonNullable<typeof uncommitted> => (uncommitted ??= uncommittedIn(workspace));
  let bytes = 0;
  for (const [index, id] of listRunIds(workspace).entries()) {
    const folder = join(runs, id);
    bytes += await sizeOf(folder);
    const isOld = index >= KEPT.runs && Date.now() - timeOf(id) > KEPT.ms;
    if (index < 2 || !(isOld || bytes > KEPT.bytes) || isOwned(folder)) continue;
    const state = await new RunReader(folder).readInSlices().catch(unlessUnreadable);
    if (state && (hasWorkLeft(state) || waitsForReview(state, await findUncommitted()))) continue;
    rmSync(folder, { recursive: true, force: true });
  }
}

function unlessUnreadable(error: unknown): undefined {
  if (!isSurfaceError(error)) throw error;
  return undefined;
}

/** To resume a run that failed with nothing done is to start a new one. */
function hasWorkLeft(state: RunState): boolean {
  return isResumable(state) && (state.status !== 'failed' || progressOf(state).done > 0);
}

/** Some file is as the run left it, and has not been committed. Without git, none has. */
function waitsForReview({ workspace, changes }: RunState, uncommitted: Set<string> | undefined): boolean {
  return netChanges(standing(changes)).some(
    (change) => (uncommitted?.has(change.path) ?? true) && holds(workspace, change.path, afterOf(change)),
  );
}
