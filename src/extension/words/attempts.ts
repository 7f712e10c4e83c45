// How the Runs view and the report speak of an attempt.
import {
  type AttemptState,
  formatDuration,
  type Mend,
  type RunState,
  shownStatus,
  type UnitState,
  type WorkStatus,
} from '../../core';

export type Status = WorkStatus | RunState['status'];

export function attemptName({ number, strategy }: AttemptState): string {
  return strategy ? `Repair ${number}: ${strategy}` : 'First attempt';
}

/** An attempt with no failure of its own ended as its unit did, unless a resume has begun another since. */
export function attemptStatus(run: RunState, unit: UnitState, attempt: AttemptState): Status {
  if (attempt.failure) return 'failed';
  const wasCutShort = attempt !== unit.attempts.at(-1) || unit.status === 'pending';
  return wasCutShort ? 'interrupted' : shownStatus(run, unit.status);
}

export function describeMend(mend: Mend): string {
  if (mend.strategy === 'switch-model') return `Switched from ${mend.from} to ${mend.to}.`;
  return mend.waitMs > 0 ? `Waited ${formatDuration(mend.waitMs)} to resend.` : 'Resent at once.';
}
