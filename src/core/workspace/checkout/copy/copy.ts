import { type Author, type FileChange, netEntries } from '../changes';
import type { Checkout, Runner, Watched, Work } from '../checkout';
import type { Workspace } from '../in-place';
import { across, type TreeId } from '../tree-id';
import type { CopyPool } from './pool';
import type { CopyTree } from './tree';

/** A checkout outside the workspace. Its changes reach the user's files only by landing. */
export class Copy implements Checkout {
  readonly root: string;
  readonly workspace: string;
  changes: FileChange[] = [];
  /** What was taken back when the copy was made, such as another run's unfinished work. */
  leftOut: FileChange[] = [];
  hasLanded = false;
  /** Set while nothing else may land. */
  endTurn?: () => void;
  /** Told of its changes as they are made. With `isFresh`, it has started again. */
  onChange?: (changes: FileChange[], isFresh?: boolean) => void;
  readonly tree: CopyTree;

  constructor(
    private readonly original: Workspace,
    private readonly pool: CopyPool,
    public author: Author,
  ) {
    this.tree = pool.take();
    this.root = this.tree.root;
    this.workspace = original.origin;
  }

  /** Starts again from the workspace as it is, with these changes made to it. */
  async reset(changes: readonly FileChange[] = [], patience = 0): Promise<void> {
    this.changes = [];
    this.leftOut = [];
    this.onChange?.([], true);
    await this.tree.sync(patience);
    this.write(changes);
  }

  /** Makes changes that are no part of its work. What they leave is its base. */
  startFrom(changes: readonly FileChange[]): void {
    this.write(changes);
    this.leftOut = [...this.leftOut, ...this.changes];
    this.changes = [];
  }

  /** Whether the workspace is known to have moved on since. */
  get isBehind(): boolean {
    return this.leftOut.length > 0 || this.tree.seen < this.original.watch.history.length;
  }

  treeId(): Promise<TreeId> {
    return Promise.resolve(across(this.tree.baseId, netEntries([...this.leftOut, ...this.changes])));
  }

  get installed(): string | undefined {
    return this.tree.installed;
  }

  set installed(manifests: string | undefined) {
    this.tree.installed = manifests;
  }

  markLanded(): void {
    this.hasLanded = true;
    this.tree.markLanded();
  }

  enter(): Promise<void> {
    return Promise.resolve();
  }

  write(changes: readonly FileChange[]): void {
    this.tree.write(changes);
    this.add(changes);
  }

  async watch<T>(_command: string, alsoWatch: Iterable<string>, work: Work<T>, runner: Runner): Promise<Watched<T>> {
    const outcome = await this.tree.watch(runner, alsoWatch, work);
    this.add(outcome.changes);
    return outcome;
  }

  close(): void {
    this.endTurn?.();
    this.pool.give(this.tree);
  }

  private add(changes: readonly FileChange[]): void {
    for (const change of changes) this.changes.push(change);
    if (changes.length > 0) this.onChange?.([...changes]);
  }
}
