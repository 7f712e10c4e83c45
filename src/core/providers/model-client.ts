import { setImmediate as nextTurn } from 'node:timers/promises';
import { AttemptFailed, type Failure } from '../base/failure';
import { type ModelOptions, type Settings, splitModel } from '../base/settings';
import { type Deadline, sleep, withDeadline } from '../base/time';
import { isAboutModel, refusesTools } from '../diagnosis/details';
import type { Standing } from './choose-model';
import { MAX_CONSECUTIVE_FAILURES } from './failure-gate';
import { failureOf, stoppedFailure, troubleOf } from './fault-words';
import type { Fault, Gate, Pass } from './gate';
import { type Account, MeteredSender, Stalled } from './metered-sender';
import { MendedFault, type ModelRequest, type Provider, ProviderFault, type Reply } from './provider';
import { type Fitting, RequestFitter } from './request-fitter';
import { backoffMs } from './streak';

/** The unit on whose behalf a call is made. */
export interface Caller extends Account {
  deadline: Deadline;
  /** Kept from one attempt to the next, so that a request which always fails is not taken for an outage. */
  misses: Misses;
  onResend: (resend: { failure: Failure; waitMs: number }) => void;
  onPrune: (model: string) => void;
  onNoTools?: (model: string) => void;
}

/** A caller's unbroken run of failed calls: how many, and the gate's newest pass when it began. */
export interface Misses {
  count: number;
  since?: number;
}

export interface CallOptions {
  hasFallback: boolean;
  /** Where the caller's list has another model of the same provider: ahead of this one, or only behind it. */
  sibling?: 'ahead' | 'behind';
  /** Whether other units would be stopped along with the provider. */
  isOneOfMany?: boolean;
  mayResend: boolean;
  /** Whether a refused request may be sent again in a form that fits. The default is `mayResend`. */
  mayRefit?: boolean;
  mayPrune: boolean;
}

/** One sending of a request that met a fault. */
interface Miss {
  fault: ProviderFault;
  pass: Pass;
  sent: ModelRequest;
  sending: Sending;
}

/** One request on its way through its resends. */
interface Sending extends CallOptions, Fitting {
  caller: Caller;
  unknowns: number;
}

const DESCRIBE_TIMEOUT_MS = 10_000;

/** One model, as one run calls it: through its provider's gate, mending each fault that the call itself can. */
export class ModelClient {
  /** Without the provider's. */
  private readonly name: string;
  private readonly sender: MeteredSender;
  private readonly fitter = new RequestFitter();
  /** What the provider says of the model, once it has answered. */
  private described?: ModelOptions;
  private hasRefusedTools = false;

  constructor(
    readonly model: string,
    readonly gate: Gate,
    private readonly provider: Provider,
    private readonly settings: Settings,
    traffic: { inFlight: number },
  ) {
    this.name = splitModel(model).name;
    this.sender = new MeteredSender(model, provider, settings, traffic);
  }

  get options(): ModelOptions {
    const learnt: ModelOptions = this.hasRefusedTools ? { edits: 'whole-file' } : {};
    return { ...this.described, ...learnt, ...this.settings.modelOptions[this.model] };
  }

  /** A provider that cannot describe a model will fail the call too, and is asked again before each resend. */
  async describe(signal: AbortSignal | undefined): Promise<void> {
    if (this.described || !this.provider.describe) return;
    const asked = withDeadline(DESCRIBE_TIMEOUT_MS, signal, async (deadline) =>
      this.provider.describe?.(this.name, deadline.signal),
    );
    this.described = await asked.catch(() => undefined);
  }

  get isAgent(): boolean {
    return this.provider.isAgent ?? false;
  }

  /** Whether the request offers tools to a model that works without them. */
  declines({ tools }: ModelRequest): boolean {
    return tools !== undefined && this.options.edits === 'whole-file';
  }

  /** Why this model is not being called, if it is not. */
  get stoppedBy(): Failure | undefined {
    const aside = this.gate.asides.of(this.name);
    return aside && stoppedFailure(aside.model ? this.model : this.gate.board.provider, aside.trouble);
  }

  /** When a stopped model should answer again, if its provider said. */
  get stoppedUntil(): number | undefined {
    return this.gate.asides.of(this.name)?.trouble.until;
  }

  get standing(): Standing {
    return this.gate.standing(this.name);
  }

  recall(): void {
    this.gate.recall(this.name);
  }

  /** Resolves to nothing if the model stops before it answers, or turns out to decline the request. */
  async call(request: ModelRequest, caller: Caller, options: CallOptions): Promise<Reply | undefined> {
    const sending: Sending = { ...options, caller, request, maxChars: Infinity, prunes: 0, unknowns: 0 };
    while (!this.stoppedBy && !this.declines(request)) {
      const pass = await caller.deadline.paused(this.gate.enter(this.name, caller.deadline.signal));
      if (!pass) continue;
      if (!this.stoppedBy) await this.describe(caller.deadline.signal);
      const { sent, isPruned } = this.fitter.fit(sending, this.options);
      const outcome = await this.send(sent, caller);
      if (outcome instanceof ProviderFault) await this.mend({ fault: outcome, pass, sent, sending });
      else if (!outcome) this.gate.release();
      else {
        this.gate.succeeded(pass);
        this.fitter.answered(sending);
        Object.assign(caller.misses, { count: 0, since: undefined });
        if (isPruned) caller.onPrune(this.model);
        // The call that takes over this slot leaves first, or the provider would idle while this unit writes its files.
        await nextTurn();
        return outcome;
      }
    }
    return undefined;
  }

  /** If it throws, it has handed the pass back. */
  private async send(request: ModelRequest, caller: Caller): Promise<Reply | ProviderFault | undefined> {
    if (this.stoppedBy || this.declines(request)) return undefined;
    try {
      return await this.sender.send(request, caller, caller.deadline.signal);
    } catch (error) {
      if (error instanceof ProviderFault) return error;
      this.gate.release();
      throw error;
    }
  }

  /** Returns when the request may be sent again or the model has stopped. Throws when the attempt has failed. */
  private async mend(miss: Miss): Promise<void> {
    const { fault, sent, sending } = miss;
    const isUsersChoice = this.settings.modelOptions[this.model]?.edits !== undefined;
    if (sent.tools?.length && !isUsersChoice && !this.isAgent && refusesTools(fault.diagnosis.kind, fault.message)) {
      this.hasRefusedTools = true;
      this.gate.release();
      return sending.caller.onNoTools?.(this.model);
    }
    const failure = failureOf(this.model, fault);
    const isRefitted = fault instanceof MendedFault || this.fitter.learn(fault, sent, sending);
    if (isRefitted) this.gate.release();
    const waitMs = isRefitted ? 0 : await this.react(miss);
    if (this.stoppedBy) return;
    const mayResend = (isRefitted && sending.mayRefit) || sending.mayResend;
    if (waitMs === undefined || !mayResend) throw new AttemptFailed(failure);
    const { deadline, onResend } = sending.caller;
    onResend({ failure, waitMs: Math.round(Math.max(waitMs, this.gate.heldMs)) });
    if (waitMs > 0) await deadline.paused(sleep(waitMs, deadline.signal));
  }

  /** Hands the pass back. Gives this call's own wait before a resend, or nothing if a resend cannot help. */
  private async react(miss: Miss): Promise<number | undefined> {
    const { fault, pass, sending } = miss;
    const { kind } = fault.diagnosis;
    switch (kind) {
      case 'auth':
      case 'model-unavailable':
      case 'quota':
        return void this.gate.refused(pass, this.reportOf(fault, sending));
      case 'rate-limit':
        this.gate.rateLimited(pass, this.reportOf(fault, sending));
        return 0;
      case 'transient':
      case 'unreachable':
      case 'unknown': {
        const waitMs = await this.countMiss(miss);
        return kind === 'unknown' && ++sending.unknowns > 1 ? undefined : waitMs;
      }
      default:
        return void this.gate.release();
    }
  }

  private async countMiss({ fault, pass, sent, sending }: Miss): Promise<number | undefined> {
    const { gate } = this;
    const { misses } = sending.caller;
    misses.since ??= gate.issued;
    const othersGetThrough = gate.answered > misses.since && !gate.isProbing;
    const mayBeThisRequest = fault.diagnosis.kind !== 'unreachable' && !(fault instanceof Stalled);
    const isWorthTest = sending.isOneOfMany && sending.mayResend && mayBeThisRequest && gate.wantsTest(pass);
    if (othersGetThrough) gate.release();
    else if (isWorthTest && (await this.answersTest(sent, sending.caller))) gate.passedTest(pass);
    else gate.failed(pass, this.reportOf(fault, sending));
    misses.count++;
    // While the gate probes, it does the waiting and decides when to give up.
    if (gate.isProbing) return 0;
    const askedMs = Math.min(fault.diagnosis.retryAfterMs ?? 0, this.settings.maxWaitMs);
    return misses.count < MAX_CONSECUTIVE_FAILURES ? Math.max(backoffMs(misses.count), askedMs) : undefined;
  }

  /** A gateway's other models may be well, and a fallback's trouble must never stop the model that it stands in for. */
  private reportOf(fault: ProviderFault, { hasFallback, sibling }: CallOptions): Fault {
    const { kind, retryAfterMs: askedMs = 0 } = fault.diagnosis;
    const isOfServer = kind === 'auth' || kind === 'unreachable';
    const isNamed = (kind === 'quota' || kind === 'rate-limit') && isAboutModel(fault.message, this.name);
    const isOwn = kind === 'model-unavailable' || isNamed || sibling === 'ahead' || (sibling && !isOfServer);
    const trouble = troubleOf(fault);
    return { trouble, reason: trouble.reason, askedMs, hasFallback, scope: isOwn ? 'model' : 'provider' };
  }

  /** Sends the same request with none of the unit's text in it. */
  private async answersTest(sent: ModelRequest, caller: Caller): Promise<boolean> {
    const aside = { ...caller, agentAccess: { ...caller.agentAccess, task: undefined } };
    const outcome = await this.send({ ...sent, messages: [{ role: 'user', text: 'Say OK.' }] }, aside);
    return outcome !== undefined && !(outcome instanceof ProviderFault);
  }
}
