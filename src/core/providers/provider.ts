import type { Diagnosis } from '../base/failure';
import type { ModelOptions, ReasoningEffort } from '../base/settings';
import type { Message, Replay, ToolCall } from './message';
import type { AgentAccess } from './agent-access';

export type { Message, Replay, ToolCall };

/** One source of models. It never repeats a request that failed: only the gate resends. */
export interface Provider {
  /** Rejects with a `ProviderFault`, or with the signal's reason when it aborts. */
  send(model: string, request: ModelRequest, stream: StreamControl): Promise<Reply>;
  listModels(signal: AbortSignal): Promise<string[]>;
  /** What the provider knows about a model. The user's `modelOptions` override it. */
  describe?(model: string, signal: AbortSignal): Promise<ModelOptions>;
  /** How many requests it may be sent at once, if it is known to be few. */
  readonly maxConcurrency?: number;
  /** Whether it is known to keep silent while a model writes a tool call. */
  readonly buffersToolCalls?: boolean;
  /** Whether each request may count against a plan's allowance, whatever its size. */
  readonly billsByRequest?: boolean;
  /** Whether it is an outside agent, which brings its own tools and does a whole turn for one request. */
  readonly isAgent?: boolean;
  /** Starts an outside agent, spending nothing, and gives the models that it offers. */
  examine?(model: string, agentAccess: AgentAccess, signal: AbortSignal): Promise<string[]>;
  /** Ends any process that it started. */
  dispose?(): Promise<void> | void;
}

export interface StreamControl {
  signal: AbortSignal;
  /** Called for each piece of text, reasoning or tool input, with its length, and never for a keep-alive. */
  onProgress: (chars?: number) => void;
  /** Called when the model begins to think, which it may do in silence. */
  onThinking?: () => void;
  /** Called when the provider states what the call has used, since it may fail even so. */
  onUsage?: (usage: TokenUsage) => void;
  /** Waits for the user, whose silence is not the provider's. */
  whileAsking?: <T>(answer: Promise<T>) => Promise<T>;
  agentAccess?: AgentAccess;
  /** The `provider/model` that is called, for questions to the user. */
  model?: string;
}

export interface ModelRequest {
  system: string;
  messages: Message[];
  tools?: ToolSpec[];
  temperature?: number;
  maxTokens?: number;
  reasoningEffort?: ReasoningEffort;
}

export interface ToolSpec {
  name: string;
  description: string;
  /** A JSON Schema. */
  parameters: Record<string, unknown>;
}

export interface Reply {
  text: string;
  calls: ToolCall[];
  /** The model reached its output limit before it was done. */
  cutOff: boolean;
  /** The model gave no answer: it wrote a tool call that the server could not read, or it declined. */
  slip?: 'bad-call' | 'refusal';
  /** Absent when the provider reports none. Cached tokens are counted in `inputTokens` too. */
  usage?: TokenUsage;
  replay?: Replay;
}

export interface TokenUsage {
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens?: number;
  cacheWriteTokens?: number;
  /** What the provider says that it charged, in US dollars. */
  chargedUsd?: number;
  /** The request may count against a plan's allowance. */
  isPremiumRequest?: boolean;
}

/** A fault in Darn's own words, and what the user can do about it. */
export interface Advice {
  reason: string;
  nextStep: string;
}

/** A request that got no answer. Its message is what the provider said, which may echo a key: redact it. */
export class ProviderFault extends Error {
  constructor(
    readonly diagnosis: Diagnosis,
    body: string,
    readonly status?: number,
    readonly advice?: Advice,
  ) {
    super(body);
  }
}

/** A reply that goes on and on. The same request would only be paid for again, so it is not resent. */
export class EndlessReply extends ProviderFault {
  constructor() {
    const nextStep = 'Limit the length of replies on its server, or try another model.';
    super({ kind: 'bad-request' }, 'The reply did not end.', undefined, { reason: 'its reply did not end', nextStep });
  }
}

/** A refusal whose cause the provider has since mended, so that the same request can be sent again at once. */
export class MendedFault extends ProviderFault {
  constructor({ diagnosis, message, status, advice }: ProviderFault) {
    super(diagnosis, message, status, advice);
  }
}
