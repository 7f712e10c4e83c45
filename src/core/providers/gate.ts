import { formatDuration } from '../base/time';
import { Asides } from './asides';
import { CallQueue } from './call-queue';
import type { Standing } from './choose-model';
import { MAX_CONSECUTIVE_FAILURES } from './failure-gate';
import { troubleOf } from './fault-words';
import { type GateState, readGate, type Trouble, writeGate } from './gate-state';
import { Pace } from './pace';
import type { ProviderFault } from './provider';
import { backoffMs, Streak } from './streak';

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

const FAILURES_BEFORE_FALLBACK = 3;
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
  readonly asides: Asides;
  private readonly queue: CallQueue;
  private readonly pace: Pace;
  private readonly streaks = new Map<string, Streak>();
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
    this.asides = new Asides(run);
    this.pace = new Pace(limits.maxConcurrency);
    this.queue = new CallQueue(this.pace, () => this.sync());
  }

  standing(model: string): Standing {
    const aside = this.asides.of(model);
    if (!aside) return this.streakOf(model).isOnTrial && !this.queue.isIdle ? { probeInMs: 0 } : {};
    this.sync();
    return this.asides.standing(aside);
  }

  /** Takes a model that was set aside back, for one probe at a time. */
  recall(model: string): void {
    const aside = this.asides.of(model);
    if (!aside) return;
    this.asides.remove(aside);
    this.queue.probing = true;
    if (aside.probeAt === undefined) this.streaks.set(model, new Streak());
    // If the run has gone on meanwhile, any trouble now is new.
    else if (this.asides.hasRunGoneOn(aside)) this.streaks.set(model, Streak.afterAnswer());
    const waitMs = (aside.probeAt ?? 0) - performance.now();
    this.streakOf(model).beginTrial(Math.max(0, -waitMs));
    this.hold(aside.trouble, waitMs);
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
    if (isNews && !this.asides.provider && queue.heldMs === 0) this.publish('healthy', {}, model);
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
    if (this.joinWave(pass) && !this.asides.of(pass.model)) this.countOutage(pass, fault, blame);
    this.queue.leave();
  }

  /** Shares the final counts when the run ends. */
  close(): void {
    if (this.asides.provider) writeGate({ ...this.state, ...this.totals });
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
    if (this.asides.provider || addedMs <= 0) return;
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
    const earlier = this.asides.of(model);
    if (earlier && earlier.probeAt === undefined) return;
    this.asides.add({
      model: scope === 'model' ? model : undefined,
      trouble,
      probeAt: probeInMs === undefined ? undefined : performance.now() + probeInMs,
      hasHadTrial: this.streakOf(model).isOnTrial,
    });
    // The provider's next model has no wait that this one earned.
    this.queue.hold(0);
    this.queue.dismiss();
    const whole = this.asides.provider;
    this.publish(whole ? 'stopped' : 'healthy', whole?.trouble);
  }

  private streakOf(model: string): Streak {
    const streak = this.streaks.get(model) ?? new Streak();
    this.streaks.set(model, streak);
    return streak;
  }

  private isListedAsStopped(model: string): boolean {
    return Object.hasOwn(this.state.stoppedModels ?? {}, model) && !this.asides.of(model);
  }

  private publish(state: GateState['state'], trouble: Trouble = {}, answeredModel?: string): void {
    const listed = Object.entries(this.state.stoppedModels ?? {}).filter(([model]) => model !== answeredModel);
    const stopped = [...listed, ...this.asides.models];
    this.state = { ...trouble, provider: this.state.provider, state, ...this.totals, updatedAt: Date.now() };
    if (stopped.length > 0) this.state.stoppedModels = Object.fromEntries(stopped);
    this.synced.version = this.state.updatedAt;
    writeGate(this.state);
    this.onChange(this.state);
  }

  /** Takes up what other processes, or the user, have said about the provider since the last look. */
  private sync(): void {
    if (performance.now() - this.synced.at < SYNC_EVERY_MS) return;
    const { maxWaitMs } = this.limits;
    const shared = readGate(this.state.provider);
    const isNews = shared?.updatedAt !== this.synced.version;
    this.synced = { at: performance.now(), version: shared?.updatedAt };
    if (!isNews) return;
    const news = shared ?? { provider: this.state.provider, state: 'healthy', ...this.totals, updatedAt: 0 };
    this.asides.takeUp(news);
    if (this.asides.provider) return;
    this.state = news;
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
