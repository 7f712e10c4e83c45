import { join } from 'node:path';
import {
  asOnDisk,
  asSurfaceError,
  branchFates,
  listRuns,
  RunReader,
  runsFolder,
  type RunState,
  type SurfaceError,
} from '../../core';
import { workspaces } from '../folders';
import type { Redraw } from '../views/redraw';

export type RunRef = Pick<RunState, 'workspace' | 'runId'>;

/** A run as its files now have it and, for a backlog, with what git says has become of its branches. */
export interface KnownRun extends RunState {
  fates?: Map<string, 'merged' | 'deleted'>;
}

/** The palette and the review go by this many runs, and the Runs view shows as many at first. */
export const RECENT_RUNS = 10;

interface Followed {
  reader: RunReader;
  known?: KnownRun | SurfaceError;
  readAt: number;
  reading?: Promise<KnownRun | SurfaceError>;
}

const FRESH_MS = 900;
/** A run with very many files is looked at less often: after this many times as long as the last look took. */
const IDLE_TIMES = 20;
const LONGEST_IDLE_MS = 10_000;
/** Each look at a backlog's branches starts git. */
const GIT_IDLE_MS = 3000;

/** The open folders' runs, whichever window or command line made them. A journal is read only once it is asked for, and an ended run is given as its files now have it. */
export class History {
  /** The runs that this window carries out, by id. Their own state is newer than any journal. */
  readonly live: Map<string, RunState> = new Map();
  private readonly followed = new Map<string, Followed>();

  constructor(private readonly redraw: Redraw) {}

  /** Newest first. */
  list(): RunRef[] {
    const refs = new Map(workspaces().flatMap((workspace) => listRuns(workspace).map((ref) => [ref.runId, ref])));
    for (const id of this.followed.keys()) if (!refs.has(id)) this.followed.delete(id);
    return [...refs.values()].sort((a, b) => b.runId.localeCompare(a.runId));
  }

  /** What is known of a run now. Its journal is read in the background, and the views are told of any news. */
  peek(ref: RunRef): KnownRun | SurfaceError | undefined {
    const live = this.live.get(ref.runId);
    if (live) return live;
    const followed = this.follow(ref);
    if (Date.now() - followed.readAt > FRESH_MS) void this.catchUp(followed);
    return followed.known;
  }

  /** The last few runs, as far as they have been read. */
  recent(): KnownRun[] {
    const known = this.list()
      .slice(0, RECENT_RUNS)
      .map((ref) => this.peek(ref));
    return known.filter((run): run is KnownRun => !!run && !(run instanceof Error));
  }

  /** Of the recent runs that `fit`, each folder's newest. */
  lastInEach(fits: (run: RunState) => boolean = () => true): KnownRun[] {
    return this.recent()
      .filter(fits)
      .filter((run, index, all) => index === all.findIndex(({ workspace }) => workspace === run.workspace));
  }

  async read(ref: RunRef): Promise<KnownRun> {
    const known = this.live.get(ref.runId) ?? (await this.catchUp(this.follow(ref)));
    if (known instanceof Error) throw known;
    return known;
  }

  /** Those that can be read. */
  async readAll(refs: RunRef[] = this.list()): Promise<KnownRun[]> {
    return (await Promise.all(refs.map((ref) => this.read(ref).catch(() => [])))).flat();
  }

  /** Keeps a run that has just ended here in sight until its journal has been read. */
  remember(run: RunState): void {
    this.live.delete(run.runId);
    this.follow(run).known = run;
  }

  private follow({ workspace, runId }: RunRef): Followed {
    const followed = this.followed.get(runId) ?? {
      reader: new RunReader(join(runsFolder(workspace), runId)),
      readAt: 0,
    };
    this.followed.set(runId, followed);
    return followed;
  }

  /** One read follows another, so that each sees all that was written before it was asked for. */
  private catchUp(followed: Followed): Promise<KnownRun | SurfaceError> {
    followed.readAt = Infinity;
    return (followed.reading = Promise.resolve(followed.reading).then(async () => {
      const { offset } = followed.reader;
      const recorded = await followed.reader.readInSlices().catch(asSurfaceError);
      const began = Date.now();
      const fates =
        recorded instanceof Error || !recorded.job.branch?.isPerUnit ? undefined : await branchFates(recorded);
      followed.known = recorded instanceof Error ? recorded : { ...(await asOnDisk(recorded)), fates };
      const idleMs = fates ? GIT_IDLE_MS : IDLE_TIMES * (Date.now() - began);
      followed.readAt = Date.now() + Math.min(idleMs, LONGEST_IDLE_MS);
      if (followed.reader.offset !== offset) this.redraw.soon();
      return followed.known;
    }));
  }
}
