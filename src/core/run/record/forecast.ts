import { plural } from '../../base/text';
import { formatDuration } from '../../base/time';
import { concurrencyOf } from '../../pipeline/pipeline';
import { formatCost } from '../../providers/ledger';
import type { RunState, StepState } from './state';

/** What the whole of a run's `forEach` steps is likely to come to, going by the units that have ended. */
export interface Forecast {
  /** How many units it rests on, how many there are, and how many have yet to be tried. */
  measured: number;
  units: number;
  left: number;
  /** From 0 to 1. */
  passRate: number;
  /** These three are for the whole, with what has been spent. The cost is null if a price is unknown. */
  costUsd: number | null;
  tokens: number;
  durationMs: number;
}

/** What the units that are left will add, going by those that have ended. Nothing if every unit has been tried, or none. */
export function restOf(state: RunState): (Forecast & { costUsd: number }) | undefined {
  const rest = { measured: 0, units: 0, left: 0, passRate: 0, costUsd: 0, tokens: 0, durationMs: 0 };
  for (const { step, units, done, failed } of state.steps.values()) {
    const ended = done + failed;
    if (!step.forEach || ended === 0) continue;
    const left = units.size - ended;
    const times = left / ended;
    const atOnce = Math.max(1, Math.min(left, concurrencyOf(step)));
    for (const { status, attempts, startedAt = 0, endedAt = 0 } of left > 0 ? units.values() : []) {
      if (status !== 'done' && status !== 'failed') continue;
      rest.durationMs += (times * (endedAt - startedAt - askedMs(state, startedAt, endedAt))) / atOnce;
      for (const attempt of attempts) {
        // An earlier sweep's failed tries were made with another prompt, and say nothing of this one.
        if ((attempt.startedAt ?? 0) < startedAt) continue;
        rest.tokens += times * tokensOf(attempt);
        rest.costUsd += times * attempt.usage.knownCostUsd;
      }
    }
    rest.measured += ended;
    rest.units += units.size;
    rest.left += left;
    rest.passRate += (done / ended) * units.size;
  }
  return rest.left > 0 ? { ...rest, passRate: rest.passRate / rest.units } : undefined;
}

/** What has been spent, without the waits for the user, and the rest on top. */
export function forecastOf(state: RunState): Forecast | undefined {
  const rest = restOf(state);
  const { costUsd } = state.usage;
  return (
    rest && {
      ...rest,
      costUsd: costUsd === null ? null : costUsd + rest.costUsd,
      tokens: Math.round(tokensOf(state) + rest.tokens),
      durationMs: Math.round(state.activeMs - askedMs(state, 0, Infinity) + rest.durationMs),
    }
  );
}

/** Questions are put one at a time, so a unit that outlasts another's is taken to have waited for it. */
function askedMs({ questions }: RunState, start: number, end: number): number {
  return questions.reduce((sum, { from, to }) => (to > start && to <= end ? sum + to - Math.max(from, start) : sum), 0);
}

export function describeForecast({ measured, units, passRate, costUsd, tokens, durationMs }: Forecast): string {
  const passing = `${Math.round(passRate * units).toLocaleString('en-US')} passing (${Math.round(passRate * 100)}%)`;
  const spend = tokens > 0 ? `${plural(tokens, 'token')}, ${formatCost(costUsd)}, ` : '';
  return `Going by ${measured.toLocaleString('en-US')} of ${plural(units, 'unit')}, the whole comes to about ${spend}${formatDuration(durationMs)}, with ${passing}.`;
}

function tokensOf({ usage }: Pick<StepState, 'usage'>): number {
  return usage.inputTokens + usage.outputTokens;
}
