import { join } from 'node:path';
import {
  historiesOf,
  isInterleaved,
  listed,
  plural,
  reapplyRun,
  type RecordedChange,
  type RunState,
  undoRun,
} from '../../core';
import { isUnsaved } from '../folders';
import type { RunRef } from '../running/history';
import { button, notify } from '../dialogs/problems';
import type { Uses } from '../services';
import { inEditorWords, wordsOf } from '../words/wording';
import { hasOldCopy, standingFiles } from './files';

type Darn = Uses<'log' | 'redraw' | 'history' | 'kept' | 'runner'>;

/** A file that stays as it is, and why. */
interface Left {
  path: string;
  reason: string;
}

/** What undoing would do to a run's files, as they are now. Those that are back already are in neither list. */
export function foresee(run: RunState): { ready: RecordedChange[]; blocked: Left[] } {
  const interleaved = new Set(
    historiesOf(run.changes)
      .filter(isInterleaved)
      .flat()
      .map(({ path }) => path),
  );
  const outcome = { ready: [] as RecordedChange[], blocked: [] as Left[] };
  for (const file of standingFiles(run.changes)) {
    const reason =
      (isUnsaved(join(run.workspace, file.path)) && 'it has unsaved changes') ||
      ((file.condition === 'edited' || interleaved.has(file.path)) && 'it has been changed since') ||
      (!hasOldCopy(run, file) && 'Darn has no sound copy of it');
    if (reason) outcome.blocked.push({ path: file.path, reason });
    else outcome.ready.push(file);
  }
  return outcome;
}

/** Undoes a run, or only some of its files, and says what came of it. */
export function putBack(darn: Darn, ref: RunRef, paths?: string[]): Promise<void> {
  return inTurn(async () => {
    const run = await darn.history.read(ref);
    const wanted = paths && new Set(paths);
    const files = standingFiles(run.changes).filter(({ path }) => wanted?.has(path) ?? true);
    if (paths && files.length === 0) return;
    darn.runner.callOffResume(run.runId);
    const {
      restored: back,
      problems,
      branch,
      error,
    } = await undoRun({
      workspace: run.workspace,
      runId: run.runId,
      paths,
      isUnsaved,
    });
    await darn.kept.forget(run, back);
    await darn.history.read(run);
    if (branch) {
      darn.redraw.soon();
      const outcome = branch.isDeleted
        ? `Deleted the branch ${branch.name}.`
        : `Took ${plural(branch.removed, 'commit')} off ${branch.name}.`;
      return error ? notify('Warning', `${outcome} ${wordsOf(error)}`) : notify('Information', outcome);
    }
    report(
      darn,
      'Put back',
      back,
      problems,
      button('Reapply', 'darn.reapplyChanges', { run: refOf(run), paths: back }),
    );
    if (error && problems.length === 0) notify('Warning', wordsOf(error));
  });
}

/** Takes back the user's revert of some files, or of all. */
export function reapply(darn: Darn, ref: RunRef, paths?: string[]): Promise<void> {
  return inTurn(async () => {
    const { reapplied, skipped, keptIn, error } = await reapplyRun({ ...refOf(ref), paths, isUnsaved });
    await darn.history.read(ref);
    const reason = `it has changed since the revert, or is unsaved${keptIn ? `; the other version is in ${keptIn}` : ''}`;
    const problems = skipped.map((path) => ({ path, reason }));
    report(darn, 'Reapplied', reapplied, problems);
    if (error) notify('Warning', wordsOf(error));
  });
}

export function leftAlone(files: Left[], most: number): string {
  const causes = files.map(({ path, reason }) => `${path} (${inEditorWords(reason).replace(/\.$/, '')})`);
  return `Left alone: ${listed(causes, most)}.`;
}

function report(
  { log, redraw }: Darn,
  verb: string,
  done: string[],
  problems: Left[],
  takeBack?: ReturnType<typeof button>,
): void {
  redraw.soon();
  for (const path of done) log.info(`${verb} ${path}`);
  for (const { path, reason } of problems) log.warn(`Left ${path} alone: ${reason}`);
  const outcome = `${verb} ${done.length === 1 ? done[0] : plural(done.length, 'file')}.`;
  const offer = done.length > 0 ? takeBack : undefined;
  if (problems.length === 0) return notify('Information', outcome, [offer]);
  notify('Warning', `${done.length > 0 ? `${outcome} ` : ''}${leftAlone(problems, 3)}`, [
    offer,
    button('Show Log', 'darn.showLog'),
  ]);
}

const refOf = ({ workspace, runId }: RunRef): RunRef => ({ workspace, runId });

let turns: Promise<unknown> = Promise.resolve();

/** A journal has one writer at a time, and clicks come faster than files are put back. */
function inTurn(work: () => Promise<void>): Promise<void> {
  const done = turns.then(work);
  turns = done.catch(() => {});
  return done;
}
