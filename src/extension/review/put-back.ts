import { listed, plural, reapplyRun, undoRun } from '../../core';
import { button, type Button, notify, runButton } from '../dialogs/problems';
import { isUnsaved } from '../folders';
import type { RunRef } from '../running/history';
import type { Uses } from '../services';
import { inEditorWords, wordsOf } from '../words/wording';
import { standingFiles } from './files';

export type PuttingBack = Uses<'log' | 'history' | 'kept' | 'runner'>;

/** A file that stays as it is, and why. */
interface Left {
  path: string;
  reason: string;
}

/** Undoes a run, or only some of its files, and says what came of it. */
export function putBack(darn: PuttingBack, run: RunRef, paths?: string[]): Promise<void> {
  return inTurn(async () => {
    const { workspace, runId, changes } = await darn.history.read(run);
    // The second click of a double click finds its file put back.
    if (paths && !standingFiles(changes).some(({ path }) => paths.includes(path))) return;
    darn.runner.callOffResume(runId);
    const { restored, problems, branch, error } = await undoRun({ workspace, runId, paths, isUnsaved });
    await darn.kept.forget(run, restored);
    await darn.history.read(run);
    if (branch) {
      const outcome = branch.isDeleted
        ? `Deleted the branch ${branch.name}.`
        : `Took ${plural(branch.removed, 'commit')} off ${branch.name}.`;
      return error ? notify('Warning', `${outcome} ${wordsOf(error)}`) : notify('Information', outcome);
    }
    report(darn, 'Put back', restored, problems, runButton(run, 'Reapply', 'reapplyChanges', { paths: restored }));
    if (error && problems.length === 0) notify('Warning', wordsOf(error));
  });
}

/** Takes back the user's revert of some files, or of all. */
export function reapply(darn: PuttingBack, { workspace, runId }: RunRef, paths?: string[]): Promise<void> {
  return inTurn(async () => {
    const { reapplied, skipped, keptIn, error } = await reapplyRun({ workspace, runId, paths, isUnsaved });
    await darn.history.read({ workspace, runId });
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

function report({ log }: PuttingBack, verb: string, done: string[], problems: Left[], takeBack?: Button): void {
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

let turns: Promise<unknown> = Promise.resolve();

/** A journal has one writer at a time, and clicks come faster than files are put back. */
function inTurn(work: () => Promise<void>): Promise<void> {
  const done = turns.then(work);
  turns = done.catch(() => {});
  return done;
}
