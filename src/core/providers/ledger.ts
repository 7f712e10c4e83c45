import { Interrupted } from '../failure';
import type { Settings } from '../settings';
import { plural } from '../text';
import type { TokenUsage } from './provider';

/** Calls, tokens and money, across models and repairs. */
export interface Usage {
  calls: number;
  inputTokens: number;
  outputTokens: number;
  /** Null once any call had no known price. */
  costUsd: number | null;
  /** The cost of the calls whose price is known. */
  knownCostUsd: number;
}

export function noUsage(): Usage {
  return { calls: 0, inputTokens: 0, outputTokens: 0, costUsd: 0, knownCostUsd: 0 };
}

export function addCall(usage: Usage, tokens: TokenUsage, costUsd: number | null): void {
  usage.calls++;
  usage.inputTokens += tokens.inputTokens;
  usage.outputTokens += tokens.outputTokens;
  usage.knownCostUsd += costUsd ?? 0;
  usage.costUsd = costUsd === null || usage.costUsd === null ? null : usage.knownCostUsd;
}

export function assertWithinCaps(usage: Usage, { maxCostUsd, maxTokens }: Settings): void {
  const tokens = usage.inputTokens + usage.outputTokens;
  if (tokens >= (maxTokens ?? Infinity)) throw capReached('maxTokens', maxTokens, plural(tokens, 'token'));
  if (usage.knownCostUsd >= (maxCostUsd ?? Infinity)) {
    throw capReached('maxCostUsd', maxCostUsd, formatCost(usage.knownCostUsd));
  }
}

function capReached(setting: string, cap: number | undefined, spent: string): Interrupted {
  return new Interrupted('budget_exhausted', `The run has spent ${spent}, which reaches ${setting} (${cap}).`, {
    hint: `Raise ${setting}, then resume.`,
  });
}

export function formatCost(usd: number | null | undefined): string {
  if (usd === null || usd === undefined) return 'cost unknown';
  if (usd > 0 && usd < 0.0001) return 'under $0.0001';
  return `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;
}

export function formatUsage({ calls, inputTokens, outputTokens, costUsd, knownCostUsd }: Usage): string {
  const cost = costUsd === null && knownCostUsd > 0 ? `at least ${formatCost(knownCostUsd)}` : formatCost(costUsd);
  return `${plural(calls, 'call')}, ${plural(inputTokens + outputTokens, 'token')}, ${cost}`;
}
