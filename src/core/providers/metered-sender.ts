import { type Settings, splitModel } from '../base/settings';
import { abortable, Deadline, formatDuration, TimedOut } from '../base/time';
import { isBadToolCall } from '../diagnosis/details';
import { priceCall } from './prices';
import {
  EndlessReply,
  type ModelRequest,
  type Provider,
  ProviderFault,
  type Reply,
  type StreamControl,
  type TokenUsage,
} from './provider';
import { CHARS_PER_TOKEN, sizeOf } from './prune';
import { recordSpending } from './spending';
import type { AgentAccess } from './agent-access';

/** About 250,000 tokens of text, reasoning and tool input: twice what the most generous models may write. */
const MAX_REPLY_CHARS = 1_000_000;

/** Who makes a request, and pays for it. */
export interface Account {
  agentAccess?: AgentAccess;
  /** Throws if nothing more may be spent. `inFlight` counts the run's requests that are not yet reported. */
  beforeCall: (inFlight: number) => void;
  /** Every request is reported, answered or not. `costUsd` is null when the price is unknown. */
  onCall: (call: { model: string; usage: TokenUsage; costUsd: number | null }) => void;
}

/** The model went silent for longer than it may. */
export class Stalled extends ProviderFault {
  constructor({ setting, ms }: Limit) {
    const reason = `it was silent for ${formatDuration(ms)}, which is beyond ${setting}`;
    const nextStep = `If the model is only slow, raise ${setting}. Then resume.`;
    super({ kind: 'transient' }, 'The stream stalled.', undefined, { reason, nextStep });
  }
}

interface Limit {
  setting: 'firstTokenTimeoutMs' | 'idleTimeoutMs' | 'timeoutMs';
  ms: number;
}

/** What a stream has shown so far. */
interface Seen {
  chars?: number;
  usage?: TokenUsage;
}

/** Makes one request of one model: tells slow from dead, and reports what it cost however it ends. */
export class MeteredSender {
  /** A server of unknown habits may be writing a tool call in silence. It is given more time after each stall. */
  private idleTimesWithTools = 3;

  constructor(
    private readonly model: string,
    private readonly provider: Provider,
    private readonly settings: Settings,
    /** Shared by the models of a run. */
    private readonly traffic: { inFlight: number },
  ) {}

  async send(request: ModelRequest, account: Account, signal: AbortSignal): Promise<Reply> {
    account.beforeCall(this.traffic.inFlight);
    this.traffic.inFlight++;
    const seen: Seen = {};
    try {
      const reply = await this.watch(request, seen, account.agentAccess, signal);
      seen.chars = Math.max(
        seen.chars ?? 0,
        reply.calls.reduce((sum, { input }) => sum + input.length, reply.text.length),
      );
      seen.usage = reply.usage ?? seen.usage;
      return reply;
    } finally {
      await this.report(request, seen, account);
    }
  }

  private async watch(
    request: ModelRequest,
    seen: Seen,
    agentAccess: AgentAccess | undefined,
    signal: AbortSignal,
  ): Promise<Reply> {
    const { isAgent } = this.provider;
    const longest: Limit = { setting: 'firstTokenTimeoutMs', ms: this.settings.firstTokenTimeoutMs };
    // An agent is silent while its tools run.
    const pause = isAgent ? longest : this.pauseLimit(request, longest);
    let limit = longest;
    const silence = new Deadline(limit.ms, signal);
    const heard = (chars: number, next: Limit): void => {
      if (chars > 0 || !isAgent) seen.chars = (seen.chars ?? 0) + chars;
      limit = next;
      silence.restart(next.ms);
      if (!isAgent && (seen.chars ?? 0) > MAX_REPLY_CHARS) silence.abort(new EndlessReply());
    };
    const stream: StreamControl = {
      signal: silence.signal,
      onProgress: (chars = 0) => heard(chars, pause),
      onThinking: () => heard(0, longest.ms > pause.ms ? longest : pause),
      onUsage: (usage) => (seen.usage = usage),
      whileAsking: (answer) => silence.paused(answer),
      agentAccess,
      model: this.model,
    };
    try {
      const sent = this.provider.send(splitModel(this.model).name, request, stream);
      // An agent has to be seen to stop: until then it may change files.
      return await (isAgent ? sent : abortable(sent, silence.signal));
    } catch (error) {
      // Agents retry in silence. Left to the repair engine, that would use up the budget of every unit.
      if (isAgent && signal.reason instanceof TimedOut && seen.chars === undefined)
        throw new Stalled({ setting: 'timeoutMs', ms: signal.reason.ms });
      signal.throwIfAborted();
      if (!isAgent && error instanceof ProviderFault && isBadToolCall(error.message)) {
        return { text: '', calls: [], cutOff: false, slip: 'bad-call' };
      }
      if (!(error instanceof TimedOut)) throw error;
      // The provider took the request, so it may charge for the prompt.
      if (!isAgent) seen.chars ??= 0;
      if (limit === pause && request.tools?.length) this.idleTimesWithTools *= 2;
      throw new Stalled(limit);
    } finally {
      silence.dispose();
    }
  }

  private pauseLimit({ tools }: ModelRequest, longest: Limit): Limit {
    const idle: Limit = { setting: 'idleTimeoutMs', ms: this.settings.idleTimeoutMs };
    if (!tools?.length || idle.ms >= longest.ms) return idle;
    const ms = idle.ms * this.idleTimesWithTools;
    return this.provider.buffersToolCalls || ms >= longest.ms ? longest : { ...idle, ms };
  }

  /** A request that was refused outright is free. Any other is billed, by estimate if the provider gives no count. */
  private async report(request: ModelRequest, seen: Seen, account: Account): Promise<void> {
    const { model, provider, settings } = this;
    // An agent's prompt says little of what it has used.
    const isGuessed = seen.chars !== undefined && !provider.isAgent;
    const billed = seen.usage ?? (isGuessed ? estimateUsage(request, seen.chars ?? 0) : undefined);
    const usage = billed
      ? { ...billed, ...(provider.billsByRequest && { isPremiumRequest: true }) }
      : { inputTokens: 0, outputTokens: 0 };
    const costUsd = billed ? ((await priceCall(model, usage, settings)) ?? null) : 0;
    this.traffic.inFlight--;
    recordSpending(usage, costUsd);
    account.onCall({ model, usage, costUsd });
  }
}

function estimateUsage(request: ModelRequest, writtenChars: number): TokenUsage {
  return {
    inputTokens: Math.ceil(sizeOf(request) / CHARS_PER_TOKEN),
    outputTokens: Math.ceil(writtenChars / CHARS_PER_TOKEN),
  };
}
