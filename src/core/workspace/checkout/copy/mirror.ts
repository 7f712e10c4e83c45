import {
  constants,
  mkdirSync,
  readFileSync,
  readlinkSync,
  type Stats,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { errnoOf } from '../../../base/text';
import { statOf } from '../../files/disk';
import { onDisk } from '../../files/names';
import { linkAbove, removeTree } from '../versions';
import { isBuildFolder, listBelow, type Listed, type Listing, stampOf } from './listing';

const AT_ONCE = 8;

/** For each path that has been copied, the stamps of the original and of the copy then. */
export type Copied = [path: string, [original: number, own: number]][];

/** Makes a file or a link fit its new place. */
export interface Adapter {
  /** Whether the file may need it. */
  rewrites(path: string, size: number): boolean;
  bytes(bytes: Buffer): Buffer;
  link(path: string, target: string): string;
}

export interface RenewOptions {
  /** Further paths in the copy below which nothing else may stay. */
  ownRoots?: string[];
  /** Such a path is somebody else's to keep up. */
  isWatched?: (path: string) => boolean;
  /** So is such a folder, with all that it holds. */
  leaves?: (path: string) => boolean;
}

/** Keeps real copies of listed files in another folder. Only what differs on either side is copied again. */
export class Mirror {
  /** The copy's own, which are left as they are. */
  buildFolders: string[] = [];
  private readonly copied: Map<string, Copied[0][1]>;

  constructor(
    private readonly from: string,
    private readonly to: string,
    copied: Copied = [],
    private readonly adapter?: Adapter,
  ) {
    this.copied = new Map(copied);
  }

  toJSON(): Copied {
    return [...this.copied];
  }

  async renew(
    source: Listing,
    { ownRoots = [], isWatched = () => false, leaves = () => false }: RenewOptions = {},
  ): Promise<void> {
    const paths = [...source.entries.keys(), ...this.copied.keys()];
    const isOutermost = (path: string): boolean =>
      !source.entries.has(dirname(path)) && !this.copied.has(dirname(path));
    const roots = [...new Set([...ownRoots, ...paths.filter(isOutermost)])].filter((path) => !linkAbove(this.to, path));
    const skips = (absolute: string, stats: Stats): boolean => {
      const path = absolute.slice(this.to.length + 1);
      return leaves(path) || (!source.entries.has(path) && isBuildFolder(absolute, stats));
    };
    const own = await listBelow(this.to, roots, { skips });
    for (const [path, entry] of own.entries) {
      if (isWatched(path) || this.isCurrent(path, source.entries.get(path), entry)) continue;
      if (!own.skipped.some((build) => build.startsWith(`${path}/`))) await removeTree(`${this.to}/${path}`);
      own.entries.delete(path);
    }
    for (const path of this.copied.keys()) if (!own.entries.has(path)) this.copied.delete(path);
    await this.copyAll(
      [...source.entries].filter(([path]) => !own.entries.has(path) && !isWatched(path)),
      isOutermost,
    );
    this.buildFolders = own.skipped.filter((path) => !leaves(path));
  }

  private isCurrent(path: string, original: Listed | undefined, own: Listed): boolean {
    const stamps = this.copied.get(path);
    if (own.kind === 'folder') return original?.kind === 'folder';
    return stamps !== undefined && stamps[0] === original?.stamp && stamps[1] === own.stamp;
  }

  private async copyAll(entries: [string, Listed][], isOutermost: (path: string) => boolean): Promise<void> {
    const queue = entries.values();
    const work = async (): Promise<void> => {
      for (const [path, entry] of queue) {
        try {
          if (isOutermost(path)) mkdirSync(onDisk(dirname(`${this.to}/${path}`)), { recursive: true, mode: 0o700 });
          await this.copy(path, entry);
          const stats = statOf(`${this.to}/${path}`);
          if (stats) this.copied.set(path, [entry.stamp, stampOf(stats)]);
        } catch (error) {
          // What cannot be read, or has gone meanwhile, is left out.
          if (!['EEXIST', 'ENOENT', 'ENOTDIR', 'EACCES', 'EBUSY'].includes(errnoOf(error) ?? '')) throw error;
        }
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
  }

  private async copy(path: string, { kind }: Listed): Promise<void> {
    const from = onDisk(`${this.from}/${path}`);
    const to = onDisk(`${this.to}/${path}`);
    if (kind === 'folder') return void mkdirSync(to, { recursive: true });
    if (kind === 'link') {
      const target = readlinkSync(from);
      return symlinkSync(this.adapter?.link(path, target) ?? target, to, 'junction');
    }
    await copyFile(from, to, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
    const stats = statSync(from);
    if (this.adapter?.rewrites(path, stats.size)) {
      const bytes = readFileSync(to);
      const adapted = this.adapter.bytes(bytes);
      if (adapted !== bytes) writeFileSync(to, adapted);
    }
    // A build tool must find its old outputs older than the sources.
    utimesSync(to, stats.atime, stats.mtime);
  }
}
