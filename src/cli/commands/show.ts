import {
  asOnDisk,
  blobsIn,
  changedFiles,
  clipMiddle,
  describeStatus,
  describeTestEdits,
  describeTotals,
  diffOf,
  type FileChange,
  formatUsage,
  type Incident,
  isResumable,
  labelOf,
  LEVEL_WORDS,
  listed,
  netChanges,
  oneLine,
  outputOf,
  printable,
  pullRequestText,
  readRun,
  resultOf,
  runFolder,
  type RunState,
  standing,
  SurfaceError,
  testEditsIn,
  transcriptsOf,
  type UnitTrouble,
  troublesOf,
  unchangedUnits,
  unitsWithBranches,
  verdictLines,
  workspaceAround,
} from '../../core';
import { batchLines, branchLines } from '../batch-lines';
import type { Outcome } from '../outcome';
import { prepareReports } from '../reports';
import { indent, type Line, paint, paintDiff, paintStatus, table } from '../style';
import type { Terminal } from '../terminal';

export interface ShowFlags {
  diff?: boolean;
  full?: boolean;
  transcript?: boolean;
  report?: string[];
  pullRequest?: string | true;
}

const BRIEF = { items: 20, chars: 1200 };
const FULL = { items: Infinity, chars: Infinity };

export async function show(terminal: Terminal, runId: string | undefined, flags: ShowFlags): Promise<Outcome> {
  const report = prepareReports(terminal, flags.report ?? []);
  const state = await asOnDisk(readRun(workspaceAround(process.cwd(), runId), runId));
  if (flags.pullRequest) return describeForReview(state, flags.pullRequest);
  const { items, chars } = flags.full ? FULL : BRIEF;
  const failures = troublesOf(state);
  const files = changedFiles(state);
  const steps = [...state.steps.values()];
  const diffs = flags.diff ? await diffsOf(state) : undefined;
  const transcripts = flags.transcript ? transcriptsOf(state) : undefined;
  const section = <T>(title: string, all: T[], write: (item: T) => Line[]): Line[] => {
    const more = all.length > items ? [paint('dim', `  … and ${all.length - items} more (--full shows all)`)] : [];
    return all.length > 0 ? ['', paint('bold', title), ...all.slice(0, items).flatMap(write), ...more] : [];
  };
  const answered = steps.filter((step) => outputOf(step).trim());
  const passedOver = steps.flatMap((step) => step.passedOver);
  const lines = [
    ...overview(state),
    ...branchLines(state),
    ...section('Checks', verdictLines(state, items), (line) => [indent(line)]),
    ...batchLines(state, items),
    ...section('Failures and repairs', failures, (trouble) => troubleLines(trouble, chars)),
    ...section('Output', answered, (step) => [`  ${step.step.id}`, quoted(outputOf(step), chars, '    │ ')]),
    ...section('Changed files', files, ({ path, change, attention }) => [
      `  ${change}  ${path}${attention ? ` (${LEVEL_WORDS[attention]})` : ''}`,
    ]),
    ...section('No change', unchangedUnits(state), ({ label, reason }) => [`  ${label}: ${oneLine(reason, chars)}`]),
    ...section('Tests', [describeTestEdits(testEditsIn(steps))].filter(Boolean), (text) => [indent(text)]),
    ...section('Passed over', passedOver, ({ path, reason }) => [`  ${path} (${reason})`]),
    ...section('Lessons given', [...state.lessons.values()], (title) => [indent(title)]),
    ...section('Notices', state.notices, (notice) => [indent(notice)]),
    ...(diffs?.diff ? ['', ...paintDiff(diffs.diff)] : []),
    ...(diffs?.putBack ?? []).flatMap(({ label, diff }) => [
      '',
      paint('bold', `Put back: ${label}`),
      ...paintDiff(diff),
    ]),
    ...(transcripts ?? []).flatMap(({ unit, text }) => ['', paint('bold', `Transcript: ${unit}`), printable(text)]),
    ...(isResumable(state) ? ['', `To carry on: darn resume ${state.runId}`] : []),
  ];
  const { name, undone } = state;
  return {
    result: { ...resultOf(state), name, undone, failures, files, ...diffs, transcripts },
    lines,
    error: report(state),
  };
}

function describeForReview(state: RunState, branch: string | true): Outcome {
  const units = unitsWithBranches(state).flatMap(({ unit }) => (unit.branch ? unit : []));
  const unit = units.find((one) => one.branch === branch);
  if (!unit && (state.job.branch?.isPerUnit || (branch !== true && branch !== state.job.branch?.name))) {
    const names = listed(units.map((one) => one.branch ?? '')) || state.job.branch?.name || 'none';
    throw new SurfaceError('not_found', `Name one of the branches of run ${state.runId}.`, {
      hint: `It has ${names}.`,
    });
  }
  const text = pullRequestText(state, unit);
  return { result: { text }, lines: [text.trimEnd()] };
}

function overview(state: RunState): Line[] {
  const { name, status, undone, runId, startedAt, job, error } = state;
  const rows = [...state.steps.values()].map(({ step, status, isPaused, done, unchanged, units, usage, reason }) => [
    `  ${step.id}`,
    paintStatus(
      status === 'done' && unchanged > 0 && unchanged === done
        ? 'no change'
        : isPaused && status === 'pending'
          ? 'paused'
          : status,
    ),
    step.forEach ? `${done}/${units.size}${unchanged > 0 ? ` (${unchanged} no change)` : ''}` : '',
    reason ?? (usage.calls > 0 ? formatUsage(usage) : ''),
  ]);
  return [
    [paint('bold', name), ': ', paintStatus(status, describeStatus(state)), undone ? ', then undone' : ''],
    `Run ${runId}, started ${new Date(startedAt).toLocaleString()} in ${job.mode} mode${job.branch ? `, on the branch ${job.branch.name}` : ''}`,
    describeTotals(state),
    ...(error ? [[paint('red', error.message), paint('dim', ` [${error.code}]`)]] : []),
    '',
    paint('bold', 'Steps'),
    ...table(rows),
  ];
}

function troubleLines({ label, status, reason, incidents }: UnitTrouble, chars: number): Line[] {
  const told = ({ failure, strategy, nextModel }: Incident, index: number): Line[] => {
    const isRepeat = failure.detail === incidents[index - 1]?.failure.detail;
    return [
      [`    ${index + 1}. ${failure.message} `, paint('dim', `[${failure.category}]`)],
      ...(failure.detail?.trim() ? [quoted(isRepeat ? '(as before)' : failure.detail, chars, '       │ ')] : []),
      ...(strategy ? [paint('cyan', `       → ${strategy}${nextModel ? ` to ${nextModel}` : ''}`)] : []),
    ];
  };
  const heading = [`  ${label}: `, paintStatus(status, status === 'done' ? 'repaired' : status)];
  return [heading, ...incidents.flatMap(told), ...(reason ? [`    ${reason}`] : [])];
}

function quoted(text: string, chars: number, prefix: string): Line {
  return paint('dim', indent(clipMiddle(printable(text), chars), prefix));
}

/** The changes that stand, and unit by unit those that were put back. */
async function diffsOf(state: RunState): Promise<{ diff: string; putBack: { label: string; diff: string }[] }> {
  const blobs = blobsIn(runFolder(state.workspace, state.runId));
  const diffOfAll = async (changes: FileChange[]): Promise<string> => {
    let diff = '';
    // File by file, since `diffOf` keeps its whole answer short.
    for (const change of netChanges(changes)) diff += await diffOf(blobs, [change]);
    return diff;
  };
  const putBack = [];
  for (const [step, { units }] of state.steps) {
    for (const { name, changes } of units.values()) {
      const diff = await diffOfAll(changes.filter(({ reverted }) => reverted));
      if (diff) putBack.push({ label: labelOf({ step, unit: name }), diff });
    }
  }
  return { diff: await diffOfAll(standing(state.changes)), putBack };
}
