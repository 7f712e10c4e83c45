import type * as vscode from 'vscode';
import { type BranchResult, branchResults, isResumable, plural, type RunState } from '../../core';
import { titleOf } from '../dialogs/endings';
import { press, runButton } from '../dialogs/problems';
import { hasLeftWork } from '../review/under-review';
import type { KnownRun, RunRef } from '../running/history';
import { hasRest } from '../running/trials';
import type { Uses } from '../services';
import { dotted } from '../words/screen-text';
import type { Row } from './tree';

type Darn = Uses<'history' | 'kept' | 'runner'>;

/** The first row of Runs: how each folder's last run ended, and the files and tickets that wait for review. */
export function needsRow({ history, kept, runner }: Darn, newest: RunRef): Row {
  const last = history.lastInEach();
  const backlogs = history.lastInEach(({ job }) => !!job.branch?.isPerUnit);
  const needs = [
    ...last.flatMap((run) => need(run, !runner.planned.has(run.runId) && endingToSee(run), 'showReport')),
    ...history
      .lastInEach(hasLeftWork)
      .flatMap((run) => need(run, toReview(kept.waitingIn(run), 'file'), 'reviewChanges')),
    ...backlogs.flatMap((run) => need(run, toReview(openTickets(run), 'ticket'), 'showReport')),
  ];
  const [first, ...others] = needs;
  const key = '\0needs';
  if (!history.peek(newest)) return { key, label: 'Reading the runs', icon: ['ellipsis'] };
  if (!first) return { key, label: 'Nothing needs you', icon: ['check'] };
  return {
    key,
    label: first.button.title,
    description: dotted(others.length && `${others.length} more`),
    tooltip: needs.map(({ button, run }) => `${button.title}: ${titleOf(run)}`).join('\n'),
    icon: ['bell-dot', 'list.warningForeground'],
    open: () => press(first.button),
  };
}

function need(run: RunState, words: string | false, command: string): { run: RunState; button: vscode.Command }[] {
  return words && run.status !== 'running' && !run.undone ? [{ run, button: runButton(run, words, command) }] : [];
}

const toReview = ({ length }: unknown[], noun: string): string | false =>
  length > 0 && `Review ${plural(length, noun)}`;

const openTickets = (run: KnownRun): BranchResult[] =>
  branchResults(run).filter(({ branch }) => branch && !run.fates?.has(branch));

/** The user who stopped a run or denied its request knows why it ended. */
function endingToSee(run: RunState): string | false {
  if (hasRest(run)) return 'Decide on the trial';
  if (run.status === 'failed') return 'See what went wrong';
  const isUsersDoing = run.status === 'cancelled' || run.error?.code === 'approval_required';
  return isResumable(run) && !isUsersDoing && 'See why a run broke off';
}
