import * as z from 'zod';
import { DEFAULT_SETTINGS, ISOLATIONS, PROVIDER_TYPES, REASONING_EFFORTS, type Settings } from './settings';
import { checkShape, fields, filledText, isRecord, listOf, type Issue } from './shape';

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
  const schema = z.toJSONSchema(settings, {
    target: 'draft-7',
    override({ jsonSchema, path }) {
      // What people may write is wider than what comes out of the parser.
      if (jsonSchema.type === 'array' && path.at(-1) !== 'command')
        Object.assign(jsonSchema, { type: ['array', 'string'] });
      if (path.length === 2) jsonSchema.default = defaults[String(path[1])];
    },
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
      fields({
        env: variableName.optional().describe('The environment variable that holds the value.'),
        secret: filledText
          .optional()
          .describe("The name of the value in the editor's secret storage. It wins over env."),
      }).refine(({ env, secret }) => env ?? secret, 'must have "env" or "secret"'),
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
    baseUrl: z
      .url({ protocol: /^https?$/, error: 'must be an address that starts with http:// or https://' })
      .optional()
      .describe('Its address, such as http://127.0.0.1:8080/v1.'),
    apiKeyEnv: variableName.optional().describe('The environment variable that holds its key.'),
    apiKeyCommand: filledText
      .optional()
      .describe(
        'A command that prints a short-lived key. It is run again after five minutes, or if the key is refused.',
      ),
    headers: z
      .record(z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, 'is not a valid name for a header'), headerValue)
      .optional()
      .describe('Sent with each request. Give a secret value as { "env": "VARIABLE" } or { "secret": "name" }.'),
    region: cloudName.optional().describe('For bedrock and vertex: the region, such as us-east-1 or global.'),
    project: cloudName.optional().describe('For vertex: the id of the Google Cloud project.'),
    profile: filledText.optional().describe('For bedrock: a profile of your AWS configuration.'),
    command: z
      .array(z.string().regex(/^[^\0]*$/, 'must not hold a null character'), {
        error: 'must be a list of the program and its arguments, such as ["gemini", "--acp"]',
      })
      .refine(([program]) => program?.trim(), 'must begin with a program')
      .optional()
      .describe('For acp: the program and its arguments, such as ["gemini", "--acp"]. No shell reads them.'),
    env: z
      .record(z.string().regex(/^[A-Za-z_]\w*$/, 'is not a valid name for a variable'), z.string())
      .optional()
      .describe("For acp: variables to add to the agent's environment."),
    keys: listOf(variableName)
      .optional()
      .describe('For acp: the variables with keys or tokens that the agent is handed. It gets no others.'),
    mode: filledText.optional().describe("For acp: one of the agent's own modes, which decides what it asks about."),
    writable: listOf(filledText)
      .optional()
      .describe('For acp: the folders of its own that the agent may use inside a sandbox.'),
  },
  { ...KEY_ADVICE, url: 'Did you mean "baseUrl"?', apiBase: 'Did you mean "baseUrl"?' },
);

const modelOptions = z.lazy(() =>
  fields({
    edits: z
      .enum(['tools', 'whole-file'])
      .optional()
      .describe('With whole-file the model gets no tools: it is shown files and answers with new ones.'),
    contextTokens: z.int().positive().optional().describe("The model's window, in tokens."),
    reasoningEffort: z
      .enum(REASONING_EFFORTS)
      .optional()
      .describe('How hard the model thinks. Not every model has every level.'),
    price: fields({
      input: z.number().min(0).describe('US dollars for a million tokens read.'),
      output: z.number().min(0).describe('US dollars for a million tokens written.'),
    })
      .optional()
      .describe('What the model costs, so that maxCostUsd can count it.'),
  }),
);

const settings = fields(
  {
    $schema: z.string().optional().describe('A JSON Schema for your editor. Darn ignores it.'),
    providers: z.record(z.string(), provider).optional().describe('Your own servers and cloud accounts, by name.'),
    models: listOf(filledText).optional().describe('The model to use, then its fallbacks, each as provider/model.'),
    modelOptions: z
      .record(z.string(), modelOptions)
      .optional()
      .describe('Options for single models, by provider/model.'),
    mode: z
      .enum(['auto', 'prompt', 'off'])
      .optional()
      .describe('auto repairs without asking, prompt asks first, and off makes no resend and no repair.'),
    maxRepairs: z.int().min(0).optional().describe('Repairs for one unit.'),
    isolation: z
      .enum(ISOLATIONS)
      .optional()
      .describe(
        'Where a writer works. auto: in a copy, unless it is alone and has only tools. copy: always. none: never.',
      ),
    sandbox: z
      .boolean()
      .optional()
      .describe('Runs commands, checks and outside agents in a sandbox. No step and no workspace can turn it off.'),
    network: z.boolean().optional().describe('Whether commands in a sandbox reach the network.'),
    firstTokenTimeoutMs: z.number().positive().optional().describe('How long a model may take to begin its answer.'),
    idleTimeoutMs: z.number().positive().optional().describe('How long an answer may pause once it has begun.'),
    maxWaitMs: z
      .number()
      .min(0)
      .optional()
      .describe('The longest wait for a rate limit or an outage before the provider is stopped.'),
    maxCostUsd: z.number().min(0).optional().describe('Stops a run, resumably, once it has cost this many US dollars.'),
    maxTokens: z.int().min(0).optional().describe('Stops a run, resumably, once it has used this many tokens.'),
    maxRequests: z
      .int()
      .min(0)
      .optional()
      .describe('Stops a run, resumably, once it has made this many requests to models.'),
    learn: z.boolean().optional().describe('Whether lessons are distilled from failures and given to later runs.'),
    lessonHoldout: z
      .number()
      .min(0)
      .max(1)
      .optional()
      .describe('The share of units from which a lesson is withheld, so that its effect can be compared.'),
  },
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
      isRecord(entry) &&
        entry.type === 'openai-compatible' &&
        !entry.baseUrl &&
        'An openai-compatible provider needs a "baseUrl".',
      isRecord(entry) &&
        Boolean(entry.apiKeyEnv && entry.apiKeyCommand) &&
        'Give "apiKeyEnv" or "apiKeyCommand", not both.',
      ...(isRecord(entry) ? agentIssues(entry) : []),
    ];
    seen.add(name.toLowerCase());
    return messages.flatMap((message) => (message ? [{ path: ['providers', name], message }] : []));
  });
}

const AGENT_KEYS = ['command', 'env', 'keys', 'mode', 'writable'];
const SERVER_KEYS = ['baseUrl', 'apiKeyEnv', 'apiKeyCommand', 'headers', 'region', 'project', 'profile'];

function agentIssues(entry: Record<string, unknown>): (string | false)[] {
  const given = (keys: string[]): string[] => keys.filter((key) => (entry[key] ?? null) !== null);
  if (entry.type !== 'acp') return given(AGENT_KEYS).map((key) => `"${key}" is only for a provider of type acp.`);
  return [
    !entry.command && 'An acp provider needs a "command", such as ["gemini", "--acp"].',
    ...given(SERVER_KEYS).map(
      (key) => `"${key}" is not for an acp provider. The agent has its own settings and "env".`,
    ),
  ];
}
