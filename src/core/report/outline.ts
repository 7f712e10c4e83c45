// What a report tells of a run, as plain text. The terminal and Markdown only lay it out.
import { listed } from '../base/text';
import { formatDuration } from '../base/time';
import { formatUsage } from '../providers/ledger';
import { describeGroup, exampleOf } from '../run/record/causes';
import { describeTestEdits } from '../run/record/describe';
import { outputOf, type RunState, type StepState, testEditsIn } from '../run/record/state';
import { branchResults } from '../run/record/unit-branches';
import { changedFiles, describeChange, troublesOf, unchangedUnits, type UnitTrouble, verdictLines } from './account';
import { BRANCH_COLUMNS, branchCells } from './branch-table';
import { type BatchAccount, batchAccountOf, describeModel, drawFunnel, drawSweeps } from './sweeps';

/** A table or a list, under a title. */
export type Section = { title: string; columns: string[]; rows: string[][] } | { title: string; entries: Entry[] };

/** One item of a list. Only `remark` is in Darn's own words: the rest may come from a user, a model or a command. */
export interface Entry {
  text: string;
  remark?: string;
  /** Lines that keep their layout, such as a check's output. */
  quote?: string;
  entries?: Entry[];
}

const NAMED_UNITS = 10;
const LAST_SWEEPS = 20;

/** The sections that have something to say, with the output of `quoted` and `mostNames` in each list of the verdict. */
export function outlineOf(run: RunState, quoted: StepState[], mostNames?: number): Section[] {
  const steps = [...run.steps.values()];
  const shards = run.job.shards ?? [];
  const answers = quoted.map((step) => ({ text: step.step.id, quote: outputOf(step) }));
  const files = changedFiles(run).map((file) => ({ text: file.path, remark: describeChange(file) }));
  const passedOver = steps.flatMap((step) => step.passedOver);
  return [
    branchTable(run),
    list('Checks', verdictLines(run, mostNames)),
    { title: 'Steps', columns: ['Step', 'Status', 'Done', 'Usage', 'Time', 'Reason'], rows: steps.map(stepRow) },
    list(
      'Shards',
      shards.map(({ branch, status, runId }) => `${branch?.name}: ${status} (run ${runId})`),
    ),
    ...batchOutline(run, batchAccountOf(run)),
    { title: 'Failures and repairs', entries: troublesOf(run).map(troubleEntry) },
    { title: 'Changed files', entries: files },
    { title: 'Output', entries: answers.filter(({ quote }) => quote.trim()) },
    list('Tests', [describeTestEdits(testEditsIn(steps))]),
    list(
      'No change',
      unchangedUnits(run).map(({ label, reason }) => `${label}: ${reason}`),
    ),
    list(
      'Passed over',
      passedOver.map(({ path, reason }) => `${path} (${reason})`),
    ),
    list('Lessons given', [...run.lessons.values()]),
    list('Notices', run.notices),
  ].filter(hasContent);
}

/** What is told as a run ends: its branches, or else what is not plain sailing in its batches. */
export function closingOutline(run: RunState): Section[] {
  if (run.job.branch?.isPerUnit) return [branchTable(run)].filter(hasContent);
  const { funnels, groups, models } = batchAccountOf(run);
  const narrowing = funnels.filter(({ stages }) => stages.some(({ count }) => count !== stages[0]?.count));
  return batchOutline(run, { funnels: narrowing, groups, models: models.length > 1 ? models : [] }).filter(hasContent);
}

function batchOutline({ sweeps }: RunState, { funnels, groups, models }: BatchAccount): Section[] {
  const pictures = [
    ...funnels.map(({ step, stages }) => ({ text: `Stages of ${step}`, quote: drawFunnel(stages).join('\n') })),
    { text: 'Sweeps', quote: drawSweeps(sweeps).slice(-LAST_SWEEPS).join('\n') },
  ];
  const causes = groups.map((group, index) => ({
    text: `${index + 1}. ${describeGroup(group)}`,
    entries: [
      { text: exampleOf(group) },
      ...(group.units.length > 1 ? [{ text: listed(group.units, NAMED_UNITS) }] : []),
    ],
  }));
  return [
    { title: 'Progress', entries: pictures.filter(({ quote }) => quote) },
    { title: 'Failures by cause', entries: causes },
    list('Models', models.map(describeModel)),
  ];
}

function branchTable(run: RunState): Section {
  return { title: 'Branches', columns: BRANCH_COLUMNS, rows: branchResults(run).map(branchCells) };
}

function stepRow(state: StepState): string[] {
  const { step, done, unchanged, units, usage, startedAt, endedAt, reason = '' } = state;
  return [
    step.id,
    statusOf(state),
    step.forEach ? `${done}/${units.size}${unchanged > 0 ? ` (${unchanged} no change)` : ''}` : '',
    usage.calls > 0 ? formatUsage(usage) : '',
    startedAt && endedAt ? formatDuration(endedAt - startedAt) : '',
    reason,
  ];
}

function statusOf({ status, isPaused, done, unchanged }: StepState): string {
  if (status === 'done' && unchanged > 0 && unchanged === done) return 'no change';
  return isPaused && status === 'pending' ? 'paused' : status;
}

function troubleEntry({ label, status, reason, incidents }: UnitTrouble): Entry {
  const entries = incidents.flatMap(
    ({ failure: { message, category, detail }, strategy, nextModel }, index): Entry[] => {
      const isRepeated = detail === incidents[index + 1]?.failure.detail;
      const failure = { text: `${message} [${category}]`, quote: isRepeated ? undefined : detail };
      return strategy ? [failure, { text: `→ ${strategy}${nextModel ? ` to ${nextModel}` : ''}` }] : [failure];
    },
  );
  if (reason) entries.push({ text: reason });
  return { text: label, remark: status === 'done' ? 'repaired' : status, entries };
}

function list(title: string, texts: string[]): Section {
  return { title, entries: texts.filter(Boolean).map((text) => ({ text })) };
}

function hasContent(section: Section): boolean {
  return ('rows' in section ? section.rows : section.entries).length > 0;
}
