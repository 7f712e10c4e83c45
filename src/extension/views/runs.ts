import * as vscode from 'vscode';
import {
  clipMiddle,
  countPutBack,
  describeStatus,
  describeTotals,
  formatSpend,
  formatUsage,
  inputsOf,
  isResumable,
  nameWithInputs,
  placeOf,
  shortId,
  oneLine,
  type PendingApproval,
  plural,
  progressOf,
  type RunState,
  type StepState,
  testEditsIn,
  verdictLines,
} from '../../core';
import { testEditsOf } from '../dialogs/endings';
import { folderLabel, folderName } from '../folders';
import type { RunRef } from '../running/history';
import { clockTime, dotted, paragraphs } from '../words/screen-text';
import { showProblem } from '../dialogs/problems';
import { openDiffs } from '../review/diffs';
import { canReapply, filesToReview } from '../review/files';
import { canFollowUp } from '../running/resuming';
import type { Uses } from '../services';
import { hasBatch, hasRest, trialProgress } from '../running/trials';
import { whatWentWrong } from '../words/what-went-wrong';
import { inEditorWords } from '../words/wording';
import { changesRows } from './changes';
import { funnelRows, restRows } from './batches';
import { needsRow } from './needs';
import { paged } from './pages';
import { ICONS, lessonsGiven, spending, stepRow } from './steps';
import { ticketRows } from './tickets';
import type { Row } from './tree';
import { verdictRows } from './verdicts';

type Darn = Uses<'documents' | 'history' | 'kept' | 'runner' | 'workspaceState'>;

const RECENT_RUNS = 10;
/** In a side bar of the default width, a longer name would push the run's folder and state out of sight. */
const NAME_CHARS = 24;

/** The Runs view: what waits for the user, then the runs. Both go by run, newest first. */
export function runRows(darn: Darn & Uses<'approvals' | 'underReview'>): Row[] {
  const refs = darn.history.list();
  const runs = paged(refs, (ref) => runRow(darn, ref, ref === refs[0]), RECENT_RUNS);
  const requests = darn.approvals.pending.toSorted((a, b) => b.runId.localeCompare(a.runId));
  if (requests.length > 0) return [...requests.map((request) => requestRow(darn, request)), ...runs];
  return refs.length > 0 ? [needsRow(darn), ...runs] : [];
}

export function requestBadge({ approvals }: Uses<'approvals'>): vscode.ViewBadge {
  const value = approvals.pending.length;
  return { value, tooltip: value > 0 ? `${plural(value, 'request')} to approve` : '' };
}

function requestRow({ approvals }: Uses<'approvals'>, request: PendingApproval): Row {
  const { question, facts, origin } = approvals.describe(request);
  return {
    key: request.id,
    label: request.kind === 'command' ? `Run ${oneLine(request.text ?? '', 200)}?` : question,
    description: dotted(origin, request.taskId),
    tooltip: paragraphs(question, clipMiddle(facts, 1000)),
    icon: ['question', 'list.warningForeground'],
    kind: 'request',
    request,
    open: () => approvals.showDetails(request),
  };
}

function runRow(darn: Darn, ref: RunRef, isNewest: boolean): Row {
  const key = ref.runId;
  const run = darn.history.peek(ref);
  // The editor settles whether a row is open when it first sees its key.
  if (!run) return { key: `${key} unread`, label: key, icon: ICONS.running };
  if (run instanceof Error) {
    return {
      key: `${key} broken`,
      label: key,
      description: run.message,
      icon: ICONS.stopped,
      open: () => showProblem(run),
    };
  }
  const { total, done, failed, unchanged } = hasRest(run) ? trialProgress(run) : progressOf(run);
  const putBack = run.undone ? 0 : countPutBack(run);
  const planned = darn.runner.planned.get(key);
  const status = run.undone ? 'undone' : planned ? `resumes at ${clockTime(planned.at)}` : briefStatus(run);
  const isOver = run.status !== 'running';
  const folder = folderLabel(run.workspace);
  const started = `Started ${clockTime(run.startedAt)} in ${folderName(run.workspace)}, in ${run.job.mode} mode`;
  return {
    key,
    label: labelOf(run, folder || total > 1 ? NAME_CHARS - 4 : NAME_CHARS),
    description: dotted(
      folder,
      hasRest(run)
        ? dotted(`tried ${done + failed} of ${total}`, failed && `${failed} failed`)
        : dotted(
            status === 'failed' && failed > 0 && total > 1 ? `${failed} of ${total} failed` : status,
            total > 1 && status !== 'failed' && dotted(`${done - putBack}/${total}`, failed && `${failed} failed`),
          ),
      putBack && (total > 1 ? `${putBack} put back` : 'put back'),
      shortId(key),
      isOver || run.job.branch ? placeOf(run) : undefined,
      unchanged && (total > 1 ? `${unchanged} no change` : 'no change'),
      isOver ? !!run.usage.knownCostUsd && formatSpend(run.usage) : spending(run, run),
    ),
    tooltip: paragraphs(
      `${nameWithInputs(run)}\nRun ${key}\n${started}\n${isOver ? describeTotals(run) : formatUsage(run.usage)}`,
      whatWentWrong(run),
      verdictLines(run, 3).join('\n'),
    ),
    icon: run.undone ? ['discard'] : ICONS[run.status],
    kind: dotted(
      'run',
      darn.runner.stoppable.includes(key) && 'stoppable',
      isResumable(run) && !planned && (hasRest(run) ? 'tried' : run.status === 'failed' ? 'retryable' : 'resumable'),
      isResumable(run) && hasBatch(run) && 'tunable',
      run.changes.length > 0 && 'changed',
      isOver && !run.undone && 'over',
      canFollowUp(run) && 'followable',
      canReapply(run) && 'reappliable',
    ),
    run,
    expanded: isNewest,
    children: () => partsOf(darn, run),
  };
}

/** The name gives way to the inputs, which are what tells two runs of a pipeline apart. */
function labelOf(run: RunState, room: number): string {
  const inputs = oneLine(inputsOf(run), room / 2);
  return inputs ? `${oneLine(run.name, room - inputs.length - 2)}: ${inputs}` : oneLine(run.name, room);
}

/** Work that no check vouches for is named first, where the side bar's edge cannot cut it off. */
function briefStatus(run: RunState): string {
  const status = describeStatus(run);
  const [unchecked] = /(?:\d+ )?not checked/.exec(status) ?? [];
  return unchecked ? `${unchecked} · ${run.status}` : status;
}

function partsOf(darn: Darn, run: RunState): Row[] {
  const steps = [...run.steps.values()].sort((a, b) => +(b.failed > 0) - +(a.failed > 0));
  const isBacklog = ({ step, units, error }: StepState): boolean =>
    !!run.job.branch?.isPerUnit && !!step.forEach && units.size > 0 && !error;
  const rows = steps.flatMap((step) => (isBacklog(step) ? ticketRows(darn, run) : stepRow(darn, run, step)));
  if (run.error && run.status === 'stopped') {
    const label = whatWentWrong(run);
    rows.unshift({
      key: '\0error',
      label,
      icon: ICONS.stopped,
      open: () => darn.documents.show(run.name, label, run.runId),
    });
  }
  const tests = testEditsOf(run);
  if (tests) {
    const { testEdits, oldTestsPass } = testEditsIn(steps);
    rows.push({
      key: '\0tests',
      label: `${plural(testEdits.length, 'test file')} changed`,
      description: oldTestsPass === undefined ? 'old ones not run' : `old ones ${oldTestsPass ? 'pass' : 'fail'}`,
      tooltip: tests,
      icon: ['beaker', 'list.warningForeground'],
      open: () => openDiffs(run, filesToReview(run.changes.filter(({ path }) => testEdits.includes(path)))),
    });
  }
  const notices = run.notices
    .map(inEditorWords)
    .map((label, index): Row => ({ key: `\0${index}`, label, icon: ['info'] }));
  return [
    ...restRows(darn, run),
    ...rows,
    ...verdictRows(run),
    ...funnelRows(run),
    ...changesRows(darn, run),
    ...lessonsGiven([...run.lessons]),
    ...notices,
  ];
}
