import type { RepairMode } from './failure';

export const PROVIDER_TYPES = [
  'openai',
  'openai-compatible',
  'anthropic',
  'google',
  'openrouter',
  'ollama',
  'azure',
  'bedrock',
  'vertex',
  'acp',
] as const;

export type ProviderType = (typeof PROVIDER_TYPES)[number];

export interface ProviderSettings {
  type: ProviderType;
  baseUrl?: string;
  /** The environment variable that holds the key. */
  apiKeyEnv?: string;
  /** A shell command that prints a short-lived key. */
  apiKeyCommand?: string;
  headers?: Record<string, HeaderValue>;
  /** For `bedrock` and `vertex`. */
  region?: string;
  /** For `vertex`. */
  project?: string;
  /** For `bedrock`: a profile of the AWS configuration. */
  profile?: string;
  /** For `acp`: the agent's program and its arguments. */
  command?: string[];
  /** For `acp`: variables to add. */
  env?: Record<string, string>;
  /** For `acp`: one of the agent's own modes. */
  mode?: string;
  /** For `acp`: what it may write to in a sandbox, beside the checkout. */
  writable?: string[];
  /** For `acp`: the variables with keys or tokens that the agent is handed. It gets no others. */
  keys?: string[];
}

/** Plain text, or where a secret is kept: under a name in the editor's secret storage, else in a variable. */
export type HeaderValue = string | { env?: string; secret?: string };

export const REASONING_EFFORTS = ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'] as const;

export type ReasoningEffort = (typeof REASONING_EFFORTS)[number];

export interface ModelOptions {
  /** `whole-file` gives the model no tools: it is shown files and answers with new ones. It suits small models. */
  edits?: 'tools' | 'whole-file';
  contextTokens?: number;
  reasoningEffort?: ReasoningEffort;
  /** US dollars for a million tokens. */
  price?: { input: number; output: number };
}

/** Where a writer works. `auto`: in place, but in a copy if writers overlap. `copy`: always. `none`: never. */
export const ISOLATIONS = ['auto', 'copy', 'none'] as const;

export type Isolation = (typeof ISOLATIONS)[number];

export interface Settings {
  providers: Record<string, ProviderSettings>;
  /** `provider/model`. The first is used; the rest are fallbacks, in order. */
  models: string[];
  modelOptions: Record<string, ModelOptions>;
  mode: RepairMode;
  maxRepairs: number;
  /** The default is `auto`. */
  isolation?: Isolation;
  /** Commands, checks and outside agents run in a sandbox. No step and no workspace can turn it off. */
  sandbox?: boolean;
  /** Whether commands in a sandbox reach the network. */
  network?: boolean;
  firstTokenTimeoutMs: number;
  idleTimeoutMs: number;
  maxWaitMs: number;
  maxCostUsd?: number;
  maxTokens?: number;
  learn: boolean;
  /** The share of units, 0 to 1, from which a lesson is withheld so that its effect can be compared. */
  lessonHoldout: number;
}

export type SandboxSettings = Pick<Settings, 'sandbox' | 'network'>;

export type Caps = Pick<Settings, 'maxCostUsd' | 'maxTokens'> & { maxRequests?: number };

export const DEFAULT_SETTINGS: Readonly<Settings> = {
  providers: {},
  models: [],
  modelOptions: {},
  mode: 'auto',
  maxRepairs: 3,
  firstTokenTimeoutMs: 300_000,
  idleTimeoutMs: 60_000,
  maxWaitMs: 300_000,
  learn: true,
  lessonHoldout: 0.1,
};

/** Splits `provider/model` at the first slash; a model's own name may hold more. */
export function splitModel(id: string): { provider: string; name: string } {
  const [provider = '', ...rest] = id.split('/');
  return { provider, name: rest.join('/') };
}
