import { once, EventEmitter } from 'node:events';

/** How many units share one run of a project's suite, unless more than this work at once. */
const GROUP = 8;
/** With a slow model, the suite is no longer what takes the time. */
const LONGEST_GATHERING_MS = 60_000;

/** Keeps a step's units to its `concurrency`. A unit that waits for others, to share a check with them, does not count. */
export class Slots {
  private readonly group: number;
  private readonly mostOpen: number;
  private readonly events = new EventEmitter().setMaxListeners(0);
  private working = 0;
  private open = 0;
  private gathered = 0;
  private hasMore = true;
  private timer?: NodeJS.Timeout;

  /** `isWary` is for a sweep that is to stop at its first failures, and so pays for no more units than work at once. */
  constructor(
    readonly concurrency: number,
    isWary: boolean,
  ) {
    this.group = isWary ? concurrency : Math.max(GROUP, concurrency);
    this.mostOpen = isWary ? concurrency : concurrency + this.group;
  }

  /** Waits until another unit may start. */
  async take(): Promise<void> {
    while (this.working >= this.concurrency || this.open >= this.mostOpen) await once(this.events, 'change');
    this.working++;
    this.open++;
  }

  give(): void {
    this.working--;
    this.open--;
    this.changed();
  }

  /** No more units will start. */
  close(): void {
    this.hasMore = false;
    this.changed();
  }

  /** Does `work` at the same moment as a group of others, and lets new units start meanwhile. */
  async together<T>(work: () => Promise<T>, mustWorkOn: (result: T) => boolean): Promise<T> {
    const isComplete = once(this.events, 'group');
    this.working--;
    this.gathered++;
    this.timer ??= setTimeout(() => this.release(), LONGEST_GATHERING_MS);
    this.changed();
    try {
      await isComplete;
      const result = await work();
      while (mustWorkOn(result) && this.working >= this.concurrency) await once(this.events, 'change');
      return result;
    } finally {
      this.working++;
    }
  }

  private changed(): void {
    if (this.gathered >= this.group || (this.working === 0 && !this.hasMore)) this.release();
    this.events.emit('change');
  }

  private release(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.gathered = 0;
    this.events.emit('group');
  }
}
