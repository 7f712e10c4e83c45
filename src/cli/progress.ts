import { describeFindings, formatDuration, formatUsage, progressOf, restOf, type RunState } from '../core';

/** Fewer units than this say too little about the rest. */
const LEAST_SAMPLE = 3;

/** How far a run has come, and how long the rest may take. */
export function describeProgress(state: RunState): { share: number; text: string } {
  const { total, done, failed, skipped } = progressOf(state);
  const over = done + failed + skipped;
  const rest = restOf(state);
  const seconds = (ms: number): string => formatDuration(Math.max(1, Math.round(ms / 1000)) * 1000);
  const elapsed = state.activeMs + Date.now() - state.updatedAt;
  const time = rest && rest.measured >= LEAST_SAMPLE ? `about ${seconds(rest.durationMs)} left` : seconds(elapsed);
  const count = `${over}/${total}${failed > 0 ? ` (${failed} failed)` : ''}`;
  const findings = [...state.steps.values()].flatMap((step) => describeFindings(step) ?? []);
  return { share: over / (total || 1), text: [count, ...findings, time, formatUsage(state.usage)].join(' · ') };
}
