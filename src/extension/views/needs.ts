import * as vscode from 'vscode';
import { branchResults, isResumable, plural, type RunState } from '../../core';
import { fatesOf } from '../running/branch-fates';
import { titleOf } from '../dialogs/endings';
import { workspaces } from '../folders';
import { filesInFolder } from '../review/files';
import { dotted } from '../words/screen-text';
import type { Uses } from '../services';
import { hasRest } from '../running/trials';
import type { Row } from './tree';

type Darn = Uses<'history' | 'kept' | 'runner' | 'underReview' | 'workspaceState'>;

/** Something that waits for the user, and the command that begins on it. */
interface Need {
  words: string;
  command: string;
  run: RunState;
}

/** What each folder's last run, and the last that changed files, leave for the user to do. */
export function needsRow(darn: Darn): Row {
  const refs = darn.history.list();
  const last = workspaces().flatMap((workspace) => refs.find((ref) => ref.workspace === workspace) ?? []);
  const known = last.map((ref) => darn.history.peek(ref));
  const runs = [...known, ...darn.underReview.runs].filter((run): run is RunState => !!run && !(run instanceof Error));
  const needs = [...new Map(runs.toReversed().map((run) => [run.runId, run])).values()]
    .reverse()
    .flatMap((run) => needsOf(darn, run));
  const [first, ...others] = needs;
  const key = '\0needs';
  if (known.includes(undefined)) return { key, label: 'Reading the runs', icon: ['ellipsis'] };
  if (!first) return { key, label: 'Nothing needs you', icon: ['check'] };
  const { workspace, runId } = first.run;
  return {
    key,
    label: first.words,
    description: dotted(others.length && `${others.length} more`),
    tooltip: needs.map(({ words, run }) => `${words}: ${titleOf(run)}`).join('\n'),
    icon: ['bell-dot', 'list.warningForeground'],
    open: () => vscode.commands.executeCommand(first.command, { run: { workspace, runId } }),
  };
}

function needsOf(darn: Darn, run: RunState): Need[] {
  if (run.status === 'running' || run.undone || darn.runner.planned.has(run.runId)) return [];
  const needs: Need[] = [];
  const need = (words: string, command: string): number => needs.push({ words, command: `darn.${command}`, run });
  if (hasRest(run)) need('Decide on the trial', 'showReport');
  else if (run.status === 'failed') need('See what went wrong', 'showReport');
  else if (isResumable(run) && run.status !== 'cancelled') need('See why a run broke off', 'showReport');
  const files = filesInFolder(run).filter((file) => !darn.kept.has(run, file));
  if (files.length > 0) need(`Review ${plural(files.length, 'file')}`, 'reviewChanges');
  const fates = fatesOf(darn, run);
  const tickets = branchResults(run).filter(({ branch }) => branch && !fates.has(branch));
  if (tickets.length > 0) need(`Review ${plural(tickets.length, 'ticket')}`, 'showReport');
  return needs;
}
