import type { Workspace } from '../in-place';
import { freeKeptCopies, KEPT_COPIES, Slot } from './slots';
import { Surroundings } from './surroundings';
import { CopyTree } from './tree';

/** The copies that one run has. They are taken when first needed, used again, and kept for later runs. */
export class CopyPool {
  readonly surroundings: Surroundings;
  private readonly idle: CopyTree[] = [];
  private readonly taken = new Set<CopyTree>();

  constructor(private readonly original: Workspace) {
    this.surroundings = new Surroundings(original.root, original.watch);
  }

  /** The tree has yet to be brought into step. */
  take(): CopyTree {
    const { original, surroundings } = this;
    const tree =
      this.idle.pop() ?? new CopyTree(Slot.take(surroundings.top, surroundings.prefix), original, surroundings);
    this.taken.add(tree);
    return tree;
  }

  give(tree: CopyTree): void {
    this.idle.push(tree);
  }

  /** A copy that cannot be noted or removed now is no fault of the run. A later one looks at it again. */
  async close(): Promise<void> {
    await Promise.allSettled([...this.taken].map((tree) => tree.keep()));
    if (this.taken.size > 0) await freeKeptCopies(KEPT_COPIES.bytes).catch(() => {});
  }
}
