import { existsSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { homePath } from '../../../base/paths';
import { pacer } from '../../../base/time';
import { statOf } from '../../files/disk';
import { below } from '../../files/links';
import { namesIn } from '../../files/names';
import { isVirtualEnvironment } from '../../search/ignore-rules';

/** Files that no snapshot watches, known by their times alone. Each folder comes before what it holds. */
export interface Listing {
  entries: Map<string, Listed>;
  /** What was passed over, or lay past the limits. */
  skipped: string[];
  isCut: boolean;
  bytes: number;
  /** Differs between two listings if any entry does. */
  stamp: number;
}

export interface Listed {
  kind: 'file' | 'folder' | 'link';
  /** Changes with each write. Zero for a folder. */
  stamp: number;
}

export interface ListOptions {
  skips: (absolute: string, stats: Stats) => boolean;
  /** Whether a link that leads outside `top` is listed as what it leads to. */
  follows?: (absolute: string) => boolean;
  most?: { files: number; bytes: number };
}

/** Lists `roots` and all below them, the shallowest first. */
export async function listBelow(top: string, roots: string[], { skips, follows, most }: ListOptions): Promise<Listing> {
  const listing: Listing = { entries: new Map(), skipped: [], isCut: false, bytes: 0, stamp: 0 };
  const pause = pacer();
  const home = homePath();
  const queue = [...new Set(roots)];
  for (const path of queue) {
    const absolute = `${top}/${path}`;
    let stats = statOf(absolute);
    if (stats?.isSymbolicLink() && follows?.(absolute) && leadsOut(top, absolute)) stats = statSync(absolute);
    const kind = stats && kindOf(stats);
    if (!stats || !kind || absolute === home) continue;
    if (most && (listing.entries.size >= most.files || listing.bytes > most.bytes)) listing.isCut = true;
    if (listing.isCut || skips(absolute, stats)) {
      listing.skipped.push(path);
      continue;
    }
    const stamp = stampOf(stats);
    listing.entries.set(path, { kind, stamp });
    listing.bytes += stats.size;
    listing.stamp = (listing.stamp * 31 + Math.round(stamp * 1000) + path.length) % 2 ** 46;
    if (kind !== 'folder') continue;
    for (const name of namesIn(absolute)) queue.push(`${path}/${name}`);
    const turn = pause();
    if (turn) await turn;
  }
  return listing;
}

/** The bytes in these paths and all below them. */
export async function sizeOf(top: string, roots: string[] = ['.']): Promise<number> {
  return (await listBelow(top, roots, { skips: () => false })).bytes;
}

export function stampOf(stats: Stats): number {
  return stats.isDirectory() ? 0 : stats.ctimeMs + stats.size;
}

function kindOf(stats: Stats): Listed['kind'] | undefined {
  if (stats.isDirectory()) return 'folder';
  if (stats.isSymbolicLink()) return 'link';
  return stats.isFile() ? 'file' : undefined;
}

function leadsOut(top: string, link: string): boolean {
  return existsSync(link) && below(top, realpathSync.native(link)) === undefined;
}

/** Whether a folder holds installed packages. */
export function isInstalled(absolute: string): boolean {
  return basename(absolute) === 'node_modules' || isVirtualEnvironment(absolute);
}

export function isAmongPackages(path: string): boolean {
  return /(?:^|\/)(?:node_modules|site-packages)\//.test(path);
}

const CACHES = new Set(['__pycache__', '.cache', '.turbo', '.parcel-cache', '.eslintcache']);

/** A cache may hold what was made from the workspace's code, and is rebuilt by whoever wants it. */
export function isCache(absolute: string, stats: Stats | undefined): boolean {
  return CACHES.has(basename(absolute)) || absolute.endsWith('.tsbuildinfo') || isBuildFolder(absolute, stats);
}

/** One that says so itself, as Cargo's `target` does. Its tool finds out what in it is stale. */
export function isBuildFolder(absolute: string, stats: Stats | undefined): boolean {
  return stats?.isDirectory() === true && existsSync(join(absolute, 'CACHEDIR.TAG')) && !isVirtualEnvironment(absolute);
}
