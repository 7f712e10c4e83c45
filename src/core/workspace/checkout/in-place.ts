import { workspaceGone } from '../../base/failure';
import { statOf } from '../files/disk';
import type { Blobs } from './blobs';
import { afterOf, type Author, type FileChange, hasBytes, pathsOf } from './changes';
import type { Checkout, Runner, Watched, Work } from './checkout';
import type { TreeId } from './tree-id';
import type { TurnKind, Turns } from './turns';
import { writeVersions } from './versions';
import type { WatchOptions, WorkspaceWatch } from './watch';

/** What writing to the workspace itself takes. */
export interface Workspace extends Pick<WatchOptions, 'root' | 'origin' | 'blobs' | 'record'> {
  /** Makes commands load the code in `root`, where that is not `origin`. */
  env?: () => Record<string, string>;
  watch: WorkspaceWatch;
  turns: Turns;
  isUnsaved?: (absolutePath: string) => boolean;
}

/** The workspace itself. Each change is journalled as it happens, and the journal is what takes it back. */
export class InPlace implements Checkout {
  readonly root: string;
  readonly workspace: string;
  readonly changes: FileChange[] = [];
  private endTurn?: () => void;

  constructor(
    protected readonly original: Workspace,
    public author: Author,
    private readonly kind: TurnKind,
  ) {
    this.root = original.root;
    this.workspace = original.origin;
  }

  async treeId(): Promise<TreeId> {
    return (await this.original.watch.refresh(1)).id;
  }

  async enter(signal: AbortSignal, onWait?: () => void): Promise<void> {
    this.endTurn ??= await this.original.turns.take(this.kind, signal, onWait);
  }

  write(changes: readonly FileChange[]): void {
    writeToWorkspace(this.original, changes, this.author);
    for (const change of changes) this.changes.push(change);
  }

  async watch<T>(command: string, alsoWatch: Iterable<string>, work: Work<T>, runner: Runner): Promise<Watched<T>> {
    const watched = [...alsoWatch, ...pathsOf(this.changes)];
    const outcome = await this.original.watch.during({ author: this.author, command, runner }, watched, (deathNote) =>
      work({ cwd: this.root, env: this.original.env?.(), deathNote }),
    );
    for (const change of outcome.changes) this.changes.push(change);
    return outcome;
  }

  close(): void {
    this.endTurn?.();
    this.endTurn = undefined;
  }
}

/** The workspace itself, for a command that is known to change no watched file. What changes meanwhile is the user's. */
export class Unwatched extends InPlace {
  override enter(): Promise<void> {
    return Promise.resolve();
  }

  override async watch<T>(_command: string, _alsoWatch: Iterable<string>, work: Work<T>): Promise<Watched<T>> {
    const { watch, env } = this.original;
    const result = await work({ cwd: this.root, env: env?.() }).finally(() => watch.commandsRun++);
    return { result, changes: [] };
  }
}

/** No file is replaced before its old bytes are on the disk and its change is in the journal. */
export function writeToWorkspace(original: Workspace, changes: readonly FileChange[], author: Author): void {
  const { root, blobs, record, watch } = original;
  if (!statOf(root)) throw workspaceGone(root);
  for (const { before } of changes) if (hasBytes(before)) blobs.flush(before);
  record([...changes], [author]);
  try {
    writeChanges(root, changes, blobs);
  } finally {
    watch.note(pathsOf(changes));
  }
}

export function writeChanges(root: string, changes: readonly FileChange[], blobs: Blobs): void {
  const targets = changes.map((change) => ({ path: change.path, version: afterOf(change) }));
  writeVersions(root, targets, blobs);
}
