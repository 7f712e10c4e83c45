import { constants, copyFileSync, mkdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { errnoOf } from '../../../base/text';
import { pacer } from '../../../base/time';
import { onDisk } from '../../files/names';
import {
  type FileChange,
  FOLDER_HASH,
  isFolder,
  isLinkVersion,
  isSameVersion,
  pathsOf,
  reversed,
  type Version,
} from '../changes';
import type { Runner, Watched, Work } from '../checkout';
import { type Workspace, writeChanges } from '../in-place';
import { type Entry, Snapshot, withFolders } from '../snapshot';
import type { TreeId } from '../tree-id';
import { removeTree, statInside, writeVersions } from '../versions';
import { keepBytes } from '../watch-record';
import { environmentFor, mendPython } from './environment';
import { isAmongPackages } from './listing';
import type { Adapter } from './mirror';
import { Replica } from './replica';
import { isLauncher, repointing } from './repoint';
import { CopyRepository } from './repository';
import type { Slot } from './slots';
import { type Surroundings, topOf } from './surroundings';

const SLICE = 100;

/** One folder outside the workspace that can be brought into step with it, again and again. */
export class CopyTree {
  /** The workspace's twin. */
  readonly root: string;
  /** The length of the workspace's history when the two were last in step. */
  seen = -1;
  /** What the workspace held then. */
  baseId: TreeId = 0n;
  /** Names what has been installed here, over the workspace's packages. */
  installed?: string;
  /** Paths that may differ from the workspace's for another reason. */
  private readonly dirty = new Set<string>();
  private readonly snapshot: Snapshot;
  private readonly replica: Replica;
  private readonly adapter: Adapter;
  private readonly repository: CopyRepository;
  /** Who has run a command here since the unwatched files were renewed. */
  private readonly runners = new Set<Runner>();
  /** Whether the snapshot knows the present ignore rules, and what they hide. */
  private isScanned = false;

  constructor(
    private readonly slot: Slot,
    private readonly original: Workspace,
    private readonly surroundings: Surroundings,
  ) {
    const { top, prefix } = surroundings;
    this.root = join(slot.top, prefix);
    this.snapshot = new Snapshot(this.root, (bytes) => original.watch.keep(bytes));
    this.adapter = repointing(top, slot.top);
    this.replica = new Replica(top, slot, this.adapter);
    this.repository = new CopyRepository(top, slot.top);
  }

  /** Makes it what the workspace is, as far as a scan no older than `patience` scans' time says. */
  async sync(patience: number): Promise<void> {
    const { watch } = this.original;
    const base = await watch.refresh(patience);
    mkdirSync(this.root, { recursive: true });
    await this.repository.prepare();
    if (this.seen < 0) await this.takeOver(base);
    else watch.note(this.dirty);
    while (this.seen < watch.history.length || this.dirty.size > 0) {
      const paths = new Set([...watch.history.slice(this.seen), ...this.dirty]);
      paths.delete('');
      this.seen = watch.history.length;
      this.dirty.clear();
      await this.fetch([...paths].sort(), base);
    }
    this.baseId = base.id;
    await this.renewUnwatched();
  }

  /** What its commands have built came of work that is now the workspace's, so it may stay. */
  markLanded(): void {
    if (this.installed === undefined && !this.runners.has('agent')) this.runners.clear();
  }

  write(changes: readonly FileChange[]): void {
    try {
      writeChanges(this.root, changes, this.original.blobs);
    } finally {
      this.wasWritten(pathsOf(changes));
    }
  }

  wasWritten(paths: string[]): void {
    for (const path of paths) this.dirty.add(path);
    this.snapshot.update(paths);
  }

  /** Nobody else writes here, so one scan after the work finds just what it did. */
  async watch<T>(runner: Runner, alsoWatch: Iterable<string>, work: Work<T>): Promise<Watched<T>> {
    const { origin, blobs, watch } = this.original;
    // What an agent did to ignored files and installed packages will not land, so no check may rest on it.
    if (runner !== 'agent' && this.runners.has('agent')) await this.renewUnwatched();
    if (runner === 'agent') {
      this.installed = undefined;
      await this.repository.commitUsersWork();
    }
    if (!this.isScanned) await this.snapshot.scan();
    this.isScanned = true;
    this.snapshot.update([...[...alsoWatch].filter((path) => !isAmongPackages(path)), ...this.dirty]);
    this.runners.add(runner);
    const env = environmentFor(topOf(origin), this.slot.top, this.root);
    const result = await work({ cwd: this.root, env }).finally(() => mendPython(env));
    const changes = await this.snapshot.scan(true);
    keepBytes(changes, watch, blobs);
    const mends = runner === 'agent' ? await this.mendsFor(changes) : [];
    for (const { path } of changes) this.dirty.add(path);
    this.write(mends);
    return { result, changes: [...changes, ...mends] };
  }

  empty(): Promise<void> {
    this.runners.add('agent');
    return removeTree(this.slot.top);
  }

  /** Notes what it holds, so that the next run need read only what has changed, and lets it go. */
  async keep(): Promise<void> {
    let bytes = 0;
    try {
      const files = [...this.snapshot.entries].filter(([, entry]) => !isFolder(entry));
      for (const [, { size }] of files) bytes += size;
      bytes += await this.replica.keep(this.runners.size > 0, this.unwatchedRoots());
      this.slot.save('watched', files);
    } finally {
      this.slot.release(bytes);
    }
  }

  /** The changes that bring back what an agent's careless git command took from the user. */
  private async mendsFor(changes: FileChange[]): Promise<FileChange[]> {
    const { watch, blobs } = this.original;
    const base = await watch.refresh(Infinity);
    const parents = new Set(changes.map(({ path }) => posix.dirname(path)));
    // No commit holds an empty folder, or an ignored file that is watched only because the check names it.
    const isUncommitted = ({ path, before }: FileChange): boolean =>
      !base.entries.has(path) || (before === FOLDER_HASH && !parents.has(path));
    const cleaned = changes.filter(
      (change) => change.after === null && !this.dirty.has(change.path) && isUncommitted(change),
    );
    return [...reversed(cleaned), ...(await this.repository.mendsAfterReset(this.surroundings.prefix, changes, blobs))];
  }

  /** Finds how it differs from the workspace, whatever an earlier run left or was killed in. */
  private async takeOver(base: Snapshot): Promise<void> {
    const { snapshot } = this;
    const noted = new Map(this.slot.load<[string, Entry][]>('watched'));
    for (const [path, entry] of base.entries) {
      snapshot.set(path, isFolder(entry) ? { hash: entry.hash, stamp: 0, size: 0 } : noted.get(path));
    }
    await snapshot.scan();
    snapshot.update([...base.entries.keys()].filter((path) => !snapshot.entries.has(path)));
    this.seen = this.original.watch.history.length;
    for (const path of new Set([...base.entries.keys(), ...snapshot.entries.keys()])) {
      const theirs = base.entries.get(path);
      const own = snapshot.entries.get(path);
      if (!isSameVersion(theirs, own) && !(isFolder(theirs) && isFolder(own))) this.dirty.add(path);
    }
  }

  private async renewUnwatched(): Promise<void> {
    const needed = await this.surroundings.list();
    const base = await this.original.watch.refresh(Infinity);
    const { prefix } = this.surroundings;
    const written = withFolders(this.dirty);
    const isWatched = (fromTop: string): boolean => {
      const path = prefix === '.' ? fromTop : fromTop.slice(prefix.length + 1);
      return (prefix === '.' || fromTop.startsWith(`${prefix}/`)) && (base.entries.has(path) || written.has(path));
    };
    const options = { ownRoots: this.unwatchedRoots(), isWatched };
    if (!(await this.replica.renew(needed, this.runners.size > 0, options))) return;
    this.runners.clear();
    this.installed = undefined;
    this.isScanned = false;
  }

  private unwatchedRoots(): string[] {
    return this.surroundings.rootsIn(this.slot.top, this.snapshot.ignored());
  }

  /** The bytes come from the snapshot, so that the copy is of one moment however the user types. */
  private async fetch(paths: string[], base: Snapshot): Promise<void> {
    const pause = pacer();
    for (let from = 0; from < paths.length; from += SLICE) {
      const slice = paths.slice(from, from + SLICE);
      for (const path of slice) await this.fetchOne(path, base.entries.get(path));
      this.snapshot.update(slice);
      await pause();
    }
    if (paths.some((path) => path.endsWith('.gitignore'))) this.isScanned = false;
  }

  private async fetchOne(path: string, version: Version | undefined): Promise<void> {
    const { root, watch } = this.original;
    const absolute = join(this.root, path);
    const stats = statInside(this.root, path);
    if (stats && !(stats.isDirectory() && isFolder(version))) await removeTree(absolute);
    if (!version) return;
    // A folder stays writable here, or nothing could be put in it.
    if (isFolder(version)) return void mkdirSync(onDisk(absolute), { recursive: true });
    const bytes = watch.find(version.hash);
    if (!bytes) return copyIfReadable(join(root, path), absolute);
    writeVersions(this.root, [{ path, version }], { get: () => this.adapted(path, version, bytes) });
  }

  private adapted(path: string, version: Version, bytes: Buffer): Buffer {
    const fromTop = posix.join(this.surroundings.prefix, path);
    if (isLinkVersion(version)) return Buffer.from(this.adapter.link(fromTop, bytes.toString()));
    return isLauncher(this.original.root, path) ? this.adapter.bytes(bytes) : bytes;
  }
}

function copyIfReadable(from: string, to: string): void {
  try {
    copyFileSync(onDisk(from), onDisk(to), constants.COPYFILE_FICLONE);
  } catch (error) {
    if (!['EACCES', 'ENOENT'].includes(errnoOf(error) ?? '')) throw error;
  }
}
