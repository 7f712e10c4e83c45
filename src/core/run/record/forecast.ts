import { plural } from '../../base/text';
import { formatDuration } from '../../base/time';
import { concurrencyOf } from '../../pipeline/pipeline';
import { formatCost } from '../../providers/ledger';
import type { RunState, StepState, UnitState } from './state';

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

/** Nothing if every unit has been tried, or none. */
export function forecastOf(state: RunState): Forecast | undefined {
  const forecast = {
    measured: 0,
    units: 0,
    left: 0,
    passRate: 0,
    costUsd: state.usage.costUsd,
    tokens: tokensOf(state),
    durationMs: workedMs(state),
  };
  for (const step of state.steps.values()) {
    const ended = [...step.units.values()].filter(({ status }) => status === 'done' || status === 'failed');
    if (!step.step.forEach || ended.length === 0) continue;
    const left = step.units.size - ended.length;
    const forRest = (amount: (unit: UnitState) => number): number =>
      left && (ended.reduce((sum, unit) => sum + amount(unit), 0) / ended.length) * left;
    // An earlier sweep's failed tries were made with another prompt, and say nothing of this one.
    const latest = ({ attempts, startedAt = 0 }: UnitState): UnitState['attempts'] =>
      attempts.filter((attempt) => (attempt.startedAt ?? 0) >= startedAt);
    forecast.measured += ended.length;
    forecast.units += step.units.size;
    forecast.left += left;
    forecast.passRate += (step.done / ended.length) * step.units.size;
    forecast.tokens += Math.round(forRest((unit) => latest(unit).reduce((sum, one) => sum + tokensOf(one), 0)));
    if (forecast.costUsd !== null)
      forecast.costUsd += forRest((unit) => latest(unit).reduce((sum, { usage }) => sum + usage.knownCostUsd, 0));
    const workMs = forRest(
      ({ startedAt = 0, endedAt = 0 }) => endedAt - startedAt - askedMs(state, startedAt, endedAt),
    );
    forecast.durationMs += Math.round(workMs / Math.max(1, Math.min(left, concurrencyOf(step.step))));
  }
  return forecast.left > 0 ? { ...forecast, passRate: forecast.passRate / forecast.units } : undefined;
}

/** How long a run has worked, without its waits for the user. */
export function workedMs(state: RunState): number {
  return state.activeMs - askedMs(state, 0, Infinity);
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
