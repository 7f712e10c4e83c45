/** How long an agent is told to wait for a hook. */
export const TIMEOUT_S = 600;

/** The two moments at which an agent calls Darn. */
export type Moment = 'begin' | 'stop';

/** What a hook has to say. */
export interface Answer {
  /** For the agent, as its turn begins. */
  context?: string;
  /** Sends the work back, with these words. */
  sendBack?: string;
  /** For the user. */
  message?: string;
}

/** An agent with hooks: where they are set, and how it is answered. */
export interface HookedAgent {
  title: string;
  /** Its settings, from the top of the project. */
  file: string;
  /** What that file holds before any hook is in it. */
  blank?: object;
  events: Record<Moment, string>;
  /** One item in an event's list. */
  entry: (command: string) => object;
  /** Any of these, in the project or in the home folder, shows that it is in use. */
  signs: string[];
  /** What the user has to do before it runs a new hook. */
  nextStep?: string;
  /** Its hooks may be run by another agent, so an answer must suit both. */
  answersTwice?: true;
}

const grouped =
  (timeout: number) =>
  (command: string): object => ({ hooks: [{ type: 'command', command, timeout }] });

const CLAUDE_EVENTS = { begin: 'UserPromptSubmit', stop: 'Stop' };

export const HOOKED_AGENTS = {
  vscode: {
    title: "VS Code's agent",
    file: '.github/hooks/darn-vscode.json',
    blank: { version: 1 },
    events: CLAUDE_EVENTS,
    entry: (command) => ({ type: 'command', command, timeout: TIMEOUT_S }),
    signs: ['.vscode', '.vscode-server', '.vscode-insiders'],
    answersTwice: true,
  },
  claude: {
    title: 'Claude Code',
    file: '.claude/settings.local.json',
    events: CLAUDE_EVENTS,
    entry: grouped(TIMEOUT_S),
    signs: ['.claude', '.claude.json', 'CLAUDE.md'],
  },
  codex: {
    title: 'Codex',
    file: '.codex/hooks.json',
    events: CLAUDE_EVENTS,
    entry: grouped(TIMEOUT_S),
    signs: ['.codex'],
    nextStep: 'Codex skips it until you trust the project, and then the hook: type /hooks there.',
  },
  gemini: {
    title: 'Gemini CLI',
    file: '.gemini/settings.json',
    events: { begin: 'BeforeAgent', stop: 'AfterAgent' },
    entry: grouped(TIMEOUT_S * 1000),
    signs: ['.gemini', 'GEMINI.md'],
  },
  copilot: {
    title: 'Copilot CLI',
    file: '.github/hooks/darn-copilot.json',
    blank: { version: 1 },
    events: { begin: 'userPromptSubmitted', stop: 'agentStop' },
    entry: (command) => ({ type: 'command', bash: command, powershell: command, timeoutSec: TIMEOUT_S }),
    signs: ['.copilot'],
    answersTwice: true,
  },
} satisfies Record<string, HookedAgent>;

export type AgentName = keyof typeof HOOKED_AGENTS;

export const AGENT_NAMES = Object.keys(HOOKED_AGENTS) as AgentName[];

/** An answer as the agent reads it. Codex refuses a key that it does not know. */
export function replyOf(name: AgentName, { context, sendBack, message }: Answer): object {
  const { events, answersTwice }: HookedAgent = HOOKED_AGENTS[name];
  const said = context ? { additionalContext: context } : sendBack && { decision: 'block', reason: sendBack };
  if (!said) return { systemMessage: message };
  const hookEventName = (answersTwice ? CLAUDE_EVENTS : events)[context ? 'begin' : 'stop'];
  const inner = { hookSpecificOutput: { hookEventName, ...said } };
  if (answersTwice) return { ...said, ...inner };
  return context ? inner : said;
}
