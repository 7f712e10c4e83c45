const SUCCESSES_PER_SLOT = 10;
const MOST_CAUTION = 16;

/** How many calls may be in flight at once: fewer after a refusal, and slowly more again. */
export class Pace {
  limit: number;
  private successes = 0;
  /** Multiplies the successes that earn a slot, where finding the limit again costs everyone a wait. */
  private caution = 1;
  private isTrying = false;
  private beforeWave: number;

  constructor(private readonly most: number) {
    this.limit = most;
    this.beforeWave = most;
  }

  succeeded(): void {
    if (++this.successes < SUCCESSES_PER_SLOT * this.limit * this.caution || this.limit >= this.most) return;
    if (this.isTrying) this.caution = 1;
    this.isTrying = true;
    this.successes = 0;
    this.limit++;
  }

  /** `others` are the calls still in flight, which the provider may yet take. */
  refused({ others, isNewWave, hasWait }: { others: number; isNewWave: boolean; hasWait: boolean }): void {
    if (isNewWave) this.beforeWave = this.limit;
    if (hasWait && this.isTrying) this.caution = Math.min(2 * this.caution, MOST_CAUTION);
    this.isTrying = false;
    this.successes = 0;
    // If all were refused and told to wait, their number was not the trouble.
    this.limit = others === 0 && hasWait ? this.beforeWave : Math.max(1, Math.min(this.limit, others));
  }
}
