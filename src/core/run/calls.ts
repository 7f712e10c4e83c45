import { NoTools } from '../agents/assignment';
import type { ApprovalRequest } from '../approval';
import type { Failure } from '../failure';
import type { ModelSwitch } from '../providers/fallback';
import { assertWithinCaps } from '../providers/ledger';
import type { Caller, Line, Misses } from '../providers/line';
import { priceCall } from '../providers/prices';
import type { ModelRequest, Reply, TokenUsage } from '../providers/provider';
import { CHARS_PER_TOKEN, sizeOf } from '../providers/prune';
import { redact } from '../redact';
import type { Task } from './task';

const TYPICAL_ANSWER_TOKENS = 300;

/** One unit's model calls: redacted, sent to the first model that has not stopped, and entered in the ledger. */
export class Calls {
  private line?: Line;
  private lastRequest?: ModelRequest;
  private readonly misses: Misses = { count: 0 };

  constructor(private readonly task: Task) {}

  readonly call = async (request: ModelRequest, { mayPrune } = { mayPrune: true }): Promise<Reply> => {
    const { run, step, attempt } = this.task;
    const { model, temperature, deadline } = attempt;
    const models = [...new Set([...(model ? [model] : []), ...run.modelsOf(step)])];
    const sent = (this.lastRequest = { ...redacted(request), temperature });
    for (;;) {
      const line = (this.line = await deadline.paused(run.fallback.choose(models, this.decideSwitch)));
      if (line.declines(request)) throw new NoTools(line.options);
      const options = {
        mayPrune,
        mayResend: run.state.job.mode !== 'off',
        hasFallback: run.fallback.isWaiting(line.model, models),
      };
      this.task.bench.report(`asking ${line.model}`);
      const reply = await line.call(sent, this.caller(), options);
      if (reply) return reply;
      Object.assign(this.misses, { count: 0, since: undefined });
    }
  };

  /** The models that a repair could switch to. */
  fallbacks(): string[] {
    const { run, step } = this.task;
    return run.fallback.after(this.line?.model, run.modelsOf(step));
  }

  /** A useless answer counts as a failed unit at the gate, and never against the provider. */
  missed({ message }: Failure): void {
    this.line?.gate.counter.record(message, { quality: true, terminal: false });
  }

  /** What `times` more attempts would cost, going by this unit's last. */
  async likelyCost(model = this.line?.model, times = 1): Promise<ApprovalRequest['cost']> {
    if (!model || !this.lastRequest) return undefined;
    const { run, id } = this.task;
    const last = run.state.steps.get(id.step)?.units.get(id.unit)?.attempts.at(-1)?.usage;
    const usage: TokenUsage = {
      inputTokens: last?.inputTokens || Math.ceil(sizeOf(this.lastRequest) / CHARS_PER_TOKEN),
      outputTokens: last?.outputTokens || TYPICAL_ANSWER_TOKENS,
    };
    const usd = await priceCall(model, usage, run.host.settings);
    return { tokens: times * (usage.inputTokens + usage.outputTokens), usd: usd && times * usd };
  }

  private readonly decideSwitch = async ({ from, to, failure }: ModelSwitch): Promise<boolean> => {
    const { run, id, step } = this.task;
    // Falling back from a repair's model to the step's own is no news.
    if (to === run.modelsOf(step)[0]) return true;
    const { units, done = 0, failed = 0 } = run.state.steps.get(id.step) ?? {};
    const cost = await this.likelyCost(to, (units?.size ?? 1) - done - failed);
    if (!(await this.task.approve({ kind: 'repair', strategy: 'switch-model', failure, nextModel: to, cost }))) {
      return false;
    }
    run.emit({ type: 'model-switched', ...id, strategy: 'switch-model', from, to, failure });
    return true;
  };

  private caller(): Caller {
    const { run, id, attempt } = this.task;
    const { settings } = run.host;
    return {
      deadline: attempt.deadline,
      misses: this.misses,
      beforeCall: () => assertWithinCaps(run.state.usage, settings),
      onCall: (call) => {
        run.emit({ type: 'called', ...id, ...call });
        if (call.costUsd !== null || settings.maxCostUsd === undefined) return;
        run.notice(
          `maxCostUsd cannot count ${call.model}, whose price is unknown. Give one in modelOptions, or set maxTokens.`,
        );
      },
      onResend: (resend) => run.emit({ type: 'resent', ...id, strategy: 'retry-tool', ...resend }),
      onPrune: (model) => run.notice(`Requests of step "${id.step}" were pruned to fit ${model}.`),
    };
  }
}

/** A model's own words hold nothing that it was not shown, and changing them would break their signatures. */
function redacted(request: ModelRequest): ModelRequest {
  const messages = request.messages.map((message) =>
    message.role === 'assistant' ? message : { ...message, text: redact(message.text) },
  );
  return { ...request, system: redact(request.system), messages };
}
