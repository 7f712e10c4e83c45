import type * as vscode from 'vscode';
import { isResumable, progressOf, replacedIn, type RunState } from '../../core';
import { runButton } from '../dialogs/problems';
import { filesInFolder, standingFiles } from '../review/files';
import { hasRest } from './trials';

/** What can be done with a run that has ended. The manifest's menus test for these words. */
const ABILITIES = {
  review: ({ changes }) => changes.length > 0,
  resume: isResumable,
  retry: (run) => isResumable(run) && progressOf(run).failed > 0,
  tune: (run) => isResumable(run) && run.job.pipeline.steps.some(({ forEach }) => forEach),
  finish: hasRest,
  // A backlog is followed up and described ticket by ticket.
  'follow up': ({ undone, job }) => !undone && !job.branch?.isPerUnit,
  describe: ({ changes, job }) => changes.length > 0 && !job.branch?.isPerUnit,
  undo: ({ changes }) => standingFiles(changes).length > 0,
  revert: (run) => filesInFolder(run).length > 0,
  reapply: ({ job, changes }) => !job.branch && replacedIn(changes).length > 0,
} satisfies Record<string, (run: RunState) => boolean>;

export type Ability = keyof typeof ABILITIES;

/** Only reviewing need not wait for the run's end. */
export function can(run: RunState, ability: Ability): boolean {
  return (run.status !== 'running' || ability === 'review') && ABILITIES[ability](run);
}

export function abilitiesOf(run: RunState): Ability[] {
  return (Object.keys(ABILITIES) as Ability[]).filter((ability) => can(run, ability));
}

/** The one command that carries a run on, if it can go on. */
export function wayOn(run: RunState): vscode.Command | undefined {
  if (hasRest(run)) return runButton(run, 'Run the Rest', 'runTheRest');
  if (!isResumable(run)) return undefined;
  return run.status === 'failed'
    ? runButton(run, 'Retry Failed', 'retryFailed')
    : runButton(run, 'Resume', 'resumeRun');
}
