// Reading and writing what is at a path, links and folders included. No link is ever followed.
import * as fs from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import { isDiskFull, isWindows } from '../../base/platform';
import { errnoOf } from '../../base/text';
import { statOf } from '../files/disk';
import { namesIn, onDisk } from '../files/names';
import { type Blobs, hashOf } from './blobs';
import { FOLDER_HASH, isFolder, isLinkVersion, isSameVersion, LINK_MODE, UNKEPT, type Version } from './changes';

/** A larger file is watched by its size and time, and cannot be put back. */
const MAX_KEPT_BYTES = 256 * 2 ** 20;
/** On Windows a virus scanner or an indexer holds a file for a moment after each write. */
const RENAME_WAITS_MS = isWindows ? [10, 20, 40, 80, 160, 320] : [];

/** Gives the hash of some bytes, having kept them if it can; nothing if it will not. */
export type Keep = (bytes: Buffer) => string | undefined;

export interface Target {
  path: string;
  /** Nothing removes what is there. */
  version: Version | undefined;
}

/** The system would not let a path be written. A full disk is not this: it is no fault of one path. */
export class WriteRefused extends Error {
  constructor(
    readonly path: string,
    readonly code: string,
  ) {
    super(`${path} cannot be written (${code}).`);
  }
}

/** Removes something of Darn's own with all that it holds, read-only folders too. */
export async function removeTree(absolute: string): Promise<void> {
  const stats = statOf(absolute);
  if (!stats?.isDirectory()) return stats && fs.rmSync(onDisk(absolute), { force: true });
  fs.chmodSync(onDisk(absolute), 0o700);
  for (const name of namesIn(absolute)) await removeTree(`${absolute}/${name}`);
  await fs.promises.rm(onDisk(absolute), { recursive: true, force: true, maxRetries: 2 });
}

/** As `statOf`. What can only be reached through a link counts as absent. */
export function statInside(root: string, path: string): fs.Stats | undefined {
  return linkAbove(root, path) ? undefined : statOf(join(root, path));
}

/** The version at `path`. One that can only be reached through a link counts as absent. */
export function readVersion(root: string, path: string, keep: Keep = hashOf): Version | undefined {
  const stats = statInside(root, path);
  return stats && versionOf(join(root, path), stats, keep);
}

/** Sockets, pipes and devices have none. */
export function versionOf(absolute: string, stats: fs.Stats, keep: Keep): Version | undefined {
  const permissions = stats.mode & 0o7777;
  if (stats.isDirectory()) return { hash: FOLDER_HASH, mode: fs.constants.S_IFDIR | permissions };
  const isLink = stats.isSymbolicLink();
  if (!isLink && !stats.isFile()) return undefined;
  let bytes: Buffer | undefined;
  try {
    if (stats.size <= MAX_KEPT_BYTES)
      bytes = isLink ? fs.readlinkSync(onDisk(absolute), 'buffer') : fs.readFileSync(onDisk(absolute));
  } catch (error) {
    if (errnoOf(error) === 'ENOENT') return undefined;
  }
  const hash = (bytes && keep(bytes)) ?? `${UNKEPT}${stats.size}-${Math.round(stats.mtimeMs)}`;
  return { hash, mode: isLink ? LINK_MODE : permissions };
}

/** Whether a link has taken the place of one of the folders that lead to `path`. */
export function linkAbove(root: string, path: string): boolean {
  const folder = posix.dirname(path);
  return folder !== '.' && (statOf(join(root, folder))?.isSymbolicLink() === true || linkAbove(root, folder));
}

/**
 * Brings each path to its version. What goes comes first, from the inside out, since a folder may have taken a file's
 * name. A folder that still holds something stays. `onError` lets the others go on after one has failed.
 */
export function writeVersions(
  root: string,
  targets: readonly Target[],
  source: Pick<Blobs, 'get'>,
  onError: (path: string, error: unknown) => void = refuse,
): void {
  const sorted = targets.toSorted((a, b) => (a.path < b.path ? -1 : 1));
  const failed = new Set<string>();
  const attempt = ({ path }: Target, work: (absolute: string) => void, mayBeBehindLink = false): void => {
    try {
      if (failed.has(path)) return;
      const isOutside = path.split('/').includes('..') || linkAbove(root, path);
      if (!isOutside) work(join(root, path));
      else if (!mayBeBehindLink) throw Object.assign(new Error(`ELOOP: ${path}`), { code: 'ELOOP' });
    } catch (error) {
      failed.add(path);
      // The system names a file when it cannot be opened, but not when it cannot be filled.
      if (isDiskFull(error)) Object.assign(error as Error, { path: join(root, path) });
      onError(path, error);
    }
  };
  // A link above a path may be about to make way itself.
  for (const target of sorted.toReversed()) attempt(target, (absolute) => makeWay(absolute, target.version), true);
  for (const target of sorted) {
    const { version } = target;
    if (version) attempt(target, (absolute) => put(absolute, version, source));
  }
  for (const target of sorted.filter(({ version }) => isFolder(version)).reverse()) {
    const mode = target.version?.mode;
    if (mode !== undefined) attempt(target, (absolute) => fs.chmodSync(onDisk(absolute), mode & 0o7777));
  }
}

function makeWay(absolute: string, version: Version | undefined): void {
  removeDraft(absolute);
  const stats = statOf(absolute);
  if (!stats || (version && stats.isDirectory() === isFolder(version))) return;
  if (!stats.isDirectory()) fs.unlinkSync(onDisk(absolute));
  else if (version || fs.readdirSync(onDisk(absolute)).length === 0) fs.rmdirSync(onDisk(absolute));
}

/** A file is replaced in one step, so that a kill leaves the old bytes or the new. */
function put(absolute: string, version: Version, source: Pick<Blobs, 'get'>): void {
  if (isFolder(version)) return void fs.mkdirSync(onDisk(absolute), { recursive: true });
  const bytes = source.get(version.hash);
  const old = statOf(absolute);
  const draft = draftOf(absolute);
  if (!old) fs.mkdirSync(onDisk(dirname(absolute)), { recursive: true });
  try {
    if (isLinkVersion(version)) fs.symlinkSync(bytes, onDisk(draft));
    else {
      const mode = version.mode ?? (old?.isFile() ? old.mode & 0o7777 : undefined);
      fs.writeFileSync(onDisk(draft), bytes, { flag: 'wx', mode });
      // Root in a container must not take a file away from its owner.
      if (old && old.uid !== 0 && process.getuid?.() === 0) fs.chownSync(onDisk(draft), old.uid, old.gid);
      if (mode !== undefined) fs.chmodSync(onDisk(draft), mode);
    }
    rename(draft, absolute);
  } catch (error) {
    removeDraft(absolute);
    throw error;
  }
}

function rename(from: string, to: string, waits = RENAME_WAITS_MS): void {
  try {
    fs.renameSync(onDisk(from), onDisk(to));
  } catch (error) {
    if (waits.length === 0 || !['EPERM', 'EACCES', 'EBUSY'].includes(errnoOf(error) ?? '')) throw error;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, waits[0]);
    rename(from, to, waits.slice(1));
  }
}

/** Its name follows from the file's, so that a restore can find one that a kill left behind. */
function draftOf(absolute: string): string {
  return join(dirname(absolute), `.darn-${hashOf(basename(absolute)).slice(0, 12)}.tmp`);
}

export function removeDraft(absolute: string): void {
  const draft = draftOf(absolute);
  if (statOf(draft)) fs.unlinkSync(onDisk(draft));
}

function refuse(path: string, error: unknown): never {
  const code = errnoOf(error);
  throw code === undefined || isDiskFull(error) ? error : new WriteRefused(path, code);
}

/** Whether a path now holds this version. */
export function holds(root: string, path: string, version: Version | undefined): boolean {
  return isSameVersion(readVersion(root, path), version);
}
