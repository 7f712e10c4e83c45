import { findProgram } from '../../base/processes';
import { type ProviderSettings, type Settings, splitModel } from '../../base/settings';

/** What Darn knows of an agent beyond the protocol. */
export interface KnownAgent {
  /** The name that its provider is offered under. */
  name: string;
  command: [program: string, ...args: string[]];
  /** On npm. */
  package: string;
  /** What must be there before it is installed, in a sentence. */
  needs?: string;
  signIn: string;
  /** The variables that it can sign in with instead. */
  keys: string[];
  /** Its settings and sign-in, from the home folder, and the variable that moves the first folder. */
  folders: string[];
  files?: string[];
  folderVariable?: string;
  /** The mode in which it asks the client, and no model, for permission. */
  mode?: string;
  /** The mode for Darn's sandbox, if it has one of its own, which may not start inside another. */
  confinedMode?: string;
  /** These make it ask, or keep it from spending a request on guessing the next prompt. */
  env?: Record<string, string>;
  /** How it begins a message that is a provider's error, and not the model's words. */
  errorMark?: RegExp;
  /** It ends its turn when a request is refused, with a notice that reads like an answer. */
  stopsAtRefusal?: boolean;
  /** Its token counts are the whole session's. */
  countsBySession?: boolean;
  billsByRequest?: boolean;
}

/** On macOS these agents keep their sign-in there. */
const MAC_KEYCHAIN = 'Library/Keychains';

export const KNOWN_AGENTS: readonly KnownAgent[] = [
  {
    name: 'claude-code',
    command: ['claude-agent-acp'],
    package: '@agentclientprotocol/claude-agent-acp',
    needs: 'It needs Node 22: on an older one, npm installs an old version.',
    signIn: 'run `claude` and type /login',
    keys: ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'CLAUDE_CODE_OAUTH_TOKEN'],
    folders: ['.claude'],
    files: ['.claude.json', MAC_KEYCHAIN],
    folderVariable: 'CLAUDE_CONFIG_DIR',
    mode: 'default',
    env: { CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: 'false' },
  },
  {
    name: 'codex',
    command: ['codex-acp'],
    package: '@agentclientprotocol/codex-acp',
    signIn: 'run `codex login`',
    keys: ['CODEX_API_KEY', 'OPENAI_API_KEY'],
    folders: ['.codex'],
    folderVariable: 'CODEX_HOME',
    mode: 'workspace-write',
    confinedMode: 'agent-full-access',
    env: { CODEX_ACP_PROMPT_SUGGESTIONS: 'false' },
  },
  {
    name: 'gemini-cli',
    command: ['gemini', '--acp'],
    package: '@google/gemini-cli',
    signIn: 'run `gemini` and choose a way',
    keys: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'],
    folders: ['.gemini'],
    folderVariable: 'GEMINI_CLI_HOME',
  },
  {
    name: 'copilot',
    command: ['copilot', '--acp'],
    package: '@github/copilot',
    signIn: 'run `copilot login`',
    keys: ['COPILOT_GITHUB_TOKEN', 'GH_TOKEN', 'GITHUB_TOKEN'],
    folders: ['.copilot', '.cache/copilot'],
    files: [MAC_KEYCHAIN],
    folderVariable: 'COPILOT_HOME',
    errorMark: /^Error: /,
    stopsAtRefusal: true,
    countsBySession: true,
    billsByRequest: true,
  },
  {
    name: 'opencode',
    command: ['opencode', 'acp'],
    package: 'opencode-ai',
    signIn: 'run `opencode auth login`',
    keys: ['ANTHROPIC_API_KEY', 'OPENAI_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY', 'OPENROUTER_API_KEY'],
    folders: ['.config/opencode', '.cache/opencode', '.local/share/opencode', '.local/state/opencode'],
    env: { OPENCODE_PERMISSION: '{"bash":"ask","edit":"ask","webfetch":"ask"}' },
  },
];

/** The agent that a command starts, by its program or, as after `npx`, by its package. */
export function knownAgentOf(command: readonly string[]): KnownAgent | undefined {
  const words = command.map((word) => word.replace(/(?<=.)@[\w.^~-]+$|\.(?:exe|cmd|bat|js)$/i, ''));
  return KNOWN_AGENTS.find((agent) =>
    words.some((word) => word === agent.package || word.split(/[\\/]/).at(-1) === agent.command[0]),
  );
}

/** The known agents on the PATH that have no entry yet. None is started. */
export function offeredAgents({ providers }: Settings): KnownAgent[] {
  const entered = Object.values(providers).map(({ command = [] }) => knownAgentOf(command));
  return KNOWN_AGENTS.filter(
    (agent) => !Object.hasOwn(providers, agent.name) && !entered.includes(agent) && findProgram(agent.command[0]),
  );
}

/** Asks the user whether an agent is to be handed a key. */
export type AskAboutKey = (question: string, detail: string) => Promise<boolean>;

/** An agent's entry, with those of the user's keys that they choose to hand it. */
export async function entryFor({ name, command, keys }: KnownAgent, ask: AskAboutKey): Promise<ProviderSettings> {
  const given: string[] = [];
  for (const key of keys.filter((variable) => process.env[variable])) {
    const detail = `It may then bill that key and not your plan. Without it, ${name} uses its own sign-in.`;
    if (await ask(`Hand ${key} to ${name}?`, detail)) given.push(key);
  }
  return { type: 'acp', command, ...(given.length > 0 && { keys: given }) };
}

/** The offered agents that `models` names. Give them an entry only for the user's own choice. */
export function agentsNamedIn(models: readonly string[], settings: Settings): KnownAgent[] {
  return offeredAgents(settings).filter(({ name }) => models.some((model) => splitModel(model).provider === name));
}
