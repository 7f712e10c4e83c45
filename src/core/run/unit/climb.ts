import { type FileChange, netEntries, reversed } from '../../workspace/checkout/changes';
import type { Checkout } from '../../workspace/checkout/checkout';
import type { Ruling } from '../check/judge-work';

/** Keeps repairs from building on work that is worse than what they had. */
export class Climb {
  private best?: { ruling: Ruling; mark: number };
  private worseInARow = 0;

  constructor(private readonly checkout: Checkout) {}

  /** Takes in what the checks said of the files as they now are. */
  reach(ruling: Ruling): void {
    const differences = ruling.standing.map(
      (number, index) => number - (this.best?.ruling.standing[index] ?? -Infinity),
    );
    const isWorse = (differences.find((difference) => difference !== 0) ?? 0) < 0;
    this.worseInARow = isWorse ? this.worseInARow + 1 : 0;
    if (!isWorse) this.best = { ruling, mark: this.checkout.changes.length };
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
