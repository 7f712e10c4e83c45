import type { CommandSetting } from '../../base/command-setting';
import { literalPattern } from '../../base/text';
import type { Author, FileChange } from './changes';
import type { TreeId } from './tree-id';

/** The tree that a unit works in: the workspace itself, or a copy. It knows what changed, whoever changed it. */
export interface Checkout {
  readonly root: string;
  /** The workspace that it is, or is a copy of. */
  readonly workspace: string;
  /** The unit that is working in it. The steps of a plan take turns. */
  author: Author;
  /** All that has changed in it, in order. The bytes of both sides are in the run's blobs. */
  readonly changes: readonly FileChange[];
  /** Names the manifests that `setup` last ran for here. Absent while its packages are as it found them. */
  installed?: string;
  /** What it holds now. */
  treeId(): Promise<TreeId>;
  /** Waits until it may be written to. */
  enter(signal: AbortSignal, onWait?: () => void): Promise<void>;
  /** Makes changes whose bytes are in the run's blobs. */
  write(changes: readonly FileChange[]): void;
  /** Does `work`, which runs `command`, and takes in what changed meanwhile. `alsoWatch` names files that may be ignored. */
  watch<T>(command: string, alsoWatch: Iterable<string>, work: Work<T>, runner: Runner): Promise<Watched<T>>;
  /** Lets others have it. What a copy has not landed is lost. */
  close(): void;
}

/** Starts a program on a checkout. */
export type Work<T> = (setting: CommandSetting) => Promise<T>;

/** What some work gave, and what changed meanwhile. */
export interface Watched<T> {
  result: T;
  changes: FileChange[];
}

/** Whose a command is. An agent's may do anything, and is trusted less than the pipeline's own. */
export type Runner = 'agent' | 'pipeline';

/** Text with each mention of the folder `from` turned into `to`. */
export function relocated(text: string, from: string, to: string): string {
  if (from === to) return text;
  const isOnWindows = /^(?:[a-z]:|\\\\)/i.test(from);
  if (!isOnWindows && !text.includes(from)) return text;
  const exact = literalPattern(from);
  // Windows takes either letter case and either slash, and JSON doubles a backslash.
  const spelt = isOnWindows ? exact.replace(/\\\\|\//g, '(?:\\\\{1,2}|/)') : exact;
  const mention = new RegExp(`(?<![\\w.-])${spelt}(?![\\w-]|\\.\\w)`, isOnWindows ? 'gi' : 'g');
  return text.replace(mention, (found) => {
    const slash = isOnWindows && /\\\\|\\|\//.exec(found.slice(2))?.[0];
    return slash ? to.replace(/[\\/]/g, slash) : to;
  });
}
