import { formatDuration } from '../../base/time';
import { type RunState, type StepState, type UnitState, update } from './state';
import { describeActivity, type EventOf, type RunEvent } from './events';
import { addCall, noUsage } from '../../providers/ledger';

export const PENDING = { status: 'pending', reason: undefined, endedAt: undefined } as const;
export const NO_OUTCOME = {
  stage: undefined,
  verdict: undefined,
  failure: undefined,
  code: undefined,
  hint: undefined,
  output: undefined,
  activity: undefined,
};

/** The part of the reducer that keeps each unit: its attempts, what it is doing and how it ended. */
export function applyToUnit(run: RunState, step: StepState, unit: UnitState, event: RunEvent): void {
  const attempt = unit.attempts.at(-1);
  switch (event.type) {
    case 'unit-started':
      update(unit, { status: 'running', startedAt: event.at, isKept: undefined });
      update(unit, { changesBefore: run.changes.length, changes: [], staged: [] });
      break;
    case 'attempt-started':
      unit.attempts.push({
        number: event.number,
        strategy: event.strategy,
        startedAt: event.at,
        usage: noUsage(),
        mends: [],
      });
      break;
    case 'activity':
      if (unit.status === 'running') unit.activity = describeActivity(event);
      break;
    case 'called':
      for (const { usage } of attempt ? [unit, attempt] : [unit]) addCall(usage, event.usage, event.costUsd);
      update(attempt, { model: event.model });
      break;
    case 'resent':
      unit.activity = `resending in ${formatDuration(event.waitMs)}: ${event.failure.message}`;
      attempt?.mends.push(event);
      break;
    case 'model-switched':
      attempt?.mends.push(event);
      break;
    case 'lessons-given':
      for (const { id, title } of event.lessons) run.lessons.set(id, title);
      unit.lessons.push(...event.lessons.filter(({ id }) => !unit.lessons.some((had) => had.id === id)));
      break;
    case 'attempt-ended':
      unit.activity = undefined;
      update(attempt, { endedAt: event.at, failure: event.failure, transcript: event.transcript });
      break;
    case 'unit-ended':
      endUnit(step, unit, event);
      if (event.commit) run.commits.push(event.commit);
      if (attempt) attempt.endedAt ??= event.at;
      break;
    case 'work-withdrawn':
      withdraw(step, unit, event);
      break;
    default:
  }
}

const OUTCOME = [
  'status',
  'output',
  'data',
  'unchanged',
  'failure',
  'reason',
  'code',
  'hint',
  'stage',
  'verdict',
  'checked',
  'testEdits',
  'oldTestsPass',
  'isKept',
  'unlanded',
  'commit',
  'branch',
  'size',
] as const;

function endUnit(step: StepState, unit: UnitState, event: EventOf<'unit-ended'>): void {
  // Nothing of an earlier outcome stays.
  for (const key of OUTCOME) update(unit, { [key]: event[key] });
  update(unit, { endedAt: event.at, activity: undefined, withdrawn: undefined });
  step[event.status]++;
  if (event.unchanged) step.unchanged++;
}

function withdraw(step: StepState, unit: UnitState, { then, reason }: EventOf<'work-withdrawn'>): void {
  const changes = unit.unlanded ?? unit.changes;
  if (then !== 'fail' && changes.length > 0) unit.withdrawn = { changes, output: unit.output ?? '' };
  const fate = then === 'resume' ? PENDING : ({ status: 'skipped', reason } as const);
  update(unit, { ...NO_OUTCOME, ...fate, unchanged: undefined });
  update(step, { ...fate, done: 0, unchanged: 0, skipped: Number(then !== 'resume') });
}
