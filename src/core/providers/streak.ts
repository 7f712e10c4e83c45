import { LlmFailureGate, MAX_CONSECUTIVE_FAILURES } from './failure-gate';

export const PROBE_EVERY_MS = 30_000;

/** About 1, 2, 4 and 8 seconds, and from then on the interval of a patient probe. */
export function backoffMs(failures: number): number {
  return failures < MAX_CONSECUTIVE_FAILURES ? 1000 * 2 ** (failures - 1) : PROBE_EVERY_MS;
}

/** What one model has met since it last answered. */
export class Streak {
  readonly counter = new LlmFailureGate();
  refusals = 0;
  /** When the trouble began, on the steady clock. */
  since?: number;
  /** An outage is waited out for all of `maxWaitMs`, since the run has been working. */
  deservesPatience = false;
  /** It was set aside, and has been called back for a probe. */
  isOnTrial = false;
  /** Test requests that were answered since a real one was. */
  testsPassed = 0;

  /** How much of `maxWaitMs` is left. */
  leftMs(maxWaitMs: number): number {
    return this.since === undefined ? maxWaitMs : this.since + maxWaitMs - performance.now();
  }

  /** The time that went on other models, past its own wait, does not use up its patience. */
  beginTrial(overdueMs: number): void {
    this.isOnTrial = true;
    if (this.since !== undefined) this.since += overdueMs;
  }

  static afterAnswer(): Streak {
    return Object.assign(new Streak(), { deservesPatience: true });
  }
}
