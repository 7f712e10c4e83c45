import { randomBytes } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { SurfaceError } from '../../base/errors';
import { invalid } from '../../base/invalid';
import { jsonOf } from '../../base/json';
import { isOwned } from '../../base/owner';
import { realPath } from '../../base/paths';
import { readRange } from '../../base/read-range';
import { SetUpError } from '../../base/set-up-error';
import { didYouMean, errnoOf, listed } from '../../base/text';
import type { RunEvent } from './events';
import type { Blobs } from '../../workspace/checkout/blobs';
import type { FileChange } from '../../workspace/checkout/changes';
import { textOrNothing } from '../../workspace/files/disk';
import { below } from '../../workspace/files/links';
import { foldersUp, repositoryOf } from '../../workspace/search/ignore-rules';
import { membersOf } from '../schedule/step-groups';
import { blobsIn, JOURNAL_VERSION, journalFile } from './journal';
import { isMeantBy } from './naming';
import { applyEvent, startState } from './reducer';
import { runsFolder } from './runs-folder';
import { type RunState, standing } from './state';

export { runsFolder };

const SLICE_BYTES = 65_536;
const RUN_ID = /^\d{8}-\d{6}-\w+$/;

/** Newest first. */
export function listRunIds(workspace: string): string[] {
  const folder = runsFolder(workspace);
  const ids = existsSync(folder) ? readdirSync(folder).filter((name) => RUN_ID.test(name)) : [];
  return ids.sort().reverse();
}

/** A run, by its workspace and its id. */
export type RunRef = Pick<RunState, 'workspace' | 'runId'>;

/** The runs of a folder and of the packages below it, newest first. */
export function listRuns(folder: string): RunRef[] {
  const start = realPath(folder);
  const packages = textOrNothing(packagesFile(start)).split('\n');
  const workspaces = new Set([start, ...packages.filter((path) => path && below(start, path) && existsSync(path))]);
  const runs = [...workspaces].flatMap((workspace) => listRunIds(workspace).map((runId) => ({ workspace, runId })));
  return runs.sort((a, b) => (a.runId < b.runId ? 1 : -1));
}

/** Lists the folders of a repository, other than its top, that have had runs. */
function packagesFile(workspace: string): string {
  return join(runsFolder(repositoryOf(workspace) ?? workspace), 'packages');
}

/** The folder for a run about to start. Its name sorts after those of the repository's other runs, whatever the clock says. */
export function newRunFolder(workspace: string): string {
  const top = repositoryOf(workspace) ?? workspace;
  if (top !== workspace && listRunIds(workspace).length === 0) {
    mkdirSync(runsFolder(top), { recursive: true, mode: 0o700 });
    appendFileSync(packagesFile(top), `${workspace}\n`);
  }
  const time = Math.max(Date.now(), timeOf(listRuns(top)[0]?.runId ?? '') + 1);
  const stamp = new Date(time).toISOString().replace(/[-:Z]/g, '').replace(/[T.]/g, '-');
  return join(runsFolder(workspace), stamp + randomBytes(2).toString('hex'));
}

/** When a run began, by its id. */
export function timeOf(runId: string): number {
  return Date.parse(runId.replace(/^(\d{4})(\d\d)(\d\d)-(\d\d)(\d\d)(\d\d)-(\d{3}).*/, '$1-$2-$3T$4:$5:$6.$7Z')) || 0;
}

/** The folder of one of the workspace's runs; by default, of its last. */
export function runFolder(workspace: string, runId?: string): string {
  const ids = listRunIds(workspace);
  const [id, ...others] = runId === undefined ? ids.slice(0, 1) : ids.filter((known) => isMeantBy(known, runId));
  if (id && others.length > 0) {
    throw invalid(`"${runId}" could be any of ${listed([id, ...others])}.`, 'Give more of the id.');
  }
  if (id) return join(runsFolder(workspace), id);
  const message = runId === undefined ? 'This workspace has no run yet.' : `This workspace has no run "${runId}".`;
  throw new SetUpError('not_found', message + didYouMean(runId ?? '', ids), {
    about: 'runs',
    hint: 'Old runs that have nothing left to resume or review are removed.',
  });
}

export function readRun(workspace: string, runId?: string): RunState {
  return new RunReader(runFolder(workspace, runId)).read();
}

/** What a live run has changed in the workspace and may yet put back: the work of its running units and open plans. */
export function unfinishedIn(folder: string): { blobs: Blobs; changes: FileChange[] } {
  const state = new RunReader(folder).read();
  const units = [...state.steps.values()].flatMap(({ step, units: all }) => {
    const isInOpenPlan = membersOf(state, step).some(({ status }) => status !== 'done');
    return [...all.values()].filter(({ status }) => status === 'running' || isInOpenPlan);
  });
  return { blobs: blobsIn(folder), changes: standing(units.flatMap(({ changes }) => changes)) };
}

/** The folder whose runs are meant: this one, or else the nearest above it, within its repository, that has the run. */
export function folderWithRuns(folder: string, runId?: string): string {
  const start = realPath(folder);
  const top = repositoryOf(start) ?? '';
  const hasRun = (above: string): boolean =>
    listRuns(above).some((run) => runId === undefined || isMeantBy(run.runId, runId));
  const hasOwnRun = (above: string): boolean => runId !== undefined || listRunIds(above).length > 0;
  const folders = foldersUp(start).filter((above) => above.length >= top.length);
  return folders.find((above) => (above === start || hasOwnRun(above)) && hasRun(above)) ?? start;
}

/** The workspace of the run that is meant in a folder: the one that is named, or else the last. */
export function workspaceAround(folder: string, runId?: string): string {
  const around = folderWithRuns(folder, runId);
  const last = listRuns(around).find((run) => runId === undefined || isMeantBy(run.runId, runId));
  const isMeant = last && (runId !== undefined || below(folder, last.workspace) !== undefined);
  return isMeant ? last.workspace : around;
}

/** Follows a journal, whoever writes it. Each `read` takes in only what is new. */
export class RunReader {
  /** Where the last whole event ends. */
  offset = 0;
  private state?: RunState;
  private hasEnded = false;

  constructor(readonly folder: string) {}

  read(): RunState {
    this.takeIn(Infinity);
    if (!this.state) throw this.unavailable('is missing or was cut short before its first event');
    if (!this.hasEnded) this.state.status = isOwned(this.folder) ? 'running' : 'interrupted';
    return this.state;
  }

  /** As `read`, with a turn for others between slices: a long journal read whole would hold up an editor. */
  async readInSlices(): Promise<RunState> {
    for (let size = SLICE_BYTES; ; await nextTurn()) {
      const before = this.offset;
      if (this.takeIn(size) < size) return this.read();
      size = this.offset === before ? 2 * size : SLICE_BYTES;
    }
  }

  /** Applies the whole events among the next bytes. Returns how many bytes there were. */
  private takeIn(most: number): number {
    const bytes = this.newBytes(most);
    const whole = bytes.subarray(0, bytes.lastIndexOf('\n') + 1);
    for (const line of whole.toString().split('\n')) if (line) this.take(jsonOf(line) as RunEvent | undefined);
    this.offset += whole.length;
    return bytes.length;
  }

  private take(event: RunEvent | undefined): void {
    if (event?.type === 'run-started') {
      if (event.version > JOURNAL_VERSION) throw fromNewerVersion(basename(this.folder));
      this.state = startState(event);
    } else if (event && this.state) {
      applyEvent(this.state, event);
      if (event.type === 'run-ended' || event.type === 'run-resumed') this.hasEnded = event.type === 'run-ended';
    }
  }

  private newBytes(most: number): Buffer {
    const file = journalFile(this.folder);
    try {
      return readRange(file, this.offset, this.offset + Math.max(0, Math.min(most, statSync(file).size - this.offset)));
    } catch (error) {
      throw this.unavailable(`cannot be read (${errnoOf(error)})`);
    }
  }

  private unavailable(why: string): SurfaceError {
    const message = `The journal of run ${basename(this.folder)} ${why}.`;
    return new SurfaceError('session_unavailable', message, { hint: 'Start the pipeline as a new run.' });
  }
}

function fromNewerVersion(runId: string): SurfaceError {
  return new SurfaceError('unsupported_format', `Run ${runId} was recorded by a newer version of Darn.`, {
    hint: 'Update Darn to open it.',
  });
}
