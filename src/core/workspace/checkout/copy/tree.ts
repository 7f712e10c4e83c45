import { constants, copyFileSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { errnoOf } from '../../../base/text';
import { pacer } from '../../../base/time';
import { type ByteSource, DamagedCopy } from '../blobs';
import { type FileChange, isFolder, isLinkVersion, UNKEPT, type Version } from '../changes';
import type { CommandSetting } from '../checkout';
import type { Workspace } from '../in-place';
import { Snapshot } from '../snapshot';
import type { TreeId } from '../tree-id';
import { linkAbove, statOf, type Target, writeVersions } from '../versions';
import { keepBytes } from '../watch-record';
import { environmentFor } from './environment';
import { CopyRepository } from './repository';
import { IgnoredFiles, isLauncher, linkTargetFor, repointed } from './ignored-files';

const SLICE = 100;

/** One folder outside the workspace that can be brought into step with it, again and again. */
export class CopyTree {
  /** The length of the workspace's history when the two were last in step. */
  seen = -1;
  /** What the workspace held then. */
  baseId: TreeId = 0n;
  /** Paths that may differ from the workspace's for another reason. */
  private readonly dirty = new Set<string>();
  private readonly ignored: IgnoredFiles;
  private readonly repository: CopyRepository;
  /** Made when the first command runs. */
  private snapshot?: Snapshot;
  private commandsRun = 0;

  constructor(
    readonly root: string,
    private readonly original: Workspace,
  ) {
    this.ignored = new IgnoredFiles(original.root, root);
    this.repository = new CopyRepository(original.root, root);
  }

  /** Makes it what the workspace is, as far as a scan no older than `patience` scans' time says. */
  async sync(patience: number): Promise<void> {
    const { watch } = this.original;
    const base = await watch.refresh(patience);
    mkdirSync(this.root, { recursive: true, mode: 0o700 });
    watch.note(this.dirty);
    this.repository.forgetChanges();
    const isNew = this.seen < 0;
    while (this.seen < watch.history.length || this.dirty.size > 0) {
      const paths = new Set(this.seen < 0 ? base.entries.keys() : [...watch.history.slice(this.seen), ...this.dirty]);
      paths.delete('');
      this.seen = watch.history.length;
      this.dirty.clear();
      await this.fetch([...paths].sort(), base);
    }
    this.baseId = base.id;
    // A command in the workspace may have installed or built something.
    if (!isNew && this.commandsRun === watch.commandsRun) return;
    this.commandsRun = watch.commandsRun;
    await this.ignored.renew(base.ignored(), (path) => base.entries.has(path));
  }

  write(targets: readonly Target[], source: ByteSource): void {
    try {
      writeVersions(this.root, targets, source);
    } finally {
      this.wasWritten(targets.map(({ path }) => path));
    }
  }

  wasWritten(paths: string[]): void {
    for (const path of paths) this.dirty.add(path);
    this.snapshot?.update(paths);
  }

  /** Nobody else writes here, so one scan after the work finds just what it did. */
  async watch<T>(
    alsoWatch: Iterable<string>,
    work: (setting: CommandSetting) => Promise<T>,
  ): Promise<{ result: T; changes: FileChange[] }> {
    const { origin, blobs, watch } = this.original;
    const base = await watch.refresh(Infinity);
    const named = [...alsoWatch];
    watch.note(named);
    await Promise.all([this.ignored.addDependencies(), this.repository.prepare()]);
    const snapshot = (this.snapshot ??= await this.firstSnapshot(base));
    snapshot.update([...named, ...this.dirty]);
    const result = await work({ cwd: this.root, env: environmentFor(origin, this.root) });
    const changes = await snapshot.scan(true);
    keepBytes(changes, watch, blobs);
    for (const { path } of changes) this.dirty.add(path);
    return { result, changes };
  }

  private async firstSnapshot(base: Snapshot): Promise<Snapshot> {
    const snapshot = new Snapshot(this.root, (bytes) => this.original.watch.keep(bytes));
    await snapshot.scan();
    snapshot.update([...base.entries.keys()].filter((path) => !snapshot.entries.has(path)));
    return snapshot;
  }

  /** The bytes come from the snapshot, so that the copy is of one moment however the user types. */
  private async fetch(paths: string[], base: Snapshot): Promise<void> {
    const pause = pacer();
    for (let from = 0; from < paths.length; from += SLICE) {
      const slice = paths.slice(from, from + SLICE);
      for (const path of slice) this.fetchOne(path, base.entries.get(path));
      this.snapshot?.update(slice);
      await pause();
    }
  }

  private fetchOne(path: string, version: Version | undefined): void {
    const { root, watch } = this.original;
    const absolute = join(this.root, path);
    const stats = linkAbove(this.root, path) ? undefined : statOf(absolute);
    if (stats && !(stats.isDirectory() && isFolder(version))) rmSync(absolute, { recursive: true, force: true });
    if (!version) return;
    // A folder stays writable here, or the copy could not be removed.
    if (isFolder(version)) return void mkdirSync(absolute, { recursive: true });
    const bytes = version.hash.startsWith(UNKEPT) ? undefined : bytesIn(watch, version.hash);
    if (!bytes) return copyIfReadable(join(root, path), absolute);
    const own = isLauncher(root, path) ? repointed(bytes, root, this.root) : bytes;
    const held = isLinkVersion(version) ? Buffer.from(linkTargetFor(root, this.root, path, bytes.toString())) : own;
    writeVersions(this.root, [{ path, version }], { get: () => held });
  }
}

function bytesIn(source: ByteSource, hash: string): Buffer | undefined {
  try {
    return source.get(hash);
  } catch (error) {
    if (error instanceof DamagedCopy) return undefined;
    throw error;
  }
}

function copyIfReadable(from: string, to: string): void {
  try {
    copyFileSync(from, to, constants.COPYFILE_FICLONE);
  } catch (error) {
    if (!['EACCES', 'ENOENT'].includes(errnoOf(error) ?? '')) throw error;
  }
}
