import * as z from 'zod';
import { isRecord, withoutEmpty } from './json';
import { DEFAULT_SETTINGS, ISOLATIONS, PROVIDER_TYPES, REASONING_EFFORTS, type Settings } from './settings';
import { checkShape, fields, filledText, type Issue, jsonSchemaOf, listOf, optional } from './shape';

/** Checks some settings. Those that are absent stay absent. */
export function checkSettings(value: unknown): { data?: Partial<Settings>; issues: Issue[] } {
  const { data, issues } = checkShape(settings, value);
  const all = [...issues, ...providerIssues(isRecord(value) ? value.providers : undefined)];
  delete data?.$schema;
  return all.length > 0 ? { issues: all } : { data, issues: [] };
}

/** For an editor's completion and hover in `config.json`. */
export function configJsonSchema(): Record<string, unknown> {
  const defaults: Record<string, unknown> = DEFAULT_SETTINGS;
  const schema = jsonSchemaOf(settings, 'command', (part, path) => {
    if (path.length === 2) part.default = defaults[String(path[1])];
  });
  return { ...schema, title: 'Darn configuration', allowComments: true, allowTrailingCommas: true };
}

const NO_KEYS =
  'Keys do not belong in this file: put the key in an environment variable and give its name as a provider\'s "apiKeyEnv".';
const KEY_ADVICE = { apiKey: NO_KEYS, key: NO_KEYS, token: NO_KEYS };

const variableName = z
  .string()
  .regex(
    /^(?!gsk_|hf_[a-zA-Z]{30}|AIza)[A-Za-z_]\w*$/,
    'must be the name of an environment variable, such as WORK_KEY: no $, and not the key itself',
  );

// The parts that few files use are built when one does, since building them all slows every start.
const headerValue = z.lazy(() =>
  z.union(
    [
      z.string().regex(/^[ -~]*$/, 'must be one line of ASCII text'),
      fields(
        optional({
          env: variableName.describe('The environment variable that holds the value.'),
          secret: filledText.describe("The name of the value in the editor's secret storage. It wins over env."),
        }),
      ).refine(({ env, secret }) => env ?? secret, 'must have "env" or "secret"'),
    ],
    { error: 'must be text, { "env": "VARIABLE" } or { "secret": "name" }' },
  ),
);

/** It becomes a part of an address. */
const cloudName = z.string().regex(/^[a-z\d][a-z\d.:-]*$/, 'must be an id of small letters, digits and dashes');

const provider = fields(
  {
    type: z
      .enum(PROVIDER_TYPES)
      .describe(
        'The API that it speaks. Most gateways and local servers are openai-compatible. acp is an outside agent.',
      ),
    ...optional({
      baseUrl: z
        .url({ protocol: /^https?$/, error: 'must be an address that starts with http:// or https://' })
        .describe('Its address, such as http://127.0.0.1:8080/v1.'),
      apiKeyEnv: variableName.describe('The environment variable that holds its key.'),
      apiKeyCommand: filledText.describe(
        'A command that prints a short-lived key. It is run again after five minutes, or if the key is refused.',
      ),
      headers: z
        .record(z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, 'is not a valid name for a header'), headerValue)
        .describe('Sent with each request. Give a secret value as { "env": "VARIABLE" } or { "secret": "name" }.'),
      region: cloudName.describe('For bedrock and vertex: the region, such as us-east-1 or global.'),
      project: cloudName.describe('For vertex: the id of the Google Cloud project.'),
      profile: filledText.describe('For bedrock: a profile of your AWS configuration.'),
      command: z
        .array(z.string().regex(/^[^\0]*$/, 'must not hold a null character'), {
          error: 'must be a list of the program and its arguments, such as ["gemini", "--acp"]',
        })
        .refine(([program]) => program?.trim(), 'must begin with a program')
        .describe('For acp: the program and its arguments, such as ["gemini", "--acp"]. No shell reads them.'),
      env: z
        .record(z.string().regex(/^[A-Za-z_]\w*$/, 'is not a valid name for a variable'), z.string())
        .describe("For acp: variables to add to the agent's environment."),
      keys: listOf(variableName).describe(
        'For acp: the variables with keys or tokens that the agent is handed. It gets no others.',
      ),
      mode: filledText.describe("For acp: one of the agent's own modes, which decides what it asks about."),
      writable: listOf(filledText).describe('For acp: the folders of its own that the agent may use inside a sandbox.'),
    }),
  },
  { ...KEY_ADVICE, url: 'Did you mean "baseUrl"?', apiBase: 'Did you mean "baseUrl"?' },
);

const modelOptions = z.lazy(() =>
  fields(
    optional({
      edits: z
        .enum(['tools', 'whole-file'])
        .describe('With whole-file the model gets no tools: it is shown files and answers with new ones.'),
      contextTokens: z.int().positive().describe("The model's window, in tokens."),
      reasoningEffort: z
        .enum(REASONING_EFFORTS)
        .describe('How hard the model thinks. Not every model has every level.'),
      price: fields({
        input: z.number().min(0).describe('US dollars for a million tokens read.'),
        output: z.number().min(0).describe('US dollars for a million tokens written.'),
      }).describe('What the model costs, so that maxCostUsd can count it.'),
    }),
  ),
);

const settings = fields(
  optional({
    $schema: z.string().describe('A JSON Schema for your editor. Darn ignores it.'),
    providers: z.record(z.string(), provider).describe('Your own servers and cloud accounts, by name.'),
    models: listOf(filledText).describe('The model to use, then its fallbacks, each as provider/model.'),
    modelOptions: z.record(z.string(), modelOptions).describe('Options for single models, by provider/model.'),
    mode: z
      .enum(['auto', 'prompt', 'off'])
      .describe('auto repairs without asking, prompt asks first, and off makes no resend and no repair.'),
    maxRepairs: z.int().min(0).describe('Repairs for one unit.'),
    isolation: z
      .enum(ISOLATIONS)
      .describe(
        'Where a writer works. auto: in a copy, unless it is alone and has only tools. copy: always. none: never.',
      ),
    sandbox: z
      .boolean()
      .describe('Runs commands, checks and outside agents in a sandbox. No step and no workspace can turn it off.'),
    network: z.boolean().describe('Whether commands in a sandbox reach the network.'),
    firstTokenTimeoutMs: z.number().positive().describe('How long a model may take to begin its answer.'),
    idleTimeoutMs: z.number().positive().describe('How long an answer may pause once it has begun.'),
    maxWaitMs: z
      .number()
      .min(0)
      .describe('The longest wait for a rate limit or an outage before the provider is stopped.'),
    maxCostUsd: z.number().min(0).describe('Stops a run, resumably, once it has cost this many US dollars.'),
    maxTokens: z.int().min(0).describe('Stops a run, resumably, once it has used this many tokens.'),
    maxRequests: z.int().min(0).describe('Stops a run, resumably, once it has made this many requests to models.'),
    learn: z.boolean().describe('Whether lessons are distilled from failures and given to later runs.'),
    lessonHoldout: z
      .number()
      .min(0)
      .max(1)
      .describe('The share of units from which a lesson is withheld, so that its effect can be compared.'),
  }),
  { ...KEY_ADVICE, model: 'Did you mean "models"?' },
);

/** The gate keeps a file for each provider, so a name has to be a file name on every platform. */
const PROVIDER_NAME = /^(?!(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))[\p{L}\p{N}][\p{L}\p{N}._-]{0,63}$/iu;

function providerIssues(providers: unknown): Issue[] {
  const seen = new Set<string>();
  return Object.entries(isRecord(providers) ? providers : {}).flatMap(([name, entry]) => {
    const messages = [
      !PROVIDER_NAME.test(name) &&
        "A provider's name must be fit for a file: up to 64 letters, digits, dots, dashes and underscores, starting with a letter or digit.",
      seen.has(name.toLowerCase()) && "Two providers' names differ only in letter case. Rename one.",
      ...(isRecord(entry) ? entryIssues(withoutEmpty(entry)) : []),
    ];
    seen.add(name.toLowerCase());
    return messages.flatMap((message) => (message ? [{ path: ['providers', name], message }] : []));
  });
}

const AGENT_KEYS = ['command', 'env', 'keys', 'mode', 'writable'];
const SERVER_KEYS = ['baseUrl', 'apiKeyEnv', 'apiKeyCommand', 'headers', 'region', 'project', 'profile'];

function entryIssues(entry: Record<string, unknown>): (string | false)[] {
  const given = (keys: string[]): string[] => keys.filter((key) => key in entry);
  if (entry.type === 'acp') {
    return [
      !entry.command && 'An acp provider needs a "command", such as ["gemini", "--acp"].',
      ...given(SERVER_KEYS).map(
        (key) => `"${key}" is not for an acp provider. The agent has its own settings and "env".`,
      ),
    ];
  }
  return [
    entry.type === 'openai-compatible' && !entry.baseUrl && 'An openai-compatible provider needs a "baseUrl".',
    Boolean(entry.apiKeyEnv && entry.apiKeyCommand) && 'Give "apiKeyEnv" or "apiKeyCommand", not both.',
    ...given(AGENT_KEYS).map((key) => `"${key}" is only for a provider of type acp.`),
  ];
}
