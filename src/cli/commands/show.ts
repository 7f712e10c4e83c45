import {
  asOnDisk,
  blobsIn,
  changedFiles,
  describeForecast,
  describeStatus,
  describeTotals,
  diffOf,
  diffOfWork,
  type FileChange,
  forecastOf,
  isResumable,
  labelOf,
  listed,
  netChanges,
  outlineOf,
  printable,
  pullRequestText,
  readRun,
  resultOf,
  runFolder,
  type RunState,
  SurfaceError,
  transcriptsOf,
  troublesOf,
  unitsWithBranches,
  workspaceAround,
} from '../../core';
import type { Outcome } from '../outcome';
import { prepareReports } from '../reports';
import { sectionLines } from '../sections';
import { type Line, paint, paintDiff, paintError, paintStatus } from '../style';
import type { Terminal } from '../terminal';

export interface ShowFlags {
  diff?: boolean;
  full?: boolean;
  transcript?: boolean;
  report?: string[];
  pullRequest?: string | true;
}

const BRIEF = { items: 20, names: 5, chars: 1200 };
const FULL = { items: Infinity, names: Infinity, chars: Infinity };

export async function show(runId: string | undefined, flags: ShowFlags, terminal: Terminal): Promise<Outcome> {
  const report = prepareReports(terminal, flags.report ?? []);
  const state = await asOnDisk(readRun(workspaceAround(process.cwd(), runId), runId));
  if (flags.pullRequest) return describeForReview(state, flags.pullRequest);
  const extent = flags.full ? FULL : BRIEF;
  const diffs = flags.diff ? await diffsOf(state) : undefined;
  const transcripts = flags.transcript ? transcriptsOf(state) : undefined;
  const outline = outlineOf(state, [...state.steps.values()], extent.names);
  const lines = [...overview(state), ...sectionLines(outline, extent)];
  if (diffs?.diff) lines.push('', paintDiff(diffs.diff));
  for (const { label, diff } of diffs?.putBack ?? [])
    lines.push('', paint('bold', `Put back: ${label}`), paintDiff(diff));
  for (const { unit, text } of transcripts ?? []) lines.push('', paint('bold', `Transcript: ${unit}`), printable(text));
  if (isResumable(state)) lines.push('', `To carry on: darn resume ${state.runId}`);
  const { name, undone } = state;
  const account = { name, undone, failures: troublesOf(state), files: changedFiles(state) };
  return { result: { ...resultOf(state), ...account, ...diffs, transcripts }, lines, error: report(state) };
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
  const place = job.branch ? `, on the branch ${job.branch.name}` : '';
  const forecast = forecastOf(state);
  const lines = [
    [paint('bold', name), ': ', paintStatus(status, describeStatus(state)), undone ? ', then undone' : ''],
    `Run ${runId}, started ${new Date(startedAt).toLocaleString()} in ${job.mode} mode${place}`,
    describeTotals(state),
  ];
  if (error) lines.push([paintError(error)]);
  if (forecast) lines.push(describeForecast(forecast));
  return lines;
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
  return { diff: await diffOfWork(state, diffOfAll), putBack };
}
