import {
  describeFindings,
  type AttemptState,
  describeFailure,
  describeLevel,
  formatDuration,
  formatSpend,
  formatUsage,
  isResumable,
  labelOf,
  leadOf,
  LEVEL_WORDS,
  type Mend,
  netChanges,
  oneLine,
  plural,
  type RunState,
  shownStatus,
  type StepState,
  type UnitState,
  type Usage,
  type WorkStatus,
  readTranscript,
} from '../../core';
import { attemptName, attemptStatus, type Status } from '../words/attempts';
import type { Uses } from '../services';
import { activeBetween, nowOf } from '../words/durations';
import { openDiffs } from '../review/diffs';
import { dotted, paragraphs } from '../words/screen-text';
import { shortNames } from '../words/short-names';
import { inEditorWords } from '../words/wording';
import { groupRows } from './batches';
import { showLesson } from './lessons';
import { paged } from './pages';
import type { Icon, Row } from './tree';

/** A step and, beneath it, its units. A step with no `forEach` stands for its one unit, and holds the attempts. */
export function stepRow(darn: Uses<'documents'>, run: RunState, state: StepState): Row {
  const { step, units, done, failed, skipped, unchanged, passedOver } = state;
  const status = shownStatus(run, state.status);
  const only = units.get('');
  if (only) return { ...unitRow(darn, run, step.id, only), key: step.id, label: step.id, expanded: true };
  const why = inEditorWords(state.error?.message ?? state.reason ?? '');
  const counts = dotted(
    describeFindings(state),
    failed && `${failed} failed`,
    `${done}/${units.size}`,
    unchanged && `${unchanged} no change`,
    skipped && `${skipped} skipped`,
  );
  const children = (): Row[] => {
    const rowOf = (unit: UnitState): Row => ({
      ...unitRow(darn, run, step.id, unit),
      label: (state.noun === 'file' && labelsOf(state).get(unit.name)) || unit.name,
    });
    const { rows: groups, grouped } = groupRows(run, state, rowOf);
    const ranks = ORDER.map((): UnitState[] => []);
    for (const unit of units.values()) {
      // What a trial has left has one row of its own.
      const isShown = !grouped.has(unit.name) && !(state.isPaused && unit.status === 'pending');
      if (isShown) ranks[ORDER.indexOf(unit.status)]?.push(unit);
    }
    const rows = [...groups, ...paged(ranks.flat(), rowOf)];
    if (passedOver.length === 0) return rows;
    const over = (): Row[] =>
      paged(passedOver, ({ path, reason }) => ({ key: path, label: path, description: reason }));
    return [
      ...rows,
      { key: '\0over', label: `${plural(passedOver.length, 'file')} passed over`, icon: ICONS.skipped, children: over },
    ];
  };
  return {
    // A new key opens the row when its first unit fails.
    key: dotted(step.id, units.size === 0 && 'unstarted', failed > 0 && 'failing'),
    label: step.id,
    description: units.size > 0 ? dotted(counts, spending(state, run)) : why || status,
    tooltip: paragraphs(`${step.id}: ${status}`, why, state.usage.calls && formatUsage(state.usage)),
    icon: ICONS[state.isPaused && failed === 0 ? 'paused' : status],
    run,
    step: step.id,
    kind: dotted('step', failed > 0 && isResumable(run) && 'retryable'),
    expanded: units.size <= 10 || failed > 0,
    children: units.size > 0 ? children : undefined,
  };
}

const labels = new WeakMap<StepState['units'], Map<string, string>>();

/** A unit goes by its file's name, so that there is room beside it for why it failed. */
function labelsOf({ units }: StepState): Map<string, string> {
  const known = labels.get(units);
  const names = known?.size === units.size ? known : shortNames([...units.keys()]);
  labels.set(units, names);
  return names;
}

const ORDER: WorkStatus[] = ['failed', 'running', 'pending', 'skipped', 'done'];

export const ICONS: Record<Status, Icon> = {
  pending: ['circle-large-outline', 'testing.iconUnset'],
  running: ['loading~spin'],
  done: ['pass', 'testing.iconPassed'],
  succeeded: ['pass', 'testing.iconPassed'],
  failed: ['error', 'testing.iconFailed'],
  skipped: ['debug-step-over', 'testing.iconSkipped'],
  stopped: ['warning', 'list.warningForeground'],
  paused: ['debug-pause', 'charts.blue'],
  cancelled: ['circle-slash', 'testing.iconSkipped'],
  interrupted: ['debug-disconnect', 'list.warningForeground'],
};

export function unitRow(darn: Uses<'documents'>, run: RunState, step: string, unit: UnitState): Row {
  const { name, attempts, failure, reason, output, usage } = unit;
  const status = shownStatus(run, unit.status);
  const label = labelOf({ step, unit: name });
  const repairs = attempts.filter(({ strategy }) => strategy).length;
  const news =
    status === 'running' ? (unit.activity ?? 'working') : inEditorWords(failure ? leadOf(failure) : (reason ?? ''));
  const verdict = status === 'done' && !unit.unchanged ? unit.verdict : undefined;
  const noChange = unit.unchanged && ['no change', output?.trim()].filter(Boolean).join(': ');
  const details = paragraphs(failure && describeFailure(failure), reason && inEditorWords(reason), output);
  const showDetails = details ? (): Promise<void> => darn.documents.show(label, details, run.runId) : undefined;
  const draft = status === 'running' ? netChanges(unit.draft ?? unit.changes) : [];
  const children = (): Row[] => [
    ...paged([...attempts.entries()], ([index, attempt]) =>
      attemptRow(darn, run, label, attempt, index, attemptStatus(run, unit, attempt)),
    ),
    ...lessonsGiven(name ? unit.lessons.map(({ id, title }) => [id, title]) : []),
  ];
  return {
    key: name,
    label: name,
    description:
      dotted(
        verdict && LEVEL_WORDS[verdict.level],
        oneLine(noChange || news),
        repairs && plural(repairs, 'repair'),
        spending(unit, run),
      ) || status,
    tooltip: paragraphs(
      `${label}: ${status}`,
      verdict && `Verdict: ${describeLevel(verdict)}`,
      status !== 'running' && oneLine(noChange || news, 500),
      draft.length > 0 && `Click to see its changes to ${plural(draft.length, 'file')} so far.`,
      failure && reason && inEditorWords(reason),
      usage.calls && formatUsage(usage),
    ),
    icon: noChange ? ['dash', 'testing.iconSkipped'] : ICONS[status],
    kind: dotted('unit', unit.changes.length > 0 && 'changed', status === 'failed' && isResumable(run) && 'retryable'),
    run,
    step,
    unit,
    children: attempts.length > 0 ? children : undefined,
    open: draft.length > 0 ? () => openDiffs(run, draft) : showDetails,
  };
}

function attemptRow(
  darn: Uses<'documents'>,
  run: RunState,
  unit: string,
  attempt: AttemptState,
  index: number,
  status: Status,
): Row {
  const { model, failure, transcript, mends } = attempt;
  const label = attemptName(attempt);
  const conversation = (): string | undefined => transcript && `Conversation\n\n${readTranscript(run, transcript)}`;
  const open = (): Promise<void> =>
    darn.documents.show(
      `${unit}, ${label}`,
      paragraphs(failure && describeFailure(failure), conversation()),
      run.runId,
    );
  return {
    key: `${index} ${mends.length > 0}`,
    label,
    description: failure ? inEditorWords(leadOf(failure)) : model,
    tooltip: paragraphs(
      dotted(label, failure?.category, model, spending(attempt, run)),
      failure && inEditorWords(leadOf(failure)),
      attempt.usage.calls && formatUsage(attempt.usage),
    ),
    icon: ICONS[status],
    expanded: true,
    children: mends.length > 0 ? () => paged([...mends.entries()], mendRow, 10) : undefined,
    open: (failure ?? transcript) ? open : undefined,
  };
}

function mendRow([index, mend]: [number, Mend]): Row {
  const isResend = mend.strategy === 'retry-tool';
  return {
    key: String(index),
    label: mend.strategy,
    description: isResend ? dotted(`after ${formatDuration(mend.waitMs)}`, mend.failure.message) : `to ${mend.to}`,
    tooltip: inEditorWords(describeFailure(mend.failure)),
    icon: [isResend ? 'debug-restart' : 'arrow-swap'],
  };
}

export function lessonsGiven(lessons: [id: string, title: string][]): Row[] {
  return lessons.map(([id, title]) => ({
    key: `\0${id}`,
    label: title,
    description: 'lesson given',
    icon: ['lightbulb'],
    open: () => showLesson({ id, title }),
  }));
}

/** The time, and while the work goes on its cost. A row has no room for more, so its tooltip has the rest. */
export function spending(work: { startedAt?: number; endedAt?: number; usage: Usage }, run: RunState): string {
  const { startedAt, endedAt, usage } = work;
  return dotted(
    startedAt !== undefined && clockOf(run, startedAt, endedAt),
    endedAt === undefined && !!(usage.knownCostUsd || usage.premiumRequests) && formatSpend(usage),
  );
}

/** Each redraw takes the keyboard's focus off a row's buttons. So a clock ticks by the second, and not while the user is asked. */
function clockOf(run: RunState, startedAt: number, endedAt?: number): string | false {
  const elapsed = activeBetween(run, startedAt, endedAt ?? nowOf(run));
  if (endedAt !== undefined) return formatDuration(elapsed);
  return run.approvals.size === 0 && elapsed >= 1000 && formatDuration(elapsed - (elapsed % 1000));
}
