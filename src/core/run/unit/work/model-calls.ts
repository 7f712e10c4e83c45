import { badAnswer, NoTools } from '../../../workers/assignment';
import type { ApprovalRequest, Question } from '../../../base/approval';
import { AttemptFailed, type Failure } from '../../../base/failure';
import { type Deadline, formatDuration, TimedOut, withDeadline } from '../../../base/time';
import type { Fallback, ModelSwitch } from '../../../providers/fallback';
import { assertWithinCaps } from '../../../providers/ledger';
import type { Caller, ModelClient, Misses } from '../../../providers/model-client';
import { priceCall } from '../../../providers/prices';
import type { Message, ModelRequest, Reply, TokenUsage } from '../../../providers/provider';
import type { AgentAccess } from '../../../providers/agent-access';
import { CHARS_PER_TOKEN, sizeOf } from '../../../providers/prune';
import { redact } from '../../../base/redact';
import type { Attempt } from '../../../repair/options';
import type { UnitId } from '../../record/events';
import type { RunLog } from '../../record/log';
import type { Caps, ModelOptions, Settings } from '../../../base/settings';

const TYPICAL_ANSWER_TOKENS = 300;
/** How long one answer may take on a step that sets no time limit of its own. */
const LONGEST_ANSWER_MS = 3_600_000;
const MAX_BAD_CALLS = 2;
const BAD_CALL_NOTE =
  'Your last tool call could not be read, so it was not run. Send it again, with valid JSON arguments.';
const PREMIUM_REQUESTS_BEFORE_NOTICE = 20;

const SLIPS = {
  'bad-call': 'The model wrote a tool call that could not be read.',
  refusal: 'The model declined the request.',
};

export interface ModelCallsOptions {
  id: UnitId;
  /** The step's models: the first is used, and the rest are fallbacks. */
  models: string[];
  settings: Settings & Caps;
  fallback: Fallback;
  log: RunLog;
  /** Whether the run may go on with another model. */
  approve: (request: Question) => Promise<boolean>;
}

/** One unit's model calls: redacted, sent to the first model that has not stopped, and entered in the ledger. */
export class ModelCalls {
  /** What the unit lends to a model that brings its own tools. */
  agentAccess?: AgentAccess;
  private client?: ModelClient;
  private lastRequest?: ModelRequest;
  private readonly misses: Misses = { count: 0 };

  constructor(private readonly options: ModelCallsOptions) {}

  /** A tool call that the server could not read is asked for again, free of budget. */
  async call(request: ModelRequest, attempt: Attempt, { mayPrune } = { mayPrune: true }): Promise<Reply> {
    const { id, log } = this.options;
    const clean = { ...redacted(request), temperature: attempt.temperature };
    for (let sent = clean, badCalls = 0; ;) {
      const reply = await this.timed(attempt, (deadline) => this.send(sent, { ...attempt, deadline }, mayPrune));
      if (!reply.slip) return reply;
      const failure: Failure = { category: 'llm-error', source: 'answer', message: SLIPS[reply.slip] };
      if (reply.slip === 'refusal' || log.state.job.mode === 'off' || ++badCalls > MAX_BAD_CALLS) {
        throw new AttemptFailed({ ...failure, detail: reply.text || undefined });
      }
      log.emit({ type: 'resent', ...id, strategy: 'retry-tool', failure, waitMs: 0 });
      sent = { ...clean, messages: withNote(clean.messages, BAD_CALL_NOTE) };
    }
  }

  /** The model that was last called, and what is known of it. */
  get current(): { model: string; options: ModelOptions } | undefined {
    return this.client && { model: this.client.model, options: this.client.options };
  }

  /** The models that a repair could switch to. */
  fallbacks(): string[] {
    return this.options.fallback.after(this.client?.model, this.options.models);
  }

  /** A useless answer counts as a failed unit at the gate, and never against the provider. */
  missed(): void {
    if (this.client) this.client.gate.totals.failed++;
  }

  /** What `times` more attempts would cost, going by this unit's last. */
  async likelyCost(model = this.client?.model, times = 1): Promise<ApprovalRequest['cost']> {
    if (!model || !this.lastRequest) return undefined;
    const { log, id, settings } = this.options;
    const last = log.state.steps.get(id.step)?.units.get(id.unit)?.attempts.at(-1)?.usage;
    const usage: TokenUsage = {
      inputTokens: last?.inputTokens || Math.ceil(sizeOf(this.lastRequest) / CHARS_PER_TOKEN),
      outputTokens: last?.outputTokens || TYPICAL_ANSWER_TOKENS,
    };
    const usd = await priceCall(model, usage, settings);
    return { tokens: times * (usage.inputTokens + usage.outputTokens), usd: usd && times * usd };
  }

  /** The default limit on an attempt is for work that hangs. A slow model that keeps writing does not use it up. */
  private async timed({ deadline }: Attempt, send: (deadline: Deadline) => Promise<Reply>): Promise<Reply> {
    const { id, log } = this.options;
    if (log.state.steps.get(id.step)?.step.timeoutMs !== undefined) return send(deadline);
    return deadline.paused(withDeadline(LONGEST_ANSWER_MS, deadline.signal, send)).catch((error: unknown) => {
      if (deadline.signal.aborted || !(error instanceof TimedOut && error.ms === LONGEST_ANSWER_MS)) throw error;
      throw badAnswer(`One answer took over ${formatDuration(error.ms)}. Set timeoutMs on the step to allow more.`);
    });
  }

  private async send(request: ModelRequest, attempt: Attempt, mayPrune: boolean): Promise<Reply> {
    const { id, log, fallback } = this.options;
    const { model, deadline } = attempt;
    const models = [...new Set([...(model ? [model] : []), ...this.options.models])];
    this.lastRequest = request;
    for (let wasSent = false; ; wasSent = true) {
      const client = await deadline.paused(fallback.choose(models, this.decideSwitch));
      this.client = client;
      if (client.declines(request)) throw new NoTools(client.options, wasSent);
      const options = {
        ...fallback.waiting(client.model, models),
        isOneOfMany: (log.state.steps.get(id.step)?.units.size ?? 1) > 1,
        mayResend: log.state.job.mode !== 'off',
        mayPrune,
      };
      log.emit({ type: 'activity', ...id, text: `asking ${client.model}` });
      const reply = await client.call(request, this.caller(attempt, request), options);
      if (reply) return reply;
      Object.assign(this.misses, { count: 0, since: undefined });
    }
  }

  private readonly decideSwitch = async ({ from, to, failure }: ModelSwitch): Promise<boolean> => {
    const { log, id, models, approve } = this.options;
    // Falling back from a repair's model to the step's own is no news.
    if (to === models[0]) return true;
    const { units, done = 0, failed = 0 } = log.state.steps.get(id.step) ?? {};
    const cost = await this.likelyCost(to, (units?.size ?? 1) - done - failed);
    if (!(await approve({ kind: 'repair', strategy: 'switch-model', failure, nextModel: to, cost }))) return false;
    log.emit({ type: 'model-switched', ...id, strategy: 'switch-model', from, to, failure });
    return true;
  };

  private caller({ deadline }: Attempt, { tools }: ModelRequest): Caller {
    const { log, id, settings } = this.options;
    return {
      deadline,
      misses: this.misses,
      agentAccess: tools?.length ? this.agentAccess : { ...this.agentAccess, task: undefined },
      beforeCall: (inFlight) => assertWithinCaps(log.state.usage, settings, inFlight),
      onCall: (call) => {
        log.emit({ type: 'called', ...id, ...call });
        if (settings.maxRequests === undefined && log.state.usage.premiumRequests === PREMIUM_REQUESTS_BEFORE_NOTICE) {
          log.notice(
            `This run has made ${PREMIUM_REQUESTS_BEFORE_NOTICE} requests that may each count as a premium request. Set maxRequests to cap them.`,
          );
        }
        if (call.costUsd !== null || settings.maxCostUsd === undefined) return;
        log.notice(`maxCostUsd does not apply to ${call.model}, which reports no cost. Cap it with maxRequests.`);
      },
      onResend: (resend) => log.emit({ type: 'resent', ...id, strategy: 'retry-tool', ...resend }),
      onNoTools: (model) =>
        log.notice(`${model} cannot call tools, so it is shown files and answers with them rewritten.`),
      onPrune: (model) => log.notice(`Requests of step "${id.step}" were pruned to fit ${model}.`),
    };
  }
}

/** In the last message, since some servers refuse a user's turn straight after a tool's or another user's. */
function withNote(messages: Message[], note: string): Message[] {
  return messages.map((message, index) =>
    index === messages.length - 1 ? { ...message, text: `${message.text}\n\n${note}` } : message,
  );
}

/** A model's own words hold nothing that it was not shown, and changing them would break their signatures. */
function redacted(request: ModelRequest): ModelRequest {
  const messages = request.messages.map((message) =>
    message.role === 'assistant' ? message : { ...message, text: redact(message.text) },
  );
  return { ...request, system: redact(request.system), messages };
}
