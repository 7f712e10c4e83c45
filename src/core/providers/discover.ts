import { providerMessage } from '../diagnosis/details';
import { redact } from '../base/redact';
import { messageOf } from '../base/text';
import { abortable, withDeadline } from '../base/time';
import { offeredAgents } from './acp/known';
import { findKey, openProvider, providerNames, type ProviderSource } from './catalog';
import { addressOf, readVariable, VENDORS } from './wire/endpoint';

const LISTING_TIMEOUT_MS = 4000;

/** Families that suit agent work at a middling price, the best first. Names outlast versions, so none is given. */
const PREFERRED = [
  /claude-sonnet/,
  /(^|\/)gpt-\d[\d.]*(-terra|-sol)?$/,
  // Google still lists old versions that it refuses to new keys, so its newest comes first, even as a preview.
  /gemini-[\d.]+-(pro|flash)(-preview)?$/,
  /coder|devstral|codestral/,
  /claude|gpt|gemini/,
];

export interface FoundModels {
  provider: string;
  /** Without the provider's name, the best default first. */
  models: string[];
  /** Why the provider could not list its models. */
  problem?: string;
}

/**
 * The models that can be used with no set-up. Providers with models come first; `local` is never among them. An agent
 * that was found on the PATH needs an entry before it is used.
 */
export async function discoverModels(source: ProviderSource, signal: AbortSignal): Promise<FoundModels[]> {
  const asked = await Promise.all(providerNames(source).map((name) => ask(name, source, signal)));
  const agents = offeredAgents(source.settings).map(({ name }) => ({ provider: name, models: ['default'] }));
  return [...asked, ...agents]
    .filter((found) => found !== undefined)
    .sort((a, b) => +!a.models.length - +!b.models.length);
}

async function ask(provider: string, source: ProviderSource, signal: AbortSignal): Promise<FoundModels | undefined> {
  const isExpected = await isSetUp(provider, source);
  if (!isExpected && provider !== 'ollama') return undefined;
  const found = await listModelsOf(provider, source, signal);
  return isExpected || found.problem === undefined ? found : undefined;
}

export async function listModelsOf(
  provider: string,
  source: ProviderSource,
  signal: AbortSignal,
): Promise<FoundModels> {
  try {
    const opened = await openProvider(provider, source);
    const models = await withDeadline(LISTING_TIMEOUT_MS, signal, ({ signal }) =>
      abortable(opened.listModels(signal), signal),
    );
    return { provider, models: bestFirst(models) };
  } catch (error) {
    signal.throwIfAborted();
    return { provider, models: [], problem: providerMessage(redact(messageOf(error))) };
  }
}

async function isSetUp(provider: string, source: ProviderSource): Promise<boolean> {
  if (Object.hasOwn(source.providers ?? {}, provider) || Object.hasOwn(source.settings.providers, provider))
    return true;
  // OLLAMA_HOST is often set for the server's sake, so an Ollama that is not running is no problem.
  if (provider === 'ollama') return false;
  const address = addressOf(provider, source.settings);
  const vendor = VENDORS.get(provider);
  return Boolean(address && vendor && (readVariable(vendor.urlVariable) ?? (await findKey(address, source))));
}

function bestFirst(models: string[]): string[] {
  const rank = (name: string): number => {
    const index = PREFERRED.findIndex((family) => family.test(name));
    return index < 0 ? PREFERRED.length : index;
  };
  // A date is no part of a version: `4-20250514` is older than `4-5`.
  const version = (name: string): number => Number(/\d+([.-]\d\d?(?!\w))?/.exec(name)?.[0].replace('-', '.') ?? 0);
  // Of one version, Google's larger model and OpenAI's middle one.
  const isPicked = (name: string): number => Number(/-pro|-terra/.test(name));
  const isVersioned = (name: string): boolean => rank(name) < PREFERRED.length - 2;
  return models.toSorted(
    (a, b) => rank(a) - rank(b) || (isVersioned(a) ? version(b) - version(a) || isPicked(b) - isPicked(a) : 0),
  );
}
