import { abortable, startTimer } from '../base/time';

const POLL_MS = 250;

/** Lets callers through in order of arrival: no more at once than the pace allows, and none while it is held. */
export class CallQueue {
  inFlight = 0;
  /** Lets one through at a time. */
  probing = false;
  private heldUntil = 0;
  private readonly waiting = new Set<(isAdmitted: boolean) => void>();
  private timer?: NodeJS.Timeout;

  /** `poll` is called now and then while callers are held, and may lift the hold. */
  constructor(
    private readonly pace: { limit: number },
    private readonly poll: () => void,
  ) {}

  get heldMs(): number {
    return Math.max(0, this.heldUntil - performance.now());
  }

  get isIdle(): boolean {
    return this.inFlight + this.waiting.size === 0;
  }

  /** Replaces any earlier hold. */
  hold(ms: number): void {
    this.heldUntil = performance.now() + ms;
  }

  /** Resolves to whether the caller got a place, which it must then `leave`. */
  async enter(signal: AbortSignal): Promise<boolean> {
    let answer: (isAdmitted: boolean) => void = () => {};
    const answered = new Promise<boolean>((resolve) => (answer = resolve));
    this.waiting.add(answer);
    this.advance();
    try {
      return await abortable(answered, signal);
    } catch (reason) {
      if (this.waiting.delete(answer)) this.advance();
      else if (await answered) this.leave();
      throw reason;
    }
  }

  /** Sends all who wait away without a place. */
  dismiss(): void {
    for (const answer of this.waiting) answer(false);
    this.waiting.clear();
  }

  leave(): void {
    this.inFlight--;
    this.advance();
  }

  /** Admits whoever may go now. */
  private advance(): void {
    clearTimeout(this.timer);
    const { heldMs } = this;
    if (heldMs > 0) {
      if (this.waiting.size > 0) this.timer = startTimer(Math.min(heldMs, POLL_MS), this.wake);
      return;
    }
    for (const admit of this.waiting) {
      if (this.inFlight >= (this.probing ? 1 : this.pace.limit)) return;
      this.waiting.delete(admit);
      this.inFlight++;
      admit(true);
    }
  }

  private readonly wake = (): void => {
    this.poll();
    this.advance();
  };
}
