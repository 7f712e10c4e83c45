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
  /** What it holds now. */
  treeId(): Promise<TreeId>;
  /** Waits until it may be written to. */
  enter(signal: AbortSignal, onWait?: () => void): Promise<void>;
  /** Makes changes whose bytes are in the run's blobs. */
  write(changes: readonly FileChange[]): void;
  /** Does `work`, which runs `command`, and takes in what changed meanwhile. `alsoWatch` names files that may be ignored. */
  watch<T>(
    command: string,
    alsoWatch: Iterable<string>,
    work: (setting: CommandSetting) => Promise<T>,
  ): Promise<{ result: T; changes: FileChange[] }>;
  /** Lets others have it. What a copy has not landed is lost. */
  close(): void;
}

/** How a program is to be started so that it works on a checkout. */
export interface CommandSetting {
  cwd: string;
  /** Variables to add or replace. */
  env?: Record<string, string>;
  /** A file to which a line is added if Darn dies while the command runs. */
  deathNote?: string;
}

/** Text with each mention of the folder `from` turned into `to`. */
export function relocated(text: string, from: string, to: string): string {
  if (from === to || !text.includes(from)) return text;
  const mention = new RegExp(`(?<![\\w.-])${from.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}(?![\\w-]|\\.\\w)`, 'g');
  return text.replace(mention, () => to);
}
