import type { RunState } from '../../core';

/** The time from `from` to `to` in which a run was under way. What lay between its end and a resume is left out. */
export function activeBetween({ pauses }: RunState, from: number, to: number): number {
  const idle = pauses.reduce((sum, pause) => sum + Math.max(0, Math.min(to, pause.to) - Math.max(from, pause.from)), 0);
  return to - from - idle;
}

/** The present, or the last that was heard of a run that is over. */
export function nowOf({ status, updatedAt }: RunState, now: number = Date.now()): number {
  return status === 'running' ? now : updatedAt;
}
