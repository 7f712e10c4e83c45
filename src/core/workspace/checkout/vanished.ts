// Ignored files are outside the record of changes, yet a `.env` or a nested repository cannot be made again.
import { mkdirSync, renameSync, type Stats, writeFileSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import { jsonOrNothing, statOf } from '../files/disk';
import type { Blobs } from './blobs';
import { isFolder, type Version } from './changes';
import { isCache, isInstalled, listBelow } from './copy/listing';
import { type Copied, Mirror } from './copy/mirror';
import { problemFrom, type RestoreProblem } from './restore';
import { linkAbove, readVersion, writeVersions } from './versions';

const MOST = { files: 5000, bytes: 256 * 2 ** 20 };
const MAX_FILE_BYTES = 64 * 2 ** 20;
/** A program removes these itself, and an old one that came back would mislead it. */
const TRANSIENT = /(?:-journal|-wal|-shm|\.lock|\.pid|\.swp|\.tmp)$/;

/** An ignored path that was there before a command, and not after it. */
export interface Vanished {
  path: string;
  /** Absent if no copy was kept. */
  version?: Version;
  movedTo?: string;
}

interface Kept {
  stamp: number;
  copied: Copied;
  paths: string[];
  /** What each outermost path is to the file system, which stays the same when it is moved. */
  identities: Record<string, string | undefined>;
}

/** A copy of the workspace's small ignored files, on disk, so that it outlasts a kill. */
export class IgnoredKeep {
  private readonly files: string;
  private readonly index: string;
  private kept?: Kept;

  constructor(
    private readonly root: string,
    folder: string,
  ) {
    this.files = join(folder, 'files');
    this.index = join(folder, 'index.json');
  }

  /** Before a command. `roots` are the outermost ignored paths. */
  async renew(roots: string[], isWatched: (path: string) => boolean): Promise<void> {
    const skips = (absolute: string, stats: Stats): boolean =>
      stats.size > MAX_FILE_BYTES || isCache(absolute, stats) || (stats.isDirectory() && isInstalled(absolute));
    const listing = await listBelow(this.root, roots, { skips, most: MOST });
    const old = jsonOrNothing<Kept>(this.index);
    if (!old && roots.length === 0) return;
    const isCached = (path: string): boolean => isCache(join(this.root, path), statOf(join(this.root, path)));
    const paths = [...listing.entries.keys(), ...listing.skipped.filter((path) => !isCached(path))];
    const mirror = new Mirror(this.root, this.files, old?.copied);
    if (listing.stamp !== old?.stamp) await mirror.renew(listing);
    this.kept = {
      stamp: listing.stamp,
      copied: mirror.toJSON(),
      paths: paths.filter((path) => !isWatched(path)),
      identities: Object.fromEntries(roots.map((path) => [path, this.identityOf(path)])),
    };
    mkdirSync(this.files, { recursive: true, mode: 0o700 });
    writeFileSync(this.index, JSON.stringify(this.kept));
  }

  /** After a command, or after a kill in one. The bytes of what has gone are put in `blobs`. */
  findVanished(roots: string[], blobs: Blobs): Vanished[] {
    const kept = (this.kept ??= jsonOrNothing<Kept>(this.index));
    const isThere = (path: string): boolean => statOf(join(this.root, path)) !== undefined;
    const gone = new Set(kept?.paths.filter((path) => !isThere(path)));
    if (!kept || gone.size === 0) return [];
    kept.paths = kept.paths.filter((path) => !gone.has(path));
    // Git moves files about inside a repository that is still there.
    const holderOf = (path: string): string | undefined =>
      /^(?:.*?\/)?\.git(?=\/)/.exec(path)?.[0] ?? (TRANSIENT.test(path) ? posix.dirname(path) : undefined);
    const places = new Map(roots.map((path) => [this.identityOf(path), path]));
    return [...gone].flatMap((path) => {
      const holder = holderOf(path);
      if (holder !== undefined && isThere(holder)) return [];
      const version = readVersion(this.files, path, blobs.put);
      const identity = kept.identities[path];
      return { path, version, movedTo: identity && places.get(identity) };
    });
  }

  private identityOf(path: string): string | undefined {
    const stats = statOf(join(this.root, path));
    return stats && `${stats.ino} ${stats.birthtimeMs} ${basename(path)}`;
  }
}

/** Brings them back, unless something has taken their place. */
export function restoreVanished(
  root: string,
  blobs: Blobs,
  vanished: readonly Vanished[],
): { restored: string[]; problems: RestoreProblem[] } {
  const restored: string[] = [];
  const problems: RestoreProblem[] = [];
  for (const { path, version, movedTo } of vanished) {
    const absolute = join(root, path);
    try {
      if (statOf(absolute)) continue;
      if (movedTo && statOf(join(root, movedTo)) && !linkAbove(root, path)) {
        mkdirSync(dirname(absolute), { recursive: true });
        renameSync(join(root, movedTo), absolute);
      } else if (version) {
        writeVersions(root, [{ path, version }], blobs, (_, error) => {
          throw error;
        });
      } else {
        problems.push({ path, cause: 'too-large', reason: 'it is ignored, and was too large to keep' });
        continue;
      }
      if (movedTo || !isFolder(version)) restored.push(path);
    } catch (error) {
      problems.push(problemFrom(path, error));
    }
  }
  return { restored, problems };
}
