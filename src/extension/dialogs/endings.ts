import type * as vscode from 'vscode';
import {
  branchResults,
  commitsOnBranch,
  describeForecast,
  describeGroup,
  describeStatus,
  failureGroups,
  forecastOf,
  formatUsage,
  listed,
  nameWithInputs,
  oneLine,
  plural,
  type RunState,
  unchangedUnits,
} from '../../core';
import { folderLabel } from '../folders';
import { standingFiles } from '../review/files';
import { can, wayOn } from '../running/abilities';
import { describeRest, hasRest, trialProgress } from '../running/trials';
import { clockTime } from '../words/screen-text';
import { testEditsOf, whatWentWrong } from '../words/what-went-wrong';
import { inEditorWords } from '../words/wording';
import { fixFor, keyButton, notify, runButton } from './problems';

/** A run's one notification: how it ended, and what to do next. */
export function announceEnding(run: RunState, resumeLater: (at: number) => void): void {
  const { error, status, resumeAt = 0 } = run;
  const { fix, carryOn, review, report } = buttonsFor(run);
  if (hasRest(run) && (status === 'paused' || error?.code === 'run_failed')) {
    const edit = runButton(run, 'Edit Prompt', 'editPrompt');
    return notify(error ? 'Warning' : 'Information', `${titleOf(run)}: ${describeTrial(run)}${branchOf(run)}`, [
      (!error && review) || report,
      edit,
      carryOn,
    ]);
  }
  if (run.job.branch?.isPerUnit && (!error || (error.code === 'run_failed' && run.commits.length > 0))) {
    const text = `${titleOf(run)}: ${run.commits.length} of ${branchResults(run).length} have a branch (${formatUsage(run.usage)}).`;
    return notify(error ? 'Warning' : 'Information', text, [report, carryOn]);
  }
  if (!error) {
    const files = plural(standingFiles(run.changes).length, 'file');
    const outcome = review
      ? `changed ${files}${run.job.branch ? ` on the branch ${run.job.branch.name}` : ''}`
      : 'changed no file';
    const spent = run.usage.calls > 0 ? ` (${formatUsage(run.usage)})` : '';
    const text = [
      `${titleOf(run)} ${describeStatus(run)} and ${outcome}${spent}.`,
      noChangeOf(run),
      passedOverOf(run),
      testEditsOf(run),
      ...run.notices.slice(0, 2).map(inEditorWords),
    ];
    return notify('Information', text.filter(Boolean).join(' '), [review, carryOn, report]);
  }
  const text = `${titleOf(run)}: ${whatWentWrong(run)}${branchOf(run)}`;
  if (error.code === 'approval_required') return notify('Information', text, [report, carryOn]);
  if (status === 'failed') return notify('Error', text, [fix, report, carryOn]);
  if (resumeAt <= Date.now()) return notify('Warning', text, [fix, carryOn]);
  notify('Warning', text, [{ title: `Resume at ${clockTime(resumeAt)}`, act: () => resumeLater(resumeAt) }, fix]);
}

/** How a batch's first units came out, and what that says of the rest. */
export function describeTrial(run: RunState): string {
  const { done, failed, unchanged } = trialProgress(run);
  const forecast = forecastOf(run);
  const groups = failureGroups(run).slice(0, 2).map(describeGroup);
  const counts = [
    `${done - unchanged} passed`,
    unchanged && `${unchanged} made no change`,
    failed && `${failed} failed (${groups.join('; ')})`,
  ];
  const results = `${counts.filter(Boolean).join(', ')}, with ${describeRest(run)} left.`;
  return forecast ? `${results} ${describeForecast(forecast)}` : results;
}

/** A run's name and inputs, with its folder where several are open. */
export function titleOf(run: RunState): string {
  const folder = folderLabel(run.workspace);
  return `${nameWithInputs(run)}${folder ? ` in ${folder}` : ''}`;
}

function branchOf(run: RunState): string {
  const { branch } = run.job;
  if (!branch || branch.isPerUnit || !run.publishedCommit) return '';
  return ` The branch ${branch.name} has ${plural(commitsOnBranch(run).length, 'commit')} from this run.`;
}

function passedOverOf({ steps }: RunState): string {
  const files = [...steps.values()].flatMap((step) => step.passedOver.map(({ path, reason }) => `${path} (${reason})`));
  return files.length > 0 ? `Passed over ${plural(files.length, 'file')}: ${listed(files, 2)}.` : '';
}

function noChangeOf(run: RunState): string {
  const [first, ...others] = unchangedUnits(run);
  if (others.length > 0) return `${plural(others.length + 1, 'unit')} made no change.`;
  return first ? `"${first.label}" made no change: ${oneLine(first.reason)}` : '';
}

/** What can be done with a run that has ended. */
export function buttonsFor(run: RunState): Partial<Record<'fix' | 'carryOn' | 'review' | 'report', vscode.Command>> {
  const { error, gates } = run;
  const refusing =
    error?.code === 'provider_unavailable' &&
    [...gates.values()].find(({ kind, nextStep }) => kind === 'auth' && !nextStep);
  return {
    fix: refusing ? keyButton(refusing.provider) : error && fixFor(error),
    carryOn: wayOn(run),
    review: can(run, 'undo') ? runButton(run, 'Review Changes', 'reviewChanges') : undefined,
    report: runButton(run, 'Show Report', 'showReport'),
  };
}
