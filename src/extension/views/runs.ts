import type * as vscode from 'vscode';
import {
  clipMiddle,
  countPutBack,
  describeLevels,
  describeStatus,
  describeTotals,
  inputsOf,
  nameWithInputs,
  oneLine,
  type PendingApproval,
  placeOf,
  plural,
  progressOf,
  type RunState,
  shortId,
  type StepState,
  testEditsIn,
  verdictLines,
} from '../../core';
import { showProblem } from '../dialogs/problems';
import { folderLabel, folderName } from '../folders';
import { openDiffs } from '../review/diffs';
import { filesToReview } from '../review/files';
import { abilitiesOf, wayOn } from '../running/abilities';
import { type KnownRun, RECENT_RUNS, type RunRef } from '../running/history';
import { hasRest, trialProgress } from '../running/trials';
import type { Uses } from '../services';
import { clockTime, dotted, paragraphs } from '../words/screen-text';
import { testEditsOf, whatWentWrong } from '../words/what-went-wrong';
import { inEditorWords } from '../words/wording';
import { funnelRows, restRows } from './batches';
import { changesRows } from './changes';
import { ICONS } from './icons';
import { needsRow } from './needs';
import { paged } from './pages';
import { stepRow } from './steps';
import { ticketRows } from './tickets';
import { type Icon, type Row, showing } from './tree';
import { lessonsGiven } from './units';
import { verdictRows } from './verdicts';

type Darn = Uses<'history' | 'kept' | 'runner'>;

/** In a side bar of the default width, a longer name would push the run's state out of sight. */
const NAME_CHARS = 24;

/** The Runs view: what waits for the user, then the runs. Both go by run, newest first. */
export function runRows(darn: Darn & Uses<'approvals'>): Row[] {
  const refs = darn.history.list();
  const runs = paged(refs, (ref) => runRow(darn, ref, ref === refs[0]), RECENT_RUNS);
  const requests = darn.approvals.pending.toSorted((a, b) => b.runId.localeCompare(a.runId));
  if (requests.length > 0) return [...requests.map((request) => requestRow(darn, request)), ...runs];
  return refs[0] ? [needsRow(darn, refs[0]), ...runs] : [];
}

export function requestBadge({ approvals }: Uses<'approvals'>): vscode.ViewBadge {
  const value = approvals.pending.length;
  return { value, tooltip: value > 0 ? `${plural(value, 'request')} to approve` : '' };
}

function requestRow({ approvals }: Uses<'approvals'>, request: PendingApproval): Row {
  const { question, facts } = approvals.describe(request);
  const { id, kind, text = '', workspace = '', taskId, runId } = request;
  return {
    key: id,
    label: kind === 'command' ? `Run ${oneLine(text, 200)}?` : question,
    description: dotted(folderLabel(workspace), taskId, shortId(runId)),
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
  if (run instanceof Error)
    return {
      key: `${key} broken`,
      label: key,
      description: run.message,
      icon: ICONS.stopped,
      open: () => showProblem(run),
    };
  const planned = darn.runner.planned.get(key);
  const isStoppable = planned || (run.status === 'running' && darn.history.live.has(key));
  const folder = folderLabel(run.workspace);
  const status = run.undone ? 'undone' : describeStatus(run);
  const started = `Started ${clockTime(run.startedAt)} in ${folderName(run.workspace)}, in ${run.job.mode} mode`;
  const isOpen = isNewest || run.status === 'running';
  return {
    // A new key closes the row once a later run has taken its place.
    key: `${key} ${isOpen}`,
    label: labelOf(run, folder || progressOf(run).total > 1 ? NAME_CHARS - 4 : NAME_CHARS),
    description: dotted(
      folder,
      planned ? `resumes at ${clockTime(planned.at)}` : stateOf(run),
      shortId(key),
      // The rows beneath an open run name its files.
      (!isOpen || run.job.branch) && placeOf(run),
    ),
    tooltip: paragraphs(
      `${nameWithInputs(run)}: ${status}\nRun ${key}\n${started}\n${describeTotals(run)}`,
      whatWentWrong(run),
      verdictLines(run, 3).join('\n'),
    ),
    icon: run.undone ? ['discard'] : ICONS[run.status],
    kind: dotted('run', isStoppable ? 'stoppable' : wayOn(run)?.command, ...abilitiesOf(run)),
    run,
    expanded: isOpen,
    children: () => partsOf(darn, run),
  };
}

/** The name gives way to the inputs, which are what tells two runs of a pipeline apart. */
function labelOf(run: RunState, room: number): string {
  const inputs = oneLine(inputsOf(run), room / 2);
  return inputs ? `${oneLine(run.name, room - inputs.length - 2)}: ${inputs}` : oneLine(run.name, room);
}

/** How a run stands, in a few words. Its tooltip has the rest. */
function stateOf(run: RunState): string {
  const { total, done, failed } = hasRest(run) ? trialProgress(run) : progressOf(run);
  if (run.undone) return 'undone';
  if (hasRest(run)) return `tried ${done + failed} of ${total}`;
  if (run.status === 'failed' && failed > 0 && total > 1) return `${failed} of ${total} failed`;
  const putBack = countPutBack(run);
  if (putBack > 0) return total > 1 ? `${putBack} of ${total} put back` : 'put back';
  if (run.status !== 'succeeded') return dotted(run.status, total > 1 && `${done}/${total}`);
  // The icon says that it succeeded. The weakest level goes last, and is the one to know.
  return (
    describeLevels([...run.steps.values()])
      .split(', ')
      .at(-1) || run.status
  );
}

function partsOf(darn: Darn, run: KnownRun): Row[] {
  const failedFirst = [...run.steps.values()].sort((a, b) => +(b.failed > 0) - +(a.failed > 0));
  const isBacklog = ({ step, units, error }: StepState): boolean =>
    !!run.job.branch?.isPerUnit && !!step.forEach && units.size > 0 && !error;
  return [
    ...restRows(run),
    ...(run.status === 'stopped' ? [textRow(run, whatWentWrong(run), ICONS.stopped)] : []),
    ...failedFirst.flatMap((step) => (isBacklog(step) ? ticketRows(run) : stepRow(run, step))),
    ...testEditRows(run),
    ...verdictRows(run),
    ...funnelRows(run),
    ...changesRows(darn, run),
    ...lessonsGiven([...run.lessons]),
    ...[...new Set(run.notices)].map((notice) => textRow(run, inEditorWords(notice), ['info'])),
  ];
}

/** A sentence is cut off at the side bar's edge, so a click shows it whole. */
function textRow({ name, runId }: RunState, label: string, icon: Icon): Row {
  return { key: `\0${label}`, label, icon, open: showing(name, label, runId) };
}

function testEditRows(run: RunState): Row[] {
  const { testEdits, oldTestsPass } = testEditsIn([...run.steps.values()]);
  if (testEdits.length === 0) return [];
  const outcome = oldTestsPass ? 'pass' : 'fail';
  return [
    {
      key: '\0tests',
      label: `${plural(testEdits.length, 'test file')} changed`,
      description: `old ones ${oldTestsPass === undefined ? 'not run' : outcome}`,
      tooltip: testEditsOf(run),
      icon: ['beaker', 'list.warningForeground'],
      open: () => openDiffs(run, filesToReview(run.changes.filter(({ path }) => testEdits.includes(path)))),
    },
  ];
}
