import { Interrupted } from '../../base/failure';
import { invalid } from '../../base/invalid';
import { plural } from '../../base/text';
import type { UnitId } from '../record/events';
import type { StepState, UnitState } from '../record/state';

/** How far one start or resume goes. The next resume keeps none of it. */
export interface SweepOptions {
  /** Start only this many units of each `forEach`. If they pass, the run is `paused`. */
  limit?: number;
  /** Start no more units once this many have failed. */
  maxFailures?: number;
}

/** One pass over what a run has left. */
export class Sweep {
  private failures = 0;

  constructor(private readonly options: SweepOptions & { units?: UnitId[]; hint?: string }) {
    for (const name of ['limit', 'maxFailures'] as const) {
      const value = options[name] ?? 1;
      if (Number.isInteger(value) && value > 0) continue;
      throw invalid(`${name} must be a whole number above 0.`, 'Correct it.');
    }
  }

  /** What the user has said for the units of this pass. */
  get hint(): string | undefined {
    return this.options.hint?.trim();
  }

  /** The units of a step that this pass is to start, in order, and whether that leaves any. */
  share({ step, units }: StepState): { chosen: UnitState[]; leavesSome: boolean } {
    const pending = [...units.values()].filter(({ status }) => status === 'pending');
    if (!step.forEach) return { chosen: pending, leavesSome: false };
    const named = new Set(this.options.units?.flatMap((id) => (id.step === step.id ? id.unit : [])));
    const chosen = pending.filter(({ name }) => named.size === 0 || named.has(name)).slice(0, this.options.limit);
    return { chosen, leavesSome: chosen.length < pending.length };
  }

  countFailure(): void {
    this.failures++;
  }

  get isTrial(): boolean {
    return this.options.limit !== undefined;
  }

  get mayHalt(): boolean {
    return this.options.maxFailures !== undefined;
  }

  /** Why no more units may start, if so. */
  get halt(): Interrupted | undefined {
    const { maxFailures = Infinity } = this.options;
    if (this.failures < maxFailures) return undefined;
    const message = `No more units were started, because ${plural(maxFailures, 'unit')} had failed (maxFailures).`;
    return new Interrupted('run_failed', message, { hint: 'Mend the cause, then resume.' });
  }
}
