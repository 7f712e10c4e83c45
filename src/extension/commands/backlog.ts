import * as vscode from 'vscode';
import {
  backlogRequest,
  discardBranch as discard,
  goalRequest,
  mergeBranch as merge,
  netChanges,
  oneLine,
  pullRequestText,
  type RunState,
  type UnitState,
} from '../../core';
import { pickRun } from '../dialogs/asking';
import { confirm, notify } from '../dialogs/problems';
import { assertTrusted, pathInFolder, pickWorkspace } from '../folders';
import { openDiffs } from '../review/diffs';
import { draftOf } from '../running/drafts';
import { launch, type Launching } from '../running/launch';
import type { Uses } from '../services';
import type { Subject } from '../views/tree';

type Darn = Launching & Uses<'history'>;

/** Takes a list or a folder. From the palette it takes the Markdown file in front, or asks for one. */
export async function runBacklog(darn: Launching, target?: unknown): Promise<void> {
  const active = vscode.window.activeTextEditor?.document;
  const inFront = active?.languageId === 'markdown' && !active.isUntitled ? active.uri : undefined;
  const uri = target instanceof vscode.Uri ? target : inFront;
  const workspace = await pickWorkspace(uri);
  if (!workspace) return;
  const draft = draftOf(workspace, 'backlog');
  const prompt = 'Which list? A Markdown file, a folder of task files, or JSON. Each ticket gets a branch of its own.';
  const list = uri ? pathInFolder(uri) : await draft.ask({ title: 'Run Backlog', prompt, value: 'TODO.md' });
  if (list) await launch(darn, workspace, backlogRequest(list.trim()), { confirm: true, ...draft.untilStarted });
}

export async function showBranch(darn: Darn, subject?: Subject): Promise<void> {
  const { run, unit } = (await ticketOf(darn, subject)) ?? {};
  if (run && unit) await openDiffs({ ...run, name: unit.name }, netChanges(unit.unlanded ?? []));
}

export async function followUpBranch(darn: Darn, subject?: Subject): Promise<void> {
  const ticket = await ticketOf(darn, subject);
  if (!ticket) return;
  const { run, branch } = ticket;
  const draft = draftOf(run.workspace, branch);
  const goal = await draft.ask({ title: `Follow Up on ${branch}`, prompt: 'What should be done next on this branch?' });
  if (goal)
    await launch(darn, run.workspace, { ...goalRequest(goal, { after: run.runId }), branch }, draft.untilStarted);
}

export async function mergeBranch(darn: Darn, subject?: Subject): Promise<void> {
  assertTrusted();
  const ticket = await ticketOf(darn, subject);
  const detail =
    'Git merges it into the branch that you are on. It was checked by itself, and not with what you have merged since.';
  if (!ticket || !(await confirm(`Merge ${ticket.branch}?`, detail, 'Merge'))) return;
  await merge(ticket.run.workspace, ticket.branch);
  await darn.history.read(ticket.run);
}

export async function discardBranch(darn: Darn, subject?: Subject): Promise<void> {
  assertTrusted();
  const ticket = await ticketOf(darn, subject);
  if (
    !ticket ||
    !(await confirm(`Discard ${ticket.branch}?`, 'The branch is deleted, with any follow-up on it.', 'Discard'))
  )
    return;
  const { run, branch } = ticket;
  const tip = await discard(run.workspace, branch);
  await darn.history.read(run);
  notify('Information', `Deleted. To bring it back: git branch ${branch} ${tip.slice(0, 10)}`);
}

/** Takes a run, or one ticket of a backlog. */
export async function copyPullRequest(darn: Darn, subject?: Subject): Promise<void> {
  const ticket = await ticketOf(darn, subject);
  const run = ticket?.run ?? (await pickRun(darn, subject, 'describe'));
  if (!run) return;
  await vscode.env.clipboard.writeText(pullRequestText(run, ticket?.unit));
  notify('Information', `Copied a description of "${oneLine(ticket?.unit.name ?? run.name, 60)}".`);
}

async function ticketOf(
  darn: Darn,
  { run: ref, step = '', unit: given }: Subject = {},
): Promise<{ run: RunState; unit: UnitState; branch: string } | undefined> {
  const run = ref && (await darn.history.read(ref));
  const unit = given && run?.steps.get(step)?.units.get(given.name);
  return run && unit?.branch ? { run, unit, branch: unit.branch } : undefined;
}
