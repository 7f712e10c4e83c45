import { invalid } from '../base/invalid';
import { type Settings, splitModel } from '../base/settings';
import type { Provider, TokenUsage } from './provider';
import { addressOf, isOllamaCloud } from './wire/endpoint';

/** The price list's names for providers, where they differ from Darn's. */
const LISTED_AS: Record<string, string> = { bedrock: 'aws', vertex: 'google' };

/** A cap on cost can hold only if each model that bills by the token has a price, or says what it charged. */
export async function assertPriced(model: string, provider: Provider, settings: Settings): Promise<void> {
  const type = addressOf(splitModel(model).provider, settings)?.type;
  const isOnPlan = provider.billsByRequest || provider.isAgent || type === 'ollama';
  if (settings.maxCostUsd === undefined || isOnPlan || type === 'openrouter') return;
  if ((await priceCall(model, { inputTokens: 1, outputTokens: 1 }, settings)) !== undefined) return;
  throw invalid(
    `maxCostUsd cannot count ${model}, whose price is unknown.`,
    `In config.json, give its dollars per million tokens, or 0 if it is free: "modelOptions": { "${model}": { "price": { "input": 3, "output": 15 } } }. Or cap with --max-tokens.`,
  );
}

/** What a call to `provider/model` cost, in US dollars. An unknown price is `undefined`, never 0. */
export async function priceCall(model: string, usage: TokenUsage, settings: Settings): Promise<number | undefined> {
  const price = settings.modelOptions[model]?.price;
  const isUncounted = settings.providers[splitModel(model).provider]?.type === 'acp' && usage.inputTokens === 0;
  if (price && !(isUncounted && price.input > 0))
    return (usage.inputTokens * price.input + usage.outputTokens * price.output) / 1e6;
  if (usage.chargedUsd !== undefined) return usage.chargedUsd;
  const { provider, name } = splitModel(model);
  const address = addressOf(provider, settings);
  if (!address) return provider === 'local' ? 0 : undefined;
  if (address.type === 'ollama') return isOllamaCloud(address, name) ? undefined : 0;
  if (address.type === 'openai-compatible') return undefined;

  const { calcPrice } = await import('@pydantic/genai-prices');
  const tokens = {
    input_tokens: usage.inputTokens,
    output_tokens: usage.outputTokens,
    cache_read_tokens: usage.cacheReadTokens ?? 0,
    cache_write_tokens: usage.cacheWriteTokens ?? 0,
  };
  try {
    const found = calcPrice(tokens, name, { providerId: LISTED_AS[address.type] ?? address.type });
    // The list also names models for which it has no price.
    const isPriced = found && (Object.keys(found.model_price).length > 0 || name.endsWith(':free'));
    return isPriced ? found.total_price : undefined;
  } catch {
    // It refuses counts that do not add up, such as more cached tokens than input tokens.
    return undefined;
  }
}
