import type { ProviderSettings, ProviderType, Settings } from '../../base/settings';

/** Where a provider is, and how to speak to it. */
export interface Endpoint {
  /** The provider's name, as in `provider/model`. */
  name: string;
  type: ProviderType;
  /** Without a trailing slash. Empty for a cloud whose SDK works it out from the region. */
  baseUrl: string;
  key?: string;
  /** The user's own, with names in small letters. They win over Darn's. */
  headers: Record<string, string>;
  /** The provider's entry in the configuration. */
  entry: ProviderSettings;
}

interface Vendor {
  baseUrl: string;
  urlVariable: string;
  keyVariables: string[];
}

const OLLAMA_CLOUD = 'https://ollama.com';

export const VENDORS: ReadonlyMap<string, Vendor> = new Map([
  [
    'anthropic',
    { baseUrl: 'https://api.anthropic.com/v1', urlVariable: 'ANTHROPIC_BASE_URL', keyVariables: ['ANTHROPIC_API_KEY'] },
  ],
  [
    'openai',
    { baseUrl: 'https://api.openai.com/v1', urlVariable: 'OPENAI_BASE_URL', keyVariables: ['OPENAI_API_KEY'] },
  ],
  [
    'google',
    {
      baseUrl: 'https://generativelanguage.googleapis.com/v1beta',
      urlVariable: 'GOOGLE_GEMINI_BASE_URL',
      keyVariables: ['GEMINI_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY', 'GOOGLE_API_KEY'],
    },
  ],
  [
    'openrouter',
    {
      baseUrl: 'https://openrouter.ai/api/v1',
      urlVariable: 'OPENROUTER_BASE_URL',
      keyVariables: ['OPENROUTER_API_KEY'],
    },
  ],
  ['ollama', { baseUrl: 'http://127.0.0.1:11434', urlVariable: 'OLLAMA_HOST', keyVariables: ['OLLAMA_API_KEY'] }],
]);

/** A cloud needs an entry, and has credentials of its own beside these keys. */
const CLOUD_KEY_VARIABLES: Partial<Record<ProviderType, string[]>> = {
  azure: ['AZURE_OPENAI_API_KEY', 'AZURE_API_KEY'],
  bedrock: ['AWS_BEARER_TOKEN_BEDROCK'],
  vertex: ['GOOGLE_VERTEX_API_KEY'],
};
const CLOUD_HOST = /^https:\/\/[^/]+\.(azure\.(com|us|cn)|amazonaws\.com|googleapis\.com)(\/|$)/i;

export const isCloud = (type: ProviderType): boolean => type in CLOUD_KEY_VARIABLES;

/** An endpoint before its key is read. */
export interface Address extends Omit<Endpoint, 'key' | 'headers'> {
  /** The variables that may hold its key, the preferred one first. */
  keyVariables: string[];
  needsKey: boolean;
}

/** The address of a configured or built-in provider that is reached over HTTP. */
export function addressOf(name: string, { providers }: Settings): Address | undefined {
  const configured = Object.hasOwn(providers, name) ? providers[name] : undefined;
  const entry = configured ?? (VENDORS.has(name) ? ({ type: name } as ProviderSettings) : undefined);
  if (!entry || entry.type === 'acp') return undefined;
  if (isCloud(entry.type)) return cloudAddress(name, entry);
  const vendor = VENDORS.get(entry.type);
  const given = entry.baseUrl ?? (vendor && (readVariable(vendor.urlVariable) ?? vendor.baseUrl)) ?? '';
  const baseUrl = completeUrl(entry.type, given);
  const isVendor = baseUrl === vendor?.baseUrl;
  // A vendor's key goes to another server only under the vendor's own name, or when the entry asks for it.
  const usualVariables = vendor && (name === entry.type || !entry.baseUrl || isVendor) ? vendor.keyVariables : [];
  return {
    name,
    // The servers that OPENAI_BASE_URL is pointed at all speak Chat Completions; few speak Responses.
    type: name === 'openai' && !configured && !isVendor ? 'openai-compatible' : entry.type,
    baseUrl,
    entry,
    ...keySource(entry, usualVariables, isVendor && entry.type !== 'ollama'),
  };
}

function cloudAddress(name: string, entry: ProviderSettings): Address {
  const { type } = entry;
  const given = entry.baseUrl ?? (type === 'azure' ? readVariable('AZURE_OPENAI_ENDPOINT') : undefined) ?? '';
  const baseUrl = completeUrl(type, given);
  const isVendor = !entry.baseUrl || CLOUD_HOST.test(baseUrl);
  const usualVariables = isVendor || name === type ? (CLOUD_KEY_VARIABLES[type] ?? []) : [];
  return { name, type, baseUrl, entry, ...keySource(entry, usualVariables, isVendor && type === 'azure') };
}

function keySource(
  entry: ProviderSettings,
  usual: string[],
  isDemanded: boolean,
): Pick<Address, 'keyVariables' | 'needsKey'> {
  if (entry.apiKeyCommand) return { keyVariables: [], needsKey: false };
  return entry.apiKeyEnv
    ? { keyVariables: [entry.apiKeyEnv], needsKey: true }
    : { keyVariables: usual, needsKey: isDemanded };
}

export const isLoopback = (url: string): boolean =>
  /^https?:\/\/(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\])(:|\/|$)/i.test(url);

export const readVariable = (name: string): string | undefined =>
  (Object.hasOwn(process.env, name) && process.env[name]?.trim()) || undefined;

/** Whether Ollama's paid service runs the model. A local Ollama hands those tagged `cloud` on to it. */
export const isOllamaCloud = ({ baseUrl }: { baseUrl: string }, model: string): boolean =>
  baseUrl === OLLAMA_CLOUD || /[:-]cloud$/.test(model);

/** Accepts the short forms that each vendor's own tools accept. */
function completeUrl(type: ProviderType, given: string): string {
  const url = given.trim().replace(/\/$/, '');
  if (type === 'ollama') return ollamaUrl(url);
  // The portal shows a resource's address alone, or with a whole path to one deployment.
  if (type === 'azure') return url && `${url.replace(/(?<!\/)\/openai(\/.*)?$/, '')}/openai/v1`;
  if (type === 'anthropic') return url.endsWith('/v1') ? url : `${url}/v1`;
  if (type === 'google') return /\/v1\w*$/.test(url) ? url : `${url}/v1beta`;
  return url.replace(/\/chat\/completions$/, '');
}

/** OLLAMA_HOST is also what the server listens on, so it may be `0.0.0.0` or `:11434`. */
function ollamaUrl(host: string): string {
  if (host === 'ollama.com') return OLLAMA_CLOUD;
  const withPort = /:\d+(\/|$)/.test(host) ? host : host.replace(/\/|$/, ':11434$&');
  const url = host.includes('://') ? host : `http://${withPort}`;
  return url.replace(/\/\/(0\.0\.0\.0|\[::\]|(?=:))/, '//127.0.0.1').replace(/\/(v1|api)$/, '');
}
