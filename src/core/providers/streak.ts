import { formatDuration } from '../base/time';
import { LlmFailureGate, MAX_CONSECUTIVE_FAILURES } from './failure-gate';

export const PROBE_EVERY_MS = 30_000;
const FAILURES_BEFORE_FALLBACK = 3;
/** After a refusal with no hint, when the call before it was answered. */
const BREATH_MS = 100;

/** What a gate does about a fault. Without one, only the call that met it waits. */
export type Reaction =
  /** All callers wait. With `probes`, they then go one at a time. */
  | { does: 'hold'; ms: number; probes: boolean }
  /** Callers go to the fallback, and the model can be probed after this long. */
  | { does: 'set-aside'; ms: number }
  | { does: 'stop'; reason: string };

/** A fault, as far as it bears on the reaction. */
export interface Setback {
  reason: string;
  /** The wait that the provider asked for, or 0. */
  askedMs: number;
  hasFallback: boolean;
}

/** What one model has met since it last answered, and what follows from that. It has no timer and does no I/O. */
export class Streak {
  readonly counter = new LlmFailureGate();
  /** When the trouble began, on the steady clock. */
  since?: number;
  /** It was set aside, and has been called back for a probe. */
  isOnTrial = false;
  /** Test requests that were answered since a real one was. */
  testsPassed = 0;
  private refusals = 0;

  /** With `isPatient`, an outage is waited out for all of `maxWaitMs`, since the run has been working. */
  constructor(
    private readonly maxWaitMs: number,
    private readonly isPatient = false,
  ) {}

  /** `isAlone` says that no other call is in flight. */
  rateLimited(
    { reason, askedMs, hasFallback }: Setback,
    { isNewWave, isAlone, followsSuccess }: { isNewWave: boolean; isAlone: boolean; followsSuccess: boolean },
  ): Reaction | undefined {
    const { maxWaitMs, leftMs } = this;
    if (askedMs > maxWaitMs)
      return { does: 'stop', reason: `${reason} for ${formatDuration(askedMs)}, which is beyond maxWaitMs` };
    if (leftMs <= 0) return { does: 'stop', reason: `${reason} for ${formatDuration(maxWaitMs)} with no success` };
    if (this.isOnTrial && hasFallback) return { does: 'set-aside', ms: askedMs || backoffMs(++this.refusals) };
    if (askedMs > 0) {
      if (isNewWave) this.refusals++;
      return { does: 'hold', ms: askedMs, probes: isNewWave && this.refusals > 1 };
    }
    // While others are in flight, to send fewer at once is enough.
    if (!isAlone) return undefined;
    const ms = followsSuccess ? BREATH_MS : backoffMs(++this.refusals);
    return { does: 'hold', ms: Math.min(ms, leftMs), probes: true };
  }

  /** Each model is counted as if it were alone. A fallback only means that nobody has to wait for it. */
  failed({ reason, askedMs, hasFallback }: Setback): Reaction | undefined {
    const { counter, leftMs, isOnTrial } = this;
    counter.record(reason, { terminal: false, patient: this.isPatient && leftMs > 0 });
    if (counter.fatal) return { does: 'stop', reason: counter.fatal };

    const inARow = counter.failuresInARow;
    const wantedMs = Math.max(backoffMs(inARow), Math.min(askedMs, this.maxWaitMs));
    const ms = inARow < MAX_CONSECUTIVE_FAILURES ? wantedMs : Math.min(wantedMs, leftMs);
    if (hasFallback && (inARow >= FAILURES_BEFORE_FALLBACK || isOnTrial)) return { does: 'set-aside', ms };
    return inARow > 1 || isOnTrial ? { does: 'hold', ms, probes: true } : undefined;
  }

  /** Whether the next failure would decide for a fallback. A provider that answers nothing but tests is as good as down. */
  get isWorthTest(): boolean {
    return this.counter.failuresInARow === FAILURES_BEFORE_FALLBACK - 1 && this.testsPassed < MAX_CONSECUTIVE_FAILURES;
  }

  /** The time that went on other models, past its own wait, does not use up its patience. */
  beginTrial(overdueMs: number): void {
    this.isOnTrial = true;
    if (this.since !== undefined) this.since += overdueMs;
  }

  /** How much of `maxWaitMs` is left. */
  private get leftMs(): number {
    return this.since === undefined ? this.maxWaitMs : this.since + this.maxWaitMs - performance.now();
  }
}

/** About 1, 2, 4 and 8 seconds, and from then on the interval of a patient probe. */
export function backoffMs(failures: number): number {
  return failures < MAX_CONSECUTIVE_FAILURES ? 1000 * 2 ** (failures - 1) : PROBE_EVERY_MS;
}
