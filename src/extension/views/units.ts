import {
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
  readTranscript,
  type RunState,
  shownStatus,
  type UnitState,
  type Usage,
} from '../../core';
import { showLesson } from '../lessons/text';
import { openDiffs } from '../review/diffs';
import { attemptName, attemptStatus, type Status } from '../words/attempts';
import { activeBetween, nowOf } from '../words/durations';
import { dotted, paragraphs } from '../words/screen-text';
import { inEditorWords } from '../words/wording';
import { ICONS } from './icons';
import { paged } from './pages';
import { type Row, showing } from './tree';

/** A unit and, beneath it, its attempts. */
export function unitRow(run: RunState, step: string, unit: UnitState): Row {
  const { name, attempts, failure, reason, output, usage } = unit;
  const status = shownStatus(run, unit.status);
  const label = labelOf({ step, unit: name });
  const repairs = attempts.filter(({ strategy }) => strategy).length;
  const news =
    status === 'running' ? (unit.activity ?? 'working') : inEditorWords(failure ? leadOf(failure) : (reason ?? ''));
  const verdict = status === 'done' && !unit.unchanged ? unit.verdict : undefined;
  const noChange = unit.unchanged && ['no change', output?.trim()].filter(Boolean).join(': ');
  const details = paragraphs(failure && describeFailure(failure), reason && inEditorWords(reason), output);
  const showDetails = details ? showing(label, details, run.runId) : undefined;
  const draft = status === 'running' ? netChanges(unit.draft ?? unit.changes) : [];
  const children = (): Row[] => [
    ...paged([...attempts.entries()], ([index, attempt]) =>
      attemptRow(run, label, attempt, index, attemptStatus(run, unit, attempt)),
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

function attemptRow(run: RunState, unit: string, attempt: AttemptState, index: number, status: Status): Row {
  const { model, failure, transcript, mends } = attempt;
  const label = attemptName(attempt);
  const conversation = (): string | undefined => transcript && `Conversation\n\n${readTranscript(run, transcript)}`;
  const open: Row['open'] = (documents) =>
    documents.show(`${unit}, ${label}`, paragraphs(failure && describeFailure(failure), conversation()), run.runId);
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
    description: isResend ? `after ${formatDuration(mend.waitMs)}` : `to ${mend.to}`,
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
