import { ProviderFault } from '../provider';

/** How many tokens of a window the prompt may take, leaving room for an answer. */
export const promptLimit = (window: number, maxTokens = 1024): number =>
  window - Math.min(maxTokens, Math.floor(window / 4));

/** For models that would drop part of a long prompt without saying so. */
export const overflow = (limit: number, size: number): ProviderFault =>
  new ProviderFault(
    { kind: 'context-limit' },
    `The maximum context length is ${limit} tokens, but the request has about ${size} tokens.`,
  );
