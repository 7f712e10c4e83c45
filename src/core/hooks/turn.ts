import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isSurfaceError } from '../base/errors';
import type { Failure, RepairStrategy } from '../base/failure';
import { claim } from '../base/owner';
import { sleep } from '../base/time';
import { runsFolder } from '../run/record/runs-folder';
import { Blobs, hashOf } from '../workspace/checkout/blobs';
import type { FileChange } from '../workspace/checkout/changes';
import { keepBytes, pruneBaselines, removeWatchRecord, reopenWatch } from '../workspace/checkout/watch-record';
import { entriesOf, jsonOrNothing, statOf } from '../workspace/files/disk';
import type { AgentName } from './agents';

/** A session that has been silent for this long loses its base. */
const KEPT_MS = 2 * 24 * 3_600_000;
const LOCK_POLL_MS = 50;
const PREFIX = 'hook-';

/** What is known of an agent's present turn. */
export interface TurnNotes {
  /** The one hook that serves the session, where its agent runs several. */
  agent: AgentName;
  /** What the user asked for. */
  prompt: string;
  /** Each time that the work was sent back. */
  sentBack: { failure: Failure; strategy: RepairStrategy; isWeakened: boolean }[];
  /** The last stop that was answered. */
  last?: { at: number; runId: string; changes: FileChange[]; wasSentBack: boolean };
}

/** One session's present turn, on disk: the files as they were when it began, and its notes. */
export class Turn {
  readonly folder: string;
  readonly blobs: Blobs;

  constructor(
    readonly workspace: string,
    session: string,
  ) {
    this.folder = join(runsFolder(workspace), PREFIX + hashOf(session).slice(0, 16));
    this.blobs = new Blobs(join(this.folder, 'blobs'));
  }

  /** Waits until no other hook has the turn. Gives the way to let go. */
  async lock(signal: AbortSignal): Promise<() => void> {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    for (; ; await sleep(LOCK_POLL_MS, signal)) {
      try {
        return claim(this.folder);
      } catch (error) {
        if (!isSurfaceError(error)) throw error;
      }
    }
  }

  read(): TurnNotes | undefined {
    return jsonOrNothing<TurnNotes>(join(this.folder, 'notes.json'));
  }

  write(notes: TurnNotes): void {
    writeFileSync(join(this.folder, 'notes.json'), JSON.stringify(notes), { mode: 0o600 });
  }

  /** Takes the files as they are for the base. A watch that is never closed leaves just that on the disk. */
  async begin(notes: TurnNotes): Promise<void> {
    const { workspace: root, folder: runFolder, blobs } = this;
    for (const name of ['notes.json', 'blobs']) rmSync(join(runFolder, name), { recursive: true, force: true });
    removeWatchRecord(runFolder);
    const { WorkspaceWatch } = await import('../workspace/checkout/watch');
    const unheard = (): void => {};
    const listeners = { record: unheard, recordStaged: unheard, recordVanished: unheard, notice: unheard };
    await new WorkspaceWatch({ root, origin: root, runFolder, blobs, ...listeners }).refresh();
    this.write(notes);
    this.pruneOthers();
  }

  /** All that has changed since it began, with the bytes of both sides put in `blobs`. */
  async changes(blobs: Blobs = this.blobs): Promise<FileChange[]> {
    const { snapshot, record } = (await reopenWatch(this.workspace, this.folder)) ?? {};
    if (!snapshot || !record) throw new Error('The files from the start of the turn are gone.');
    try {
      const changes = await snapshot.scan(true);
      keepBytes(changes, record, blobs);
      return changes.sort((a, b) => (a.path < b.path ? -1 : 1));
    } finally {
      record.baseline.close();
    }
  }

  private pruneOthers(): void {
    const runs = dirname(this.folder);
    for (const { name } of entriesOf(runs).filter((entry) => entry.name.startsWith(PREFIX))) {
      const usedAt = statOf(join(runs, name))?.mtimeMs ?? 0;
      if (Date.now() - usedAt > KEPT_MS) rmSync(join(runs, name), { recursive: true, force: true });
    }
    pruneBaselines(this.folder);
  }
}

/** How each message that sends work back begins. Some agents hand it to the hook again, as a new prompt. */
export const SENT_BACK = 'Darn checked this work, and sends it back';
