import { AttemptFailed, rejected } from '../base/failure';
import type { Message, ModelRequest, Reply } from '../providers/provider';
import type { ModelOptions } from '../base/settings';
import type { FileChange } from '../workspace/checkout/changes';
import type { UnitFiles } from '../workspace/files/unit-files';
import type { Refusal } from '../workspace/files/refusal';

/** What an agent is given for one attempt. */
export interface Assignment {
  /** Complete by itself. */
  prompt: string;
  /** The part of `prompt` that is the step's own, with nothing that Darn added. */
  ownWords: string;
  /** The part of `prompt` that says what is to be done now. The files that it names are shown at the start. */
  subject: string;
  /** For a worker that can continue its last conversation: what to say there, in place of `prompt`. */
  followUp?: string;
  /** The project's own instructions to agents, or nothing. */
  instructions: string;
  /** What the work may not change, and what may be run, in words for the agent. */
  rules: string;
  /** The file of a `forEach` unit. */
  ownFile?: string;
  /** An earlier attempt failed. */
  isRepair: boolean;
  /** Small changes have led nowhere: the last answer changed nothing, or another approach is asked for. */
  isStuck: boolean;
  /** The check is known to fail on the files as they stand, so changing nothing cannot be right. */
  isFailing: boolean;
  /** Work that came to nothing may be tried another way, unasked. */
  mayRetry: boolean;
  checkout: CheckoutAccess;
  /** Rejects with `NoTools` if the request offers tools to a model that works without them. */
  call: (request: ModelRequest, options?: { mayPrune: boolean }) => Promise<Reply>;
  /** The model that the attempt is using. */
  model: () => { name?: string; options: ModelOptions };
  /** The worker adds all that is said and done, which becomes the attempt's transcript. */
  messages: Message[];
  memory: AgentMemory;
  /** Tells the user something, once a run. */
  notice: (text: string) => void;
  signal: AbortSignal;
}

/** What Darn's own agents keep between a unit's attempts. */
export class AgentMemory {
  /** The conversation that a repair continues, as the model is sent it. */
  thread: Message[] = [];
  /** The system prompt that went with the first message of each conversation. */
  readonly systems = new Map<Message, string>();
  /** The tools have changed a file. */
  hasLanded = false;
  idleAttempts = 0;
  /** Whole-file mode has been tried in place of the tools. */
  hasFallenBack = false;
  /** The model for which that worked. */
  rewriter?: string;
}

/** A checkout, as one unit's tools may use it. */
export interface CheckoutAccess {
  root: string;
  files: UnitFiles;
  /** All that has changed in it, by tools and by commands. */
  readonly changes: readonly FileChange[];
  /** The command prefixes that need no approval. */
  allowed: string[];
  /** Whether some rewrite of the file would need approval. */
  isProtected(path: string): boolean;
  runCommand(command: string, signal: AbortSignal): Promise<string>;
  /** The errors that an editor now finds in a file that a tool has just written, and did not before. */
  newProblems(path: string, signal: AbortSignal): Promise<string[]>;
  /** Counts a refusal, and ends the unit if it is one too many. */
  refused(refusal: Refusal): void;
  /** Tells the user what the agent is doing now. */
  report(activity: string): void;
}

export class NoTools extends Error {
  constructor(
    readonly options: ModelOptions,
    /** The request went out, and a model refused its tools. */
    readonly wasSent: boolean,
  ) {
    super('The model works without tools.');
  }
}

/** A quality miss: the provider answered, but not usefully. */
export function badAnswer(message: string, detail?: string): AttemptFailed {
  return new AttemptFailed({ category: 'llm-error', source: 'answer', message, detail });
}

/** The writer says that the task cannot be done. That ends the unit, and is never success. */
export function gaveUp(reason: string): AttemptFailed {
  const detail = reason.trim() || 'It gave no reason.';
  return rejected('gave-up', 'The agent gave up.', detail);
}

/** The reason, if the last line of an answer gives up. */
export function reasonForGivingUp(answer: string): string | undefined {
  return /^[\s*_>#-]*GIVE UP[*_]*:[*_]*(.*)$/.exec(answer.trim().split('\n').at(-1) ?? '')?.[1];
}

export function assertNotGivenUp(answer: string): void {
  const reason = reasonForGivingUp(answer);
  if (reason !== undefined) throw gaveUp(reason);
}

export function blocked(message: string): AttemptFailed {
  return new AttemptFailed({ category: 'injection-blocked', source: 'guard', message });
}
