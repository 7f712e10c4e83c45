import { isAbsolute, relative, resolve, sep } from 'node:path';
import { SurfaceError } from '../../base/errors';
import { invalid } from '../../base/invalid';
import { didYouMean, plural } from '../../base/text';
import { TimedOut, withDeadline } from '../../base/time';
import {
  afterOf,
  changeOf,
  type FileChange,
  isAboutFolder,
  netChanges,
  pathsOf,
} from '../../workspace/checkout/changes';
import { turnsFor } from '../../workspace/checkout/checkouts';
import { type Restored, restoreChanges, type RestoreProblem } from '../../workspace/checkout/restore';
import { restoreStaged } from '../../workspace/checkout/staged';
import { restoreVanished } from '../../workspace/checkout/vanished';
import { readVersion } from '../../workspace/checkout/versions';
import { type HostOptions, realWorkspace } from '../request/host';
import type { RunError } from './events';
import { runFolder } from './history';
import { blobsIn, type Journal } from './journal';
import { asOnDisk, authorsBeside, conditionOf } from './on-disk';
import { reinstall } from './reinstall';
import { type RecordedChange, type RunState, standing } from './state';
import { withRun } from './take-over';
import { type BranchUndone, undoBranch } from './undo-branch';

const LONGEST_WAIT_MS = 10_000;
const MOST_NAMED = 20;

export interface UndoOptions extends Pick<HostOptions, 'workspace' | 'isUnsaved'> {
  /** The default is the workspace's last run. */
  runId?: string;
  /** Only these files. The default is all that the run changed. */
  paths?: string[];
}

export interface UndoResult {
  runId: string;
  restored: string[];
  /** Left as they are. The run can be undone again once the cause has gone. */
  skipped: string[];
  /** Why each of those was left. */
  problems: RestoreProblem[];
  /** For a run on a branch. `restored` are then the files whose changes were taken off it. */
  branch?: BranchUndone;
  /** Present if a file was left for any cause but the user's own later edit. */
  error?: RunError;
}

/** Puts back what a run changed in the workspace. It needs no configuration. */
export function undoRun(options: UndoOptions = {}): Promise<UndoResult> {
  return withTurn(options, async (journal, state, named) => {
    const { runId, workspace, job } = state;
    if (job.branch) {
      const undone = await undoBranch(state, job.branch);
      journal.append({ type: 'run-undone', paths: undone.restored, whole: !undone.error, at: Date.now() });
      return { runId, skipped: [], problems: [], ...undone };
    }
    const isWanted = ({ path }: { path: string }): boolean => !named || named.includes(path);
    const holdsWanted = (folder: string): boolean => named?.some((path) => path.startsWith(`${folder}/`)) ?? false;
    const { changes: onDisk } = await asOnDisk(state);
    const open = onDisk.filter(
      (change, index) =>
        !(change.reverted && state.changes[index]?.reverted) &&
        (isWanted(change) || (isAboutFolder(change) && holdsWanted(change.path))),
    );
    const changes = open.filter(({ condition }) => condition !== 'edited-back');
    const editedBack = pathsOf(open.filter(({ condition }) => condition === 'edited-back'));
    const mixes = hunkRevertsIn(state, changes);
    const ignored = restoreVanished(workspace, journal.blobs, named ? [] : state.vanished);
    const {
      restored,
      settled,
      problems: found,
    } = await restoreChanges(workspace, journal.blobs, [...changes, ...mixes], options);
    const problems = blameLaterRuns(state, found);
    const skipped = pathsOf(problems);
    const staged = state.staged.filter((change) => isWanted(change) && !skipped.includes(change.path));
    await restoreStaged(workspace, staged).catch(() => {
      const reason = "git's index could not be written";
      for (const path of pathsOf(staged)) problems.push({ path, cause: 'refused', reason });
    });
    journal.append({
      type: 'run-undone',
      paths: [...settled, ...editedBack],
      whole: !named && problems.length === 0,
      mixes: Object.fromEntries(mixes.flatMap(({ path, after }) => (after ? [[path, after]] : []))),
      at: Date.now(),
    });
    const undone = changes.filter(({ path }) => !skipped.includes(path));
    const notInstalled = await reinstall(state, undone, journal.blobs);
    const error = errorFor(problems) ?? notInstalled;
    // No later undo could bring these back, so they are only named.
    problems.push(...ignored.problems.slice(0, MOST_NAMED));
    return {
      runId,
      restored: [...restored, ...ignored.restored],
      skipped: pathsOf(problems),
      problems,
      ...(error && { error }),
    };
  });
}

/** What undoing a run, as `asOnDisk` gave it, would do to its files now. It changes none. */
export async function previewUndo(run: RunState, isUnsaved: UndoOptions['isUnsaved']): Promise<Restored> {
  const changes = standing(run.changes);
  const blobs = blobsIn(runFolder(run.workspace, run.runId));
  const all = [...changes, ...hunkRevertsIn(run, changes)];
  const outcome = await restoreChanges(run.workspace, blobs, all, { isUnsaved, isPreview: true });
  return { ...outcome, problems: blameLaterRuns(run, outcome.problems) };
}

/** Takes over the run and the workspace, and gives the paths that were asked for as the journal has them. */
export async function withTurn<T>(
  options: UndoOptions,
  use: (journal: Journal, state: RunState, named: string[] | undefined) => Promise<T> | T,
): Promise<T> {
  const workspace = realWorkspace(options.workspace);
  const named = options.paths?.map((path) =>
    relative(isAbsolute(path) ? (options.workspace ?? workspace) : workspace, resolve(workspace, path)).replaceAll(
      sep,
      '/',
    ),
  );
  return withRun(workspace, options.runId, async (journal, state) => {
    if (state.job.branch && named) throw notByFile(state.runId);
    const known = pathsOf(state.changes);
    const unknown = named?.find((path) => !known.includes(path));
    if (unknown !== undefined) {
      throw new SurfaceError(
        'not_found',
        `Run ${state.runId} did not change ${unknown}.${didYouMean(unknown, known)}`,
        {
          hint: 'Name a file that it changed.',
        },
      );
    }
    const turns = turnsFor(journal.folder);

    try {
      if (!state.job.branch)
        await withDeadline(LONGEST_WAIT_MS, undefined, ({ signal }) => turns.take('alone', signal));
      // The run reads as running only because it has been taken over here.
      const status = state.status === 'running' ? 'interrupted' : state.status;
      return await use(journal, { ...state, workspace, status }, named);
    } catch (error) {
      if (!(error instanceof TimedOut)) throw error;
      const hint = 'Wait for it to end, or stop it.';
      throw new SurfaceError('session_unavailable', 'Another run is changing this workspace.', {
        hint,
        retryable: true,
      });
    } finally {
      turns.close();
    }
  });
}

export function notByFile(runId: string): SurfaceError {
  return invalid(
    `The work of run ${runId} is on a branch, and not in your files.`,
    'Undo the whole run, or revert one commit with git.',
  );
}

/** The steps from what the run left to the files with some of its hunks reverted. They hold nothing of the user's. */
function hunkRevertsIn(run: RunState, changes: RecordedChange[]): FileChange[] {
  return netChanges(changes.filter(({ condition }) => condition === 'mixed')).flatMap((file) => {
    const now = readVersion(run.workspace, file.path);
    // It may have been saved since it was looked at.
    return conditionOf(run, file) === 'mixed' ? changeOf(file.path, afterOf(file), now) : [];
  });
}

function blameLaterRuns(state: RunState, problems: RestoreProblem[]): RestoreProblem[] {
  if (!problems.some(({ cause }) => cause === 'changed')) return problems;
  const authorOf = authorsBeside(state);
  return problems.map((problem) => {
    const other = problem.cause === 'changed' && authorOf(problem.path);
    return other
      ? { ...problem, cause: 'later-run', reason: `run ${other} changed it later; undo that run first` }
      : problem;
  });
}

function errorFor(problems: RestoreProblem[]): RunError | undefined {
  const faults = problems.filter(({ cause }) => cause !== 'changed' && cause !== 'unsaved');
  if (!faults[0]) return undefined;
  const others = faults.length > 1 ? ` ${plural(faults.length - 1, 'other file')} could not be put back either.` : '';
  const message = `${faults[0].path} was not put back, because ${faults[0].reason}.${others}`;
  return { code: 'run_failed', message, hint: 'Remove the cause, then undo the run again.', retryable: false };
}
