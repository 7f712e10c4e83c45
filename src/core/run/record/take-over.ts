import { findLostChanges, removeWatchRecord } from '../../workspace/checkout/watch-record';
import type { EventBody } from './events';
import { listRunIds, runFolder, RunReader } from './history';
import { Journal } from './journal';
import { eventOf } from './log';
import { applyEvent } from './reducer';
import type { RunState } from './state';

/** Takes a recorded run over for as long as `use` lasts. If it was killed, what its commands had done is journalled first. */
export async function withRun<T>(
  workspace: string,
  runId: string | undefined,
  use: (journal: Journal, state: RunState) => Promise<T> | T,
): Promise<T> {
  const reader = runId === undefined ? await lastThatWorked(workspace) : new RunReader(runFolder(workspace, runId));
  const journal = new Journal(reader.folder);
  try {
    const state = await reader.readInSlices();
    journal.cutTo(reader.offset);
    const lost = await findLostChanges(workspace, journal.folder, journal.blobs);
    const bodies: EventBody[] = lost ? lost.changes.map((change) => eventOf(change, [lost.author])) : [];
    if (lost?.vanished.length) bodies.push({ type: 'ignored-vanished', ...lost.author, files: lost.vanished });
    for (const body of bodies) {
      const event = { ...body, at: state.updatedAt };
      journal.append(event);
      applyEvent(state, event);
    }
    removeWatchRecord(journal.folder);
    return await use(journal, state);
  } finally {
    journal.close();
  }
}

/** A run that only verified has nothing to undo or resume, and must not hide the one before it. */
async function lastThatWorked(workspace: string): Promise<RunReader> {
  for (const id of listRunIds(workspace)) {
    const reader = new RunReader(runFolder(workspace, id));
    const { job, changes } = await reader.readInSlices();
    if (!job.verifies || changes.length > 0) return reader;
  }
  return new RunReader(runFolder(workspace));
}
