import { type FileChange, netEntries, reversed } from '../../../workspace/checkout/changes';
import type { Checkout } from '../../../workspace/checkout/checkout';
import type { Ruling } from '../../check/judge-work';

/** Keeps repairs from building on work that is worse than what they had. */
export class Climb {
  private best?: { ruling: Ruling; mark: number };
  private last?: Ruling;
  private worseInARow = 0;

  constructor(private readonly checkout: Checkout) {}

  /** Takes in what the checks said of the files as they now are. */
  reach(ruling: Ruling): void {
    const { best, last } = this;
    this.last = ruling;
    if (!best || !isBelow(ruling, best.ruling)) {
      this.best = { ruling, mark: this.checkout.changes.length };
      this.worseInARow = 0;
    } else {
      // Any failed work is below a base that passes, so there only work that gains nothing counts.
      const isGaining = !best.ruling.failure && last !== undefined && isBelow(last, ruling);
      this.worseInARow = isGaining ? 1 : this.worseInARow + 1;
    }
  }

  /** After two worse attempts, goes back to the best tree. Gives what was said of that, and what was taken back. */
  stepBack(): { ruling: Ruling; tried: FileChange[] } | undefined {
    if (!this.best || this.worseInARow < 2) return undefined;
    const tried = netEntries(this.checkout.changes.slice(this.best.mark));
    this.checkout.write(reversed(tried));
    this.worseInARow = 0;
    return { ruling: this.best.ruling, tried };
  }
}

function isBelow({ standing }: Ruling, other: Ruling): boolean {
  const differences = standing.map((number, index) => number - (other.standing[index] ?? 0));
  return (differences.find((difference) => difference !== 0) ?? 0) < 0;
}
