import type { Caps, Settings } from '../core';

/** The flags of every command that calls a model. */
export interface ModelFlags {
  model?: string[];
  maxCost?: number;
  maxTokens?: number;
  maxRequests?: number;
}

/** The flag that raises each cap. */
export const CAP_FLAGS: Record<keyof Caps, string> = {
  maxCostUsd: '--max-cost <usd>',
  maxTokens: '--max-tokens <count>',
  maxRequests: '--max-requests <count>',
};

export function settingsOf({ model, maxCost, maxTokens, maxRequests }: ModelFlags): Partial<Settings> & Caps {
  return { models: model, maxCostUsd: maxCost, maxTokens, maxRequests };
}
