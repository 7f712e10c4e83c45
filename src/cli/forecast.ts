import { describeFindings, formatDuration, formatUsage, progressOf, type RunEvent, type RunState } from '../core';

/** Fewer units than this say too little about the rest. */
const LEAST_SAMPLE = 3;

/** Tells how far a run has come, and from the units of this sitting, how long the rest may take. */
export class Forecast {
  private since?: number;
  private ended = 0;

  note({ type, at }: RunEvent): void {
    if (type === 'unit-started') this.since ??= at;
    if (type === 'unit-ended') this.ended++;
  }

  describe(state: RunState, now: number = Date.now()): { share: number; text: string } {
    const { total, done, failed, skipped } = progressOf(state);
    const over = done + failed + skipped;
    const elapsed = now - (this.since ?? now);
    const seconds = (ms: number): string => formatDuration(Math.max(1, Math.round(ms / 1000)) * 1000);
    const isForeseeable = this.ended >= LEAST_SAMPLE && over < total;
    const time = isForeseeable ? `about ${seconds((elapsed / this.ended) * (total - over))} left` : seconds(elapsed);
    const count = `${over}/${total}${failed > 0 ? ` (${failed} failed)` : ''}`;
    const findings = [...state.steps.values()].flatMap((step) => describeFindings(step) ?? []);
    return { share: over / (total || 1), text: [count, ...findings, time, formatUsage(state.usage)].join(' · ') };
  }
}
