import type { FaultKind } from '../base/failure';
import { registerSecret } from '../base/redact';
import { SetUpError } from '../base/set-up-error';
import type { HeaderValue, ProviderSettings, Settings } from '../base/settings';
import { didYouMean } from '../base/text';
import { type Provider, ProviderFault } from './provider';
import { fitsHeader, resolveHeaders, withKeyCommand } from './wire/credentials';
import { type Address, addressOf, type Endpoint, readVariable, VENDORS } from './wire/endpoint';

export interface ProviderSource {
  settings: Settings;
  /** A stored key, which wins over the environment. */
  key?: (provider: string) => Promise<string | undefined>;
  /** Providers that only the surface can supply, such as `vscode`. */
  providers?: Record<string, Provider>;
}

/** Makes no request. A provider that cannot work says why when it is called, so that a fallback can take over. */
export async function openProvider(name: string, source: ProviderSource): Promise<Provider> {
  const extra = source.providers && Object.hasOwn(source.providers, name) && source.providers[name];
  if (extra) return extra;
  const address = addressOf(name, source.settings);
  if (address) return openEndpoint(address, source);
  const entry = agentEntry(name, source.settings);
  if (entry)
    return new (await import('./acp/agent-provider')).AgentProvider(name, entry, keyVariables(source.settings));
  if (name === 'local') return (await import('./local/local')).localProvider(source.settings);
  if (name === 'vscode') {
    return unusable('model-unavailable', 'The editor\'s models work only in the editor. Add another one to "models".');
  }
  const offered = (await import('./acp/known')).KNOWN_AGENTS.find((agent) => agent.name === name);
  if (offered) {
    throw new SetUpError('validation_error', `The agent "${name}" is not set up.`, {
      about: 'models',
      hint: `Install ${offered.package} with npm, then choose it with Darn: Manage Models or \`darn models choose ${name}/default\`.`,
    });
  }
  const known = [...providerNames(source), 'vscode'];
  throw new SetUpError('validation_error', `There is no provider "${name}".${didYouMean(name, known)}`, {
    about: 'models',
    hint: `Name a model as provider/model with one of ${[...new Set(known)].join(', ')}, or add the provider to "providers" in config.json.`,
  });
}

/** The entry of a provider that is an outside agent. */
export function agentEntry(name: string, { providers }: Settings): ProviderSettings | undefined {
  return Object.hasOwn(providers, name) && providers[name]?.type === 'acp' ? providers[name] : undefined;
}

/** Every environment variable that may hold a provider's key. */
export function keyVariables(settings: Settings): string[] {
  const usual = [...VENDORS.values()].flatMap((vendor) => vendor.keyVariables);
  const configured = Object.entries(settings.providers).flatMap(([name, { type }]) => [
    ...(addressOf(name, settings)?.keyVariables ?? []),
    ...(type === 'bedrock' ? ['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY', 'AWS_SESSION_TOKEN'] : []),
  ]);
  const inHeaders = secretHeaders(settings).flatMap(({ env }) => env ?? []);
  return [...new Set([...usual, 'ANTHROPIC_AUTH_TOKEN', ...configured, ...inHeaders])];
}

/** The names under which providers' headers are looked up in secret storage. */
export function headerSecretNames(settings: Settings): string[] {
  return [...new Set(secretHeaders(settings).flatMap(({ secret }) => secret ?? []))];
}

function secretHeaders({ providers }: Settings): Exclude<HeaderValue, string>[] {
  return Object.values(providers).flatMap(({ headers = {} }) =>
    Object.values(headers).filter((value) => typeof value !== 'string'),
  );
}

/** Every provider that can be opened: the surface's, then the configured ones, then the built-in ones. */
export function providerNames({ providers = {}, settings }: ProviderSource): string[] {
  return [...new Set([...Object.keys(providers), ...Object.keys(settings.providers), ...VENDORS.keys(), 'local'])];
}

export async function findKey(address: Address, source: ProviderSource): Promise<string | undefined> {
  return (await source.key?.(address.name))?.trim() || address.keyVariables.map(readVariable).find(Boolean);
}

async function openEndpoint(address: Address, source: ProviderSource): Promise<Provider> {
  const { name, type, baseUrl, entry } = address;
  const key = await findKey(address, source);
  if (key) registerSecret(key);
  const isByRegion = !baseUrl && (type === 'bedrock' || type === 'vertex');
  if (!isByRegion && (!/^https?:\/\//i.test(baseUrl) || !URL.canParse(baseUrl))) {
    const setting = Object.hasOwn(source.settings.providers, name) ? 'its "baseUrl"' : VENDORS.get(name)?.urlVariable;
    return unusable('model-unavailable', `"${name}" has no valid address. Set ${setting} to an http or https URL.`);
  }
  if (!key && address.needsKey) {
    return unusable('auth', `"${name}" has no key. Set ${address.keyVariables[0]}, or run Darn: Set API Key.`);
  }
  if (key && !fitsHeader(key)) {
    return unusable('auth', `The key for "${name}" holds a line break or a character that no key has. Copy it again.`);
  }
  const endpoint: Endpoint = { name, type, baseUrl, entry, key, headers: {} };
  try {
    endpoint.headers = await resolveHeaders(address, async (secret) => source.key?.(secret));
  } catch (error) {
    if (error instanceof ProviderFault) return refusing(error);
    throw error;
  }
  const provider: Provider = {
    ...(await openWire(endpoint, source.settings)),
    listModels: async (signal) => (await import('./wire/models')).listModels(endpoint, signal),
  };
  return entry.apiKeyCommand ? withKeyCommand(provider, endpoint, entry.apiKeyCommand) : provider;
}

async function openWire(endpoint: Endpoint, settings: Settings): Promise<Omit<Provider, 'listModels'>> {
  const { type } = endpoint;
  if (type === 'ollama') return (await import('./wire/ollama')).ollamaProvider(endpoint, settings);
  const speaksChat = type === 'openai-compatible' || type === 'openrouter';
  return speaksChat
    ? (await import('./wire/chat')).chatProvider(endpoint)
    : (await import('./wire/sdk')).sdkProvider(endpoint);
}

function unusable(kind: FaultKind, reason: string): Provider {
  return refusing(new ProviderFault({ kind }, reason));
}

function refusing(fault: ProviderFault): Provider {
  const refuse = (): Promise<never> => Promise.reject(fault);
  return { send: refuse, listModels: refuse };
}
