import { dirname, join } from 'node:path';
import type { Reach } from '../protect/reach';
import type { Blobs } from './blobs';
import { type Author, type FileChange, pathsOf, reversed } from './changes';
import { Copy } from './copy/copy';
import { obstacleToCommands } from './copy/obstacle';
import { CopyPool } from './copy/pool';
import { isTooLarge, TOO_LARGE } from './copy/replica';
import { InPlace, Unwatched, type Workspace } from './in-place';
import { type Landed, type LandingRequest, Landings } from './landing';
import { restoreChanges } from './restore';
import { type TurnKind, Turns } from './turns';
import { type WatchOptions, WorkspaceWatch } from './watch';

/** A new unit's copy may miss what the user saved in the time of this many scans. Landing merges with it all the same. */
const PATIENCE = 10;

export interface CheckoutsOptions extends WatchOptions, Pick<Workspace, 'isUnsaved' | 'env'> {
  signal: AbortSignal;
  /** What the run in another folder has changed in place and not finished. */
  unfinishedIn: (runFolder: string) => { blobs: Blobs; changes: FileChange[] };
}

/** One run's way to the workspace: checkouts in place, copies, and the landing of those. */
export class Checkouts {
  readonly turns: Turns;
  readonly watch: WorkspaceWatch;
  private readonly original: Workspace;
  private readonly pool: CopyPool;
  private readonly landings: Landings;

  constructor(private readonly options: CheckoutsOptions) {
    this.turns = turnsFor(options.runFolder);
    this.watch = new WorkspaceWatch(options);
    this.original = { ...options, turns: this.turns, watch: this.watch };
    this.pool = new CopyPool(this.original);
    this.landings = new Landings(this.original, this.pool, options.signal);
  }

  inPlace(author: Author, kind: TurnKind): InPlace {
    return new InPlace(this.original, author, kind);
  }

  unwatched(author: Author): Unwatched {
    return new Unwatched(this.original, author, 'shared');
  }

  /** The workspace as it is, but for what another run has half done in it. */
  async copy(author: Author): Promise<Copy> {
    const copy = new Copy(this.original, this.pool, author);
    await copy.reset([], PATIENCE).catch(async (error: unknown) => {
      // Half a copy is of no use, and may be what has filled the disk.
      await copy.tree.empty();
      throw error;
    });
    const other = this.turns.holder();
    if (!other) return copy;
    const { blobs, changes } = this.options.unfinishedIn(other);
    await restoreChanges(copy.root, blobs, changes);
    copy.tree.wasWritten(pathsOf(changes));
    copy.leftOut = reversed(changes);
    return copy;
  }

  /** Why work that runs commands of this reach, if any, cannot be done in a copy. The words follow "because". */
  async obstacle(reach: Reach | undefined): Promise<string | undefined> {
    const snapshot = await this.watch.refresh(Infinity);
    const { root, entries } = snapshot;
    return (
      (reach && obstacleToCommands(root, [...entries.keys()], reach)) ??
      (isTooLarge(await this.pool.surroundings.list()) ? TOO_LARGE : undefined)
    );
  }

  land(request: LandingRequest): Promise<Landed> {
    return this.landings.land(request);
  }

  async close(): Promise<void> {
    this.turns.close();
    this.watch.close();
    await this.pool.close();
  }
}

/** A run that another's command started takes turns only with its own kind: its parent holds the workspace for it. */
export function turnsFor(runFolder: string): Turns {
  return new Turns(
    join(dirname(runFolder), `turns${process.env.DARN_RUN ? `-${process.env.DARN_RUN}` : ''}`),
    runFolder,
  );
}
