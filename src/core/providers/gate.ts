import { remembered } from '../base/maps';
import { Asides } from './asides';
import { CallQueue } from './call-queue';
import type { Standing } from './choose-model';
import { type GateBoard, LOOK_EVERY_MS } from './gate-board';
import { type Trouble, writeGate } from './gate-state';
import { Pace } from './pace';
import { type Reaction, type Setback, Streak } from './streak';

/**
 * Decides, for one run, whether and how fast a provider's models may be called. A caller enters, makes its call, and
 * hands its pass back with what happened. The model's `Streak` then chooses a reaction, and the gate carries it out.
 */
export class Gate {
  /** The serial of the newest pass, and of the newest that was answered. */
  issued = 0;
  answered = 0;
  readonly asides: Asides;
  /** Calls that failed, and units that were not tried. */
  readonly totals: GateBoard['totals'];
  private readonly queue: CallQueue;
  private readonly pace: Pace;
  private readonly streaks = new Map<string, Streak>();
  private wave = 0;
  /** Another run has just given up on this provider, so one failed probe is proof enough. */
  private isSuspect = false;

  constructor(
    readonly board: GateBoard,
    private readonly maxWaitMs: number,
    maxConcurrency: number,
    /** Counts the answers of all the run's providers. */
    private readonly run: { answers: number },
  ) {
    this.totals = board.totals;
    this.asides = new Asides(run);
    this.pace = new Pace(maxConcurrency);
    this.queue = new CallQueue(this.pace, () => this.takeUpNews());
  }

  /** Waits for a turn. Gives nothing if a model has been set aside meanwhile, so that the caller looks again. */
  async enter(model: string, signal: AbortSignal): Promise<Pass | undefined> {
    this.takeUpNews();
    if (this.isStoppedElsewhere(model)) this.queue.probing = true;
    return (await this.queue.enter(signal)) ? { model, serial: ++this.issued, wave: this.wave } : undefined;
  }

  succeeded({ model, serial }: Pass): void {
    const { queue, board, asides } = this;
    const { state, kind, updatedAt } = board.state;
    this.run.answers++;
    this.answered = Math.max(this.answered, serial);
    this.streaks.set(model, new Streak(this.maxWaitMs, true));
    this.pace.succeeded();
    this.isSuspect = false;
    queue.probing = false;
    // A wait that the provider asked for stands, even if an earlier call comes good meanwhile.
    if (kind !== 'rate-limit') queue.hold(0);
    const isNews = state !== 'healthy' || updatedAt === 0 || this.isStoppedElsewhere(model);
    if (isNews && !asides.provider && queue.heldMs === 0) board.post('healthy', {}, asides.models, model);
    queue.leave();
  }

  rateLimited(pass: Pass, fault: Fault): void {
    const streak = this.streakOf(pass.model);
    const followsSuccess = this.answered > 0 && streak.since === undefined;
    const isNewWave = this.joinWave(pass);
    const others = this.queue.inFlight - 1;
    this.pace.refused({ others, isNewWave, hasWait: fault.askedMs > 0 });
    const reaction = streak.rateLimited(fault, { isNewWave, isAlone: others === 0, followsSuccess });
    if (reaction?.does === 'stop') this.refused(pass, fault, reaction.reason);
    else this.react(pass, withStatedWait(fault), reaction);
  }

  /** An outage, as far as one call can tell. */
  failed(pass: Pass, fault: Fault): void {
    if (!this.joinWave(pass) || this.asides.of(pass.model)) return this.release();
    if (this.isSuspect) return this.refused(pass, fault, `${fault.reason}, still`);
    this.totals.failed++;
    this.react(pass, fault, this.streakOf(pass.model).failed(fault));
  }

  /** No further call can help, as with a bad key, a spent quota, or a model that is not there. */
  refused(pass: Pass, fault: Fault, reason: string = fault.reason): void {
    this.totals.failed++;
    this.react(pass, withStatedWait(fault), { does: 'stop', reason });
  }

  /** The call ended in a way that says nothing about the provider's health. */
  release(): void {
    this.queue.leave();
  }

  /** Whether a test request should tell a request that always fails from an outage, before this failure is counted. */
  wantsTest({ model, wave }: Pass): boolean {
    return wave === this.wave && this.streakOf(model).isWorthTest;
  }

  /** The call failed, but a test request after it was answered. */
  passedTest(pass: Pass): void {
    const { testsPassed } = this.streakOf(pass.model);
    this.succeeded({ ...pass, serial: ++this.issued });
    this.streakOf(pass.model).testsPassed = testsPassed + 1;
  }

  standing(model: string): Standing {
    const aside = this.asides.of(model);
    if (!aside) return this.streakOf(model).isOnTrial && !this.queue.isIdle ? { probeInMs: 0 } : {};
    this.takeUpNews();
    return this.asides.standing(aside);
  }

  /** Takes a model that was set aside back, for one probe at a time. */
  recall(model: string): void {
    const aside = this.asides.of(model);
    if (!aside) return;
    this.asides.remove(aside);
    this.queue.probing = true;
    if (aside.probeAt === undefined) this.streaks.delete(model);
    // If the run has gone on meanwhile, any trouble now is new.
    else if (this.asides.hasRunGoneOn(aside)) this.streaks.set(model, new Streak(this.maxWaitMs, true));
    const waitMs = (aside.probeAt ?? 0) - performance.now();
    this.streakOf(model).beginTrial(Math.max(0, -waitMs));
    this.hold(aside.trouble, waitMs);
  }

  /** From the second failure in a row, all callers are held and one probe goes at a time. */
  get isProbing(): boolean {
    return this.queue.probing;
  }

  get heldMs(): number {
    return this.queue.heldMs;
  }

  /** Shares the final counts when the run ends. */
  close(): void {
    if (this.asides.provider) writeGate({ ...this.board.state, ...this.totals });
  }

  private react({ model }: Pass, { trouble, scope }: Fault, reaction: Reaction | undefined): void {
    if (reaction?.does === 'stop') this.setAside(model, scope, { ...trouble, reason: reaction.reason });
    if (reaction?.does === 'set-aside') this.setAside(model, scope, trouble, performance.now() + reaction.ms);
    if (reaction?.does === 'hold') {
      if (reaction.probes) this.queue.probing = true;
      this.hold(trouble, reaction.ms);
    }
    this.queue.leave();
  }

  private hold(trouble: Trouble, ms: number): void {
    const addedMs = ms - this.queue.heldMs;
    if (this.asides.provider || addedMs <= 0) return;
    this.queue.hold(ms);
    const until = Date.now() + Math.round(ms);
    if (addedMs > LOOK_EVERY_MS) this.board.post('waiting', { ...trouble, until }, this.asides.models);
  }

  /** With `probeAt` the model has patience left. Otherwise it is stopped, and the first reason for that stands. */
  private setAside(model: string, scope: Fault['scope'], trouble: Trouble, probeAt?: number): void {
    const { asides, queue } = this;
    const earlier = asides.of(model);
    if (earlier && earlier.probeAt === undefined) return;
    const hasHadTrial = this.streakOf(model).isOnTrial;
    asides.add({ model: scope === 'model' ? model : undefined, trouble, probeAt, hasHadTrial });
    // The provider's next model has no wait that this one earned.
    queue.hold(0);
    queue.dismiss();
    this.board.post(asides.provider ? 'stopped' : 'healthy', asides.provider?.trouble, asides.models);
  }

  private takeUpNews(): void {
    const { board, asides, queue, maxWaitMs } = this;
    const news = board.news();
    if (!news) return;
    asides.takeUp(news);
    if (asides.provider) return;
    board.state = news;
    const { state, until = 0, updatedAt } = news;
    // If the clock was set back, a wait is still no longer than it was when it began.
    const waitMs = state === 'waiting' ? Math.min(until - Math.max(Date.now(), updatedAt), maxWaitMs) : 0;
    queue.hold(waitMs);
    if (waitMs > 0) board.onChange(news);
    if (state === 'healthy') return this.streaks.forEach(({ counter }) => counter.succeeded());
    // The other run may hold another key, and time has passed: its verdict is worth one probe.
    queue.probing = true;
    this.isSuspect = state === 'stopped' && Math.abs(Date.now() - updatedAt) < maxWaitMs;
  }

  /** Whether this is the first of its wave to fail. */
  private joinWave({ model, wave }: Pass): boolean {
    this.streakOf(model).since ??= performance.now();
    if (wave !== this.wave) return false;
    this.wave++;
    return true;
  }

  private streakOf(model: string): Streak {
    return remembered(this.streaks, model, () => new Streak(this.maxWaitMs));
  }

  /** Another run's verdict on a model is worth one probe too. */
  private isStoppedElsewhere(model: string): boolean {
    return Object.hasOwn(this.board.state.stoppedModels ?? {}, model) && !this.asides.of(model);
  }
}

/** Leave to make one call. It is handed back through exactly one of the gate's methods. */
export interface Pass {
  /** Without the provider's name. */
  model: string;
  serial: number;
  /** Calls that were in flight together share a wave, and count as one failure. */
  wave: number;
}

/** A fault as a caller reports it, with what it bears on. */
export interface Fault extends Setback {
  trouble: Trouble;
  scope: 'model' | 'provider';
}

function withStatedWait(fault: Fault): Fault {
  return fault.askedMs ? { ...fault, trouble: { ...fault.trouble, until: Date.now() + fault.askedMs } } : fault;
}
