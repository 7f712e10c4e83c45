import { formatUsage } from '../providers/ledger';
import { describeGroup, exampleOf } from '../run/record/causes';
import { describeStatus, describeTestEdits, describeTotals } from '../run/record/describe';
import { describeForecast, forecastOf } from '../run/record/forecast';
import type { FailureGroup, RunSummary } from '../run/record/totals';
import { outputOf, type RunState, type StepState, testEditsIn } from '../run/record/state';
import { type BranchResult, branchResults } from '../run/record/unit-branches';
import { clipMiddle, fenced, oneLine } from '../base/text';
import { formatDuration } from '../base/time';
import {
  changedFiles,
  describeChange,
  type Incident,
  type UnitTrouble,
  troublesOf,
  unchangedUnits,
  verdictLines,
} from './account';
import { BRANCH_COLUMNS, branchCells } from './branch-table';
import { printable } from './printable';
import { batchAccountOf, describeModel, drawFunnel, drawSweeps } from './sweeps';

// Whatever a user, a model or a command wrote goes in a code span or block, where it can neither link nor mention.

/** The characters that each part may take. Together they fit the 65,536 of a pull request's description. */
const ROOM = { steps: 6000, groups: 7000, troubles: 12_000, files: 6000, answers: 9000, remarks: 2000 };
const SHOWN_INCIDENTS = 6;
const SHOWN_UNITS = 10;

/** The whole of a run as a page. */
export function markdownReport(state: RunState): string {
  const { name, runId, error, undone, lessons, notices } = state;
  const { branch, shards = [] } = state.job;
  const steps = [...state.steps.values()];
  const bullet = (text: string): string => `- ${code(text)}`;
  const passedOver = steps.flatMap((step) => step.passedOver);
  const answered = steps.filter((step) => step.step.agent && !step.step.forEach && outputOf(step));
  const parts = [
    `# ${code(name)}: ${describeStatus(state)}${undone ? ', then undone' : ''}`,
    `Darn run ${code(runId)}: ${describeTotals(state)}.${branch && !branch.isPerUnit ? ` The work is on the branch ${code(branch.name)}.` : ''}`,
    error && block(`${error.message} [${error.code}]\n${error.hint}`, 2000),
    branch?.isPerUnit &&
      section('Branches', [BRANCH_HEAD, ...branchResults(state).map(branchRow)], (row) => row, ROOM.steps),
    section('Verdict', verdictLines(state), bullet, ROOM.remarks),
    section('Steps', [STEP_COLUMNS, ...steps.map(stepRow)], (row) => row, ROOM.steps),
    section('Shards', shards, shardLine, ROOM.remarks),
    ...batchSections(state),
    section('Failures and repairs', troublesOf(state), trouble, ROOM.troubles, '\n\n'),
    section(
      'Changed files',
      changedFiles(state),
      (file) => `- ${code(file.path)}: ${describeChange(file)}`,
      ROOM.files,
    ),
    section(
      'Answers',
      answered,
      (step) => `### ${code(step.step.id)}\n\n${block(outputOf(step), 3000)}`,
      ROOM.answers,
      '\n\n',
    ),
    section(
      'Tests',
      [describeTestEdits(testEditsIn(steps))].filter(Boolean),
      (text) => block(text, 1500),
      ROOM.remarks,
    ),
    section('No change', unchangedUnits(state), ({ label, reason }) => bullet(`${label}: ${reason}`), ROOM.remarks),
    section('Passed over', passedOver, ({ path, reason }) => bullet(`${path} (${reason})`), ROOM.remarks),
    section('Lessons given', [...lessons.values()], bullet, ROOM.remarks),
    section('Notices', notices, bullet, ROOM.remarks),
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}

function batchSections(state: RunState): string[] {
  const { funnels, groups, models } = batchAccountOf(state);
  const forecast = forecastOf(state);
  const pictures = [
    ...funnels.map(({ step, stages }) => [step, ...drawFunnel(stages)]),
    drawSweeps(state.sweeps).slice(-20),
  ];
  const group = (one: FailureGroup, index: number): string => {
    const names = one.units.slice(0, SHOWN_UNITS).map(code).join(', ') + (one.units.length > SHOWN_UNITS ? ', …' : '');
    return `${index + 1}. ${code(describeGroup(one))}\n   - ${code(exampleOf(one))}\n   - ${names}`;
  };
  return [
    section(
      'Progress',
      pictures.filter((lines) => lines.length > 0),
      (lines) => block(lines.join('\n'), 1900),
      2 * ROOM.remarks,
      '\n\n',
    ),
    forecast ? describeForecast(forecast) : '',
    section('Failures by cause', [...groups.entries()], ([index, one]) => group(one, index), ROOM.groups),
    section('Models', models, (model) => `- ${code(describeModel(model))}`, ROOM.remarks / 2),
  ];
}

function shardLine({ branch, status, runId }: RunSummary): string {
  return `- ${code(branch?.name ?? '')}: ${code(status)} (run ${code(runId)})`;
}

const STEP_COLUMNS = '| Step | Status | Done | Failed | Skipped | Usage | Time |\n| - | - | -: | -: | -: | - | -: |';

const BRANCH_HEAD = `| ${BRANCH_COLUMNS.join(' | ')} |\n|${' - |'.repeat(BRANCH_COLUMNS.length)}`;

function branchRow(result: BranchResult): string {
  return `| ${branchCells(result)
    .map((cell) => cell && code(cell.replaceAll('|', '¦')))
    .join(' | ')} |`;
}

function stepRow({
  step,
  status,
  isPaused,
  done,
  unchanged,
  failed,
  skipped,
  usage,
  startedAt,
  endedAt,
}: StepState): string {
  const time = startedAt && endedAt ? formatDuration(endedAt - startedAt) : '';
  const id = code(step.id.replaceAll('|', '¦'));
  return `| ${[id, isPaused && status === 'pending' ? 'paused' : status, unchanged > 0 ? `${done} (${unchanged} no change)` : done, failed, skipped, usage.calls > 0 ? formatUsage(usage) : '', time].join(' | ')} |`;
}

function trouble({ label, status, reason, incidents }: UnitTrouble): string {
  const earlier = incidents.length - SHOWN_INCIDENTS;
  const evidence = incidents.at(-1)?.failure.detail;
  const parts = [
    `### ${code(label)}: ${status === 'done' ? 'repaired' : status}`,
    earlier > 0 && `The last ${SHOWN_INCIDENTS} of ${incidents.length} failures:`,
    incidents.slice(-SHOWN_INCIDENTS).map(incident).join('\n'),
    reason && code(reason),
    evidence && block(evidence, 1500),
  ];
  return parts.filter(Boolean).join('\n\n');
}

function incident({ failure, strategy, nextModel }: Incident): string {
  const answer = strategy ? ` → ${strategy}${nextModel ? ` to ${code(nextModel)}` : ''}` : '';
  return `- ${failure.category}: ${code(failure.message)}${answer}`;
}

/** As many of the items as fit in `room`, and a count of the rest. */
function section<T>(title: string, items: T[], write: (item: T) => string, room: number, between = '\n'): string {
  const shown: string[] = [];
  let left = room;
  for (const item of items) {
    const text = write(item);
    left -= text.length + between.length;
    if (left < 0) break;
    shown.push(text);
  }
  const rest = items.length - shown.length;
  const more = rest > 0 ? `\n\n… and ${rest.toLocaleString('en-US')} more.` : '';
  return items.length > 0 ? `## ${title}\n\n${shown.join(between)}${more}` : '';
}

/** Text as a code span of one line. */
export function code(text: string): string {
  const line = oneLine(printable(text), 300) || ' ';
  const runs = line.match(/`+/g);
  const fence = '`'.repeat(1 + Math.max(0, ...(runs ?? []).map(({ length }) => length)));
  return runs ? `${fence} ${line} ${fence}` : fence + line + fence;
}

function block(text: string, max: number): string {
  return fenced(printable(clipMiddle(text, max)), 'text');
}
