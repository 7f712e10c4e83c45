import { isPassing } from '../base/failure';
import { formatDuration } from '../base/time';
import { CallQueue } from './call-queue';
import type { Standing } from './choose-model';
import { MAX_CONSECUTIVE_FAILURES } from './failure-gate';
import { troubleOf } from './fault-words';
import { type GateState, readGate, type Trouble, writeGate } from './gate-state';
import { Pace } from './pace';
import type { ProviderFault } from './provider';
import { backoffMs, PROBE_EVERY_MS, Streak } from './streak';

/** Leave to make one call. It is handed back through exactly one of the gate's methods. */
export interface Pass {
  /** Without the provider's name. */
  model: string;
  serial: number;
  /** Calls that were in flight together share a wave, and count as one failure. */
  wave: number;
}

/** What a fault bears on, and whether the caller has somewhere else to go. */
export interface Blame {
  scope: 'model' | 'provider';
  hasFallback: boolean;
}

/** A model, or the whole provider, that is not being called. Its times are on the steady clock. */
interface Aside {
  trouble: Trouble;
  since: number;
  /** When it gets a probe, even if another model is answering. */
  dueAt: number;
  /** When it gets a probe if no other model can answer. Absent once its patience is spent. */
  probeAt?: number;
  /** How many answers the run had had by then. */
  answers: number;
  /** A probe has failed already. Without an answer from somewhere it is not due again, so a dead run ends. */
  hasHadTrial: boolean;
}

/** Stands for all of a provider's models. */
const ALL = '';
const FAILURES_BEFORE_FALLBACK = 3;
/** For a passing fault that named no time. */
const TRY_AGAIN_MS = 300_000;
/** After a refusal with no hint, when the call before it was answered. */
const BREATH_MS = 100;
const SYNC_EVERY_MS = 200;

/** Decides, for one run, whether and how fast a provider's models may be called. */
export class Gate {
  state: GateState;
  /** Calls that failed, and units that were not tried. */
  readonly totals = { failed: 0, skipped: 0 };
  /** The serial of the newest pass, and of the newest that was answered. */
  issued = 0;
  answered = 0;
  private readonly queue: CallQueue;
  private readonly pace: Pace;
  private readonly streaks = new Map<string, Streak>();
  private readonly asides = new Map<string, Aside>();
  private wave = 0;
  /** Another run has just given up on this provider, so one failed probe is proof enough. */
  private isSuspect = false;
  private synced = { at: -Infinity, version: undefined as number | undefined };

  constructor(
    provider: string,
    private readonly limits: { maxWaitMs: number; maxConcurrency: number },
    /** Counts the answers of all the run's providers. */
    private readonly run: { answers: number },
    private readonly onChange: (state: GateState) => void,
  ) {
    this.state = { provider, state: 'healthy', failed: 0, skipped: 0, updatedAt: 0 };
    this.pace = new Pace(limits.maxConcurrency);
    this.queue = new CallQueue(this.pace, () => this.sync());
  }

  /** Why a model is not being called, and whether that is the model's own trouble. */
  troubleWith(model: string): (Trouble & { isOwn: boolean }) | undefined {
    const aside = this.asideOf(model);
    return aside && { ...aside.trouble, isOwn: aside === this.asides.get(model) };
  }

  standing(model: string): Standing {
    const aside = this.asideOf(model);
    if (!aside) return this.streakOf(model).isOnTrial && !this.queue.isIdle ? { probeInMs: 0 } : {};
    const now = performance.now();
    if (now >= aside.dueAt && (!aside.hasHadTrial || this.run.answers > aside.answers)) return {};
    return aside.probeAt === undefined ? { isStopped: true } : { probeInMs: Math.max(0, aside.probeAt - now) };
  }

  /** Takes a model that was set aside back, for one probe at a time. */
  recall(model: string): void {
    const aside = this.asideOf(model);
    if (!aside) return;
    const { trouble, probeAt, answers } = aside;
    this.asides.delete(aside === this.asides.get(model) ? model : ALL);
    // If the run has gone on meanwhile, any trouble now is new.
    if (probeAt === undefined) this.streaks.set(model, new Streak());
    else if (this.run.answers > answers) this.streaks.set(model, Streak.afterAnswer());
    const streak = this.streakOf(model);
    streak.isOnTrial = true;
    this.queue.probing = true;
    if (probeAt === undefined) return;
    const waitMs = probeAt - performance.now();
    if (waitMs > 0) this.hold(trouble, waitMs);
    // The time that went on other models does not use up its patience.
    else if (streak.since !== undefined) streak.since -= waitMs;
  }

  /** Waits for a turn. Gives nothing if a model has been set aside meanwhile, so that the caller looks again. */
  async enter(model: string, signal: AbortSignal): Promise<Pass | undefined> {
    this.sync();
    // Another run's verdict on a model is worth one probe too.
    if (this.isListedAsStopped(model)) this.queue.probing = true;
    return (await this.queue.enter(signal)) ? { model, serial: ++this.issued, wave: this.wave } : undefined;
  }

  /** From the second failure in a row, all callers are held and one probe goes at a time. */
  get isProbing(): boolean {
    return this.queue.probing;
  }

  get heldMs(): number {
    return this.queue.heldMs;
  }

  succeeded({ model, serial }: Pass): void {
    const { queue, state } = this;
    this.run.answers++;
    this.answered = Math.max(this.answered, serial);
    this.streaks.set(model, Streak.afterAnswer());
    this.pace.succeeded();
    this.isSuspect = false;
    queue.probing = false;
    // A wait that the provider asked for stands, even if an earlier call comes good meanwhile.
    if (state.kind !== 'rate-limit') queue.hold(0);
    const isNews = state.state !== 'healthy' || state.updatedAt === 0 || this.isListedAsStopped(model);
    if (isNews && !this.asides.has(ALL) && queue.heldMs === 0) this.publish('healthy', {}, model);
    queue.leave();
  }

  /** Whether a test request should tell a request that always fails from an outage, before this failure is counted. */
  wantsTest({ model, wave }: Pass): boolean {
    const { counter, testsPassed } = this.streakOf(model);
    const isDeciding = wave === this.wave && counter.failuresInARow === FAILURES_BEFORE_FALLBACK - 1;
    // A provider that answers nothing but tests is as good as down.
    return isDeciding && testsPassed < MAX_CONSECUTIVE_FAILURES;
  }

  /** The call failed, but a test request after it was answered. */
  passedTest(pass: Pass): void {
    const { testsPassed } = this.streakOf(pass.model);
    this.succeeded({ ...pass, serial: ++this.issued });
    this.streakOf(pass.model).testsPassed = testsPassed + 1;
  }

  /** The call ended in a way that says nothing about the provider's health. */
  release(): void {
    this.queue.leave();
  }

  /** A bad key, a spent quota, or a model that is not there. */
  refused(pass: Pass, fault: ProviderFault, blame: Blame): void {
    this.giveUp(pass, fault, blame);
    this.queue.leave();
  }

  rateLimited(pass: Pass, fault: ProviderFault, blame: Blame): void {
    const { queue } = this;
    const { maxWaitMs } = this.limits;
    const { retryAfterMs = 0 } = fault.diagnosis;
    const streak = this.streakOf(pass.model);
    const followsSuccess = this.answered > 0 && streak.since === undefined;
    const isNewWave = this.joinWave(pass);
    const others = queue.inFlight - 1;
    const leftMs = streak.leftMs(maxWaitMs);
    this.pace.refused({ others, isNewWave, hasWait: retryAfterMs > 0 });
    if (retryAfterMs > maxWaitMs) {
      this.giveUp(pass, fault, blame, ` for ${formatDuration(retryAfterMs)}, which is beyond maxWaitMs`);
    } else if (leftMs <= 0) {
      this.giveUp(pass, fault, blame, ` for ${formatDuration(maxWaitMs)} with no success`);
    } else if (streak.isOnTrial && blame.hasFallback) {
      this.setAside(pass, blame, withStatedWait(fault), retryAfterMs || backoffMs(++streak.refusals));
    } else if (retryAfterMs > 0) {
      if (isNewWave) streak.refusals++;
      if (isNewWave && streak.refusals > 1) queue.probing = true;
      this.hold(troubleOf(fault), retryAfterMs);
    } else if (others === 0) {
      queue.probing = true;
      this.hold(troubleOf(fault), Math.min(followsSuccess ? BREATH_MS : backoffMs(++streak.refusals), leftMs));
    }
    queue.leave();
  }

  /** An outage, as far as one call can tell. */
  failed(pass: Pass, fault: ProviderFault, blame: Blame): void {
    if (this.joinWave(pass) && !this.asideOf(pass.model)) this.countOutage(pass, fault, blame);
    this.queue.leave();
  }

  /** Shares the final counts when the run ends. */
  close(): void {
    if (this.asides.has(ALL)) writeGate({ ...this.state, ...this.totals });
  }

  /** Each model is counted as if it were alone. A fallback only means that nobody has to wait for it. */
  private countOutage(pass: Pass, fault: ProviderFault, blame: Blame): void {
    if (this.isSuspect) return this.giveUp(pass, fault, blame, ', still');
    const { maxWaitMs } = this.limits;
    const streak = this.streakOf(pass.model);
    const { counter } = streak;
    const trouble = troubleOf(fault);
    const leftMs = streak.leftMs(maxWaitMs);
    this.totals.failed++;
    counter.record(trouble.reason, { terminal: false, patient: streak.deservesPatience && leftMs > 0 });
    if (counter.stopped) return this.setAside(pass, blame, { ...trouble, reason: counter.fatal });

    const inARow = counter.failuresInARow;
    const wantedMs = Math.max(backoffMs(inARow), Math.min(fault.diagnosis.retryAfterMs ?? 0, maxWaitMs));
    const waitMs = inARow < MAX_CONSECUTIVE_FAILURES ? wantedMs : Math.min(wantedMs, leftMs);
    if (blame.hasFallback && (inARow >= FAILURES_BEFORE_FALLBACK || streak.isOnTrial)) {
      this.setAside(pass, blame, trouble, waitMs);
    } else if (inARow > 1 || streak.isOnTrial) {
      this.queue.probing = true;
      this.hold(trouble, waitMs);
    }
  }

  /** Whether this is the first of its wave to fail. */
  private joinWave({ model, wave }: Pass): boolean {
    this.streakOf(model).since ??= performance.now();
    if (wave !== this.wave) return false;
    this.wave++;
    return true;
  }

  private hold(trouble: Trouble, ms: number): void {
    const addedMs = ms - this.queue.heldMs;
    if (this.asides.has(ALL) || addedMs <= 0) return;
    this.queue.hold(ms);
    if (addedMs > SYNC_EVERY_MS) this.publish('waiting', { ...trouble, until: Date.now() + Math.round(ms) });
  }

  private giveUp(pass: Pass, fault: ProviderFault, blame: Blame, qualifier = ''): void {
    const trouble = withStatedWait(fault);
    this.totals.failed++;
    this.setAside(pass, blame, { ...trouble, reason: `${trouble.reason}${qualifier}` });
  }

  /** With `probeInMs` the model has patience left. Otherwise it is stopped, and the first reason for that stands. */
  private setAside({ model }: Pass, { scope }: Blame, trouble: Trouble, probeInMs?: number): void {
    const earlier = this.asideOf(model);
    if (earlier && earlier.probeAt === undefined) return;
    const now = performance.now();
    const unstatedMs = isPassing(trouble.kind) ? TRY_AGAIN_MS : Infinity;
    const dueInMs = trouble.until ? trouble.until - Date.now() : unstatedMs;
    const told = dueInMs === Infinity ? trouble : { ...trouble, retryAt: Date.now() + dueInMs };
    this.asides.set(scope === 'model' ? model : ALL, {
      trouble: told,
      since: now,
      dueAt: now + dueInMs,
      probeAt: probeInMs === undefined ? undefined : now + probeInMs,
      answers: this.run.answers,
      hasHadTrial: this.streakOf(model).isOnTrial,
    });
    // The provider's next model has no wait that this one earned.
    this.queue.hold(0);
    this.queue.dismiss();
    const whole = this.asides.get(ALL);
    this.publish(whole ? 'stopped' : 'healthy', whole?.trouble);
  }

  private asideOf(model: string): Aside | undefined {
    return this.asides.get(model) ?? this.asides.get(ALL);
  }

  private streakOf(model: string): Streak {
    const streak = this.streaks.get(model) ?? new Streak();
    this.streaks.set(model, streak);
    return streak;
  }

  private isListedAsStopped(model: string): boolean {
    return Object.hasOwn(this.state.stoppedModels ?? {}, model) && !this.asides.has(model);
  }

  private publish(state: GateState['state'], trouble: Trouble = {}, answeredModel?: string): void {
    const stopped = new Map(Object.entries(this.state.stoppedModels ?? {}));
    stopped.delete(answeredModel ?? ALL);
    for (const [model, aside] of this.asides) if (model !== ALL) stopped.set(model, aside.trouble);
    this.state = { ...trouble, provider: this.state.provider, state, ...this.totals, updatedAt: Date.now() };
    if (stopped.size > 0) this.state.stoppedModels = Object.fromEntries(stopped);
    this.synced.version = this.state.updatedAt;
    writeGate(this.state);
    this.onChange(this.state);
  }

  /** Takes up what other processes, or the user, have said about the provider since the last look. */
  sync(): void {
    if (performance.now() - this.synced.at < SYNC_EVERY_MS) return;
    const { maxWaitMs } = this.limits;
    const shared = readGate(this.state.provider);
    const isNews = shared?.updatedAt !== this.synced.version;
    this.synced = { at: performance.now(), version: shared?.updatedAt };
    if (!isNews) return;
    // What was reset, or has answered someone else, is worth a probe. Not at once, as that may be another key's luck.
    for (const [model, aside] of this.asides) {
      const isWell = model === ALL ? !shared || shared.state === 'healthy' : !shared?.stoppedModels?.[model];
      if (isWell) aside.dueAt = Math.min(aside.dueAt, aside.since + PROBE_EVERY_MS);
    }
    if (this.asides.has(ALL)) return;
    this.state = shared ?? { provider: this.state.provider, state: 'healthy', ...this.totals, updatedAt: 0 };
    const { state, until = 0, updatedAt } = this.state;
    // If the clock was set back, a wait is still no longer than it was when it began.
    const waitMs = state === 'waiting' ? Math.min(until - Math.max(Date.now(), updatedAt), maxWaitMs) : 0;
    this.queue.hold(waitMs);
    if (waitMs > 0) this.onChange(this.state);
    if (state === 'healthy') return this.streaks.forEach(({ counter }) => counter.succeeded());
    // The other run may hold another key, and time has passed: its verdict is worth one probe.
    this.queue.probing = true;
    this.isSuspect = state === 'stopped' && Math.abs(Date.now() - updatedAt) < maxWaitMs;
  }
}

function withStatedWait(fault: ProviderFault): Trouble {
  const { retryAfterMs } = fault.diagnosis;
  return { ...troubleOf(fault), until: retryAfterMs ? Date.now() + retryAfterMs : undefined };
}
