import { setImmediate as nextTurn } from 'node:timers/promises';

/** A timer set for longer than this fires at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export function startTimer(ms: number, fire: () => void): NodeJS.Timeout {
  return setTimeout(fire, Math.min(ms, LONGEST_TIMER_MS));
}

/** Settles as `work` does, or rejects with the signal's reason as soon as it aborts. */
export function abortable<T>(work: PromiseLike<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise<T>((resolve, reject) => {
    const abort = (): void => reject(signal?.reason as Error);
    if (signal?.aborted) abort();
    signal?.addEventListener('abort', abort, { once: true });
    void Promise.resolve(work)
      .then(resolve, reject)
      .finally(() => signal?.removeEventListener('abort', abort));
  });
}

export async function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  const elapsed = new Promise<void>((resolve) => (timer = startTimer(ms, resolve)));
  await abortable(elapsed, signal).finally(() => clearTimeout(timer));
}

/** What `work` gives, or nothing if it takes longer than `ms`. */
export function within<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<undefined>((resolve) => (timer = setTimeout(() => resolve(undefined), ms)));
  return Promise.race([work, late]).finally(() => clearTimeout(timer));
}

export class TimedOut extends Error {
  constructor(readonly ms: number) {
    super(`Timed out after ${formatDuration(ms)}.`);
  }
}

/** A deadline counts time in ticks. One that comes this late was slept through, and does not count. */
const TICK_MS = 1000;

/**
 * A time limit whose clock can be stopped, and stands still while the machine sleeps. Its signal aborts with
 * `TimedOut`, or with the parent's reason.
 */
export class Deadline {
  private readonly controller = new AbortController();
  readonly signal: AbortSignal = this.controller.signal;
  private timer?: NodeJS.Timeout;
  private leftMs: number;
  private since = 0;
  private pauses = 0;

  constructor(
    private ms: number,
    private readonly parent?: AbortSignal,
  ) {
    this.leftMs = ms;
    if (parent?.aborted) this.follow();
    parent?.addEventListener('abort', this.follow);
    this.start();
  }

  /** Waits for `work` with the clock stopped. */
  async paused<T>(work: Promise<T>): Promise<T> {
    if (this.pauses++ === 0) {
      clearTimeout(this.timer);
      this.leftMs -= Math.min(performance.now() - this.since, TICK_MS);
    }
    try {
      return await work;
    } finally {
      if (--this.pauses === 0) this.start();
    }
  }

  /** Starts again with `ms` on the clock. */
  restart(ms: number): void {
    this.ms = this.leftMs = ms;
    if (this.pauses === 0) this.start();
  }

  /** Ends the work early, for a reason other than time. */
  abort(reason: Error): void {
    this.controller.abort(reason);
  }

  dispose(): void {
    this.pauses = Infinity;
    clearTimeout(this.timer);
    this.parent?.removeEventListener('abort', this.follow);
  }

  private readonly follow = (): void => this.controller.abort(this.parent?.reason);

  private start(): void {
    clearTimeout(this.timer);
    this.since = performance.now();
    const tickMs = Math.max(0, Math.min(this.leftMs, TICK_MS));
    this.timer = setTimeout(() => {
      const hasSlept = performance.now() - this.since > tickMs + TICK_MS;
      if (!hasSlept) this.leftMs -= tickMs;
      if (hasSlept || this.leftMs > 0) this.start();
      else this.controller.abort(new TimedOut(this.ms));
    }, tickMs);
  }
}

/** Gives `work` a deadline that lasts as long as it does. */
export async function withDeadline<T>(
  ms: number,
  parent: AbortSignal | undefined,
  work: (deadline: Deadline) => Promise<T>,
): Promise<T> {
  const deadline = new Deadline(ms, parent);
  try {
    return await work(deadline);
  } finally {
    deadline.dispose();
  }
}

/**
 * For long synchronous loops. Every 15 ms the function that it returns gives a turn of the event loop to await. So does
 * its first call, or loops that follow each other would add up to one long pause.
 */
export function pacer(signal?: AbortSignal): () => Promise<void> | undefined {
  let since = -Infinity;
  return () => {
    signal?.throwIfAborted();
    return performance.now() - since < 15 ? undefined : nextTurn().then(() => void (since = performance.now()));
  };
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 10_000) return `${Number((ms / 1000).toFixed(1))} s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min${seconds % 60 ? ` ${seconds % 60} s` : ''}`;
  const minutes = Math.round(seconds / 60);
  return `${Math.floor(minutes / 60)} h${minutes % 60 ? ` ${minutes % 60} min` : ''}`;
}
