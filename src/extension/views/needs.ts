import type * as vscode from 'vscode';
import { branchResults, isResumable, plural, type RunState } from '../../core';
import { titleOf } from '../dialogs/endings';
import { press, runButton } from '../dialogs/problems';
import type { KnownRun } from '../running/history';
import { hasRest } from '../running/trials';
import type { Uses } from '../services';
import { dotted } from '../words/screen-text';
import type { Row } from './tree';

/** The first row of Runs: what each folder's last run, and the last that changed files, leave for the user to do. */
export function needsRow(darn: Uses<'history' | 'kept' | 'runner' | 'underReview'>): Row {
  const runs = new Map([...darn.history.lastInEach(), ...darn.underReview.runs].map((run) => [run.runId, run]));
  const needs = [...runs.values()].flatMap((run) => needsOf(darn, run).map((need) => ({ need, run })));
  const [first, ...others] = needs;
  const key = '\0needs';
  if (runs.size === 0) return { key, label: 'Reading the runs', icon: ['ellipsis'] };
  if (!first) return { key, label: 'Nothing needs you', icon: ['check'] };
  return {
    key,
    label: first.need.title,
    description: dotted(others.length && `${others.length} more`),
    tooltip: needs.map(({ need, run }) => `${need.title}: ${titleOf(run)}`).join('\n'),
    icon: ['bell-dot', 'list.warningForeground'],
    open: () => press(first.need),
  };
}

function needsOf({ kept, runner }: Uses<'kept' | 'runner'>, run: KnownRun): vscode.Command[] {
  if (run.status === 'running' || run.undone || runner.planned.has(run.runId)) return [];
  const ending = endingToSee(run);
  const files = kept.waitingIn(run).length;
  const tickets = branchResults(run).filter(({ branch }) => branch && !run.fates?.has(branch)).length;
  return [
    ending && runButton(run, ending, 'showReport'),
    files && runButton(run, `Review ${plural(files, 'file')}`, 'reviewChanges'),
    tickets && runButton(run, `Review ${plural(tickets, 'ticket')}`, 'showReport'),
  ].flatMap((need) => need || []);
}

function endingToSee(run: RunState): string | false {
  if (hasRest(run)) return 'Decide on the trial';
  if (run.status === 'failed') return 'See what went wrong';
  return isResumable(run) && run.status !== 'cancelled' && 'See why a run broke off';
}
