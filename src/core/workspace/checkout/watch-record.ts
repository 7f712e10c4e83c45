import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isOwned } from '../../base/owner';
import { statOf, textOrNothing } from '../files/disk';
import { namesIn } from '../files/names';
import { Baseline } from './baseline';
import { Blobs, type ByteSource, hashOf } from './blobs';
import { afterOf, type Author, type FileChange, hasBytes, type Version } from './changes';
import { gitFolderOf } from './git';
import { parentOf, Snapshot } from './snapshot';
import { IgnoredKeep, type Vanished } from './vanished';

const HEARTBEAT_MS = 1000;
/** How long after its last sign of life a command may still have written: with the supervisor's word, and without. */
const MARGIN_MS = { told: 100, untold: 2 * HEARTBEAT_MS };
const CLOCK_TICK_MS = 20;

/** What the workspace holds, and the record of that on disk. */
export interface OpenWatch {
  snapshot: Snapshot;
  record: WatchRecord;
}

interface Marker {
  author: Author;
  startedAt: number;
}

/**
 * What a run knows of the workspace, on disk: a baseline, how the files differ from it, and which commands are
 * running. If the process dies, that is enough to find what those commands had done. It goes when the run ends.
 */
export class WatchRecord implements ByteSource {
  readonly folder: string;
  /** How much has been kept beside the baseline. */
  readonly drift = { files: 0, bytes: 0 };
  private readonly blobs: Blobs;
  private markers = 0;

  constructor(
    runFolder: string,
    readonly baseline: Baseline,
  ) {
    this.folder = watchFolder(runFolder);
    this.blobs = new Blobs(join(this.folder, 'blobs'));
  }

  /** Names the baseline, which keeps other runs from removing it. */
  begin(): void {
    fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    fs.writeFileSync(join(this.folder, 'baseline'), basename(this.baseline.folder));
  }

  keep(bytes: Buffer): string {
    this.drift.files++;
    this.drift.bytes += bytes.length;
    const hash = hashOf(bytes);
    return this.baseline.has(hash) ? hash : this.blobs.put(bytes);
  }

  find(hash: string): Buffer | undefined {
    return this.baseline.find(hash) ?? this.blobs.find(hash);
  }

  /** These changes are accounted for: they are the user's, or in the journal. */
  settle(changes: readonly FileChange[]): void {
    const lines = changes.map((change) => `${JSON.stringify([change.path, afterOf(change)])}\n`);
    if (lines.length > 0) fs.appendFileSync(join(this.folder, 'settled'), lines.join(''), { mode: 0o600 });
  }

  /** Says that a command is running, until `end`. Its supervisor adds a line to `file` if this process dies. */
  mark(author: Author): { file: string; end: () => void } {
    const file = join(this.folder, `command-${++this.markers}`);
    fs.writeFileSync(file, JSON.stringify({ author, startedAt: Date.now() } satisfies Marker));
    const beat = setInterval(() => fs.utimes(file, new Date(), new Date(), () => {}), HEARTBEAT_MS).unref();
    const end = (): void => {
      clearInterval(beat);
      fs.rmSync(file, { force: true });
    };
    return { file, end };
  }
}

/** What the commands of a run had changed when its process died. The bytes of both sides are put in `blobs`. */
export async function findLostChanges(
  root: string,
  runFolder: string,
  blobs: Blobs,
): Promise<{ author: Author; changes: FileChange[]; vanished: Vanished[] } | undefined> {
  const folder = watchFolder(runFolder);
  const commands = namesIn(folder).flatMap(
    (name) => (name.startsWith('command-') && readMarker(join(folder, name))) || [],
  );
  if (!commands[0]) return undefined;
  const { snapshot, record } = (await reopenWatch(root, runFolder)) ?? {};
  if (!snapshot || !record) return undefined;
  try {
    const from = Math.min(...commands.map(({ startedAt }) => startedAt)) - CLOCK_TICK_MS;
    const to = Math.max(...commands.map(({ endedAt }) => endedAt));
    const changes = madeBetween(root, await snapshot.scan(), from, to);
    keepBytes(changes, record, blobs);
    const vanished = new IgnoredKeep(root, ignoredFolder(runFolder)).findVanished(snapshot.ignored(), blobs);
    return {
      author: commands[0].author,
      changes: changes.map((change) => ({ ...change, byCommand: true })),
      vanished: vanished.filter(({ path }) => timeAbove(root, path) <= to),
    };
  } finally {
    record.baseline.close();
  }
}

/** The workspace as a watch that was never closed last knew it. The caller closes the record's baseline. */
export async function reopenWatch(root: string, runFolder: string): Promise<OpenWatch | undefined> {
  const folder = watchFolder(runFolder);
  const baseline = new Baseline(join(baselinesFolder(runFolder), textOrNothing(join(folder, 'baseline'))));
  const record = new WatchRecord(runFolder, baseline);
  const snapshot = new Snapshot(root, (bytes) => record.keep(bytes));
  if (!(await baseline.load(snapshot, { anyRules: true }))) return void baseline.close();
  const settled = join(folder, 'settled');
  for (const line of fs.existsSync(settled) ? fs.readFileSync(settled, 'utf8').split('\n').slice(0, -1) : []) {
    const [path, version] = JSON.parse(line) as [string, Version | null];
    snapshot.set(path, version ? { ...version, stamp: 0, size: 0 } : undefined);
  }
  return { snapshot, record };
}

/** Copies both sides of each change to where the journal keeps them. One that is damaged is named when it is needed. */
export function keepBytes(changes: readonly FileChange[], source: ByteSource, blobs: Blobs): void {
  for (const hash of changes.flatMap(({ before, after }) => [before, after]).filter(hasBytes)) {
    const bytes = source.find(hash);
    if (bytes) blobs.put(bytes);
  }
}

export function removeWatchRecord(runFolder: string): void {
  fs.rmSync(watchFolder(runFolder), { recursive: true, force: true });
}

export function baselinesFolder(runFolder: string): string {
  return join(dirname(runFolder), 'baselines');
}

export function ignoredFolder(runFolder: string): string {
  return join(dirname(runFolder), 'ignored');
}

/** Whether the run's process died, and nobody has looked since at what it left. */
export function wasCutShort(runFolder: string): boolean {
  return fs.existsSync(watchFolder(runFolder)) && !isOwned(runFolder);
}

/** Removes the workspace's baselines but for its newest, and those that a run needs. */
export function pruneBaselines(runFolder: string): void {
  const runs = dirname(runFolder);
  const baselines = baselinesFolder(runFolder);
  const needed = namesIn(runs).map((name) => textOrNothing(join(watchFolder(join(runs, name)), 'baseline')));
  const newest = Baseline.newest(baselines)?.folder;
  for (const name of namesIn(baselines).filter((some) => !needed.includes(some) && join(baselines, some) !== newest)) {
    fs.rmSync(join(baselines, name), { recursive: true, force: true });
  }
}

function watchFolder(runFolder: string): string {
  return join(runFolder, 'watch');
}

function readMarker(file: string): (Marker & { endedAt: number }) | undefined {
  const text = textOrNothing(file);
  const margin = text.endsWith('\n') ? MARGIN_MS.told : MARGIN_MS.untold;
  return text.includes('}')
    ? { ...(JSON.parse(text) as Marker), endedAt: fs.statSync(file).mtimeMs + margin }
    : undefined;
}

/**
 * What the user did after the process died is theirs. A file that moved with its folder has the folder's time. A file
 * that is gone has no time, but its folder has. If that is a later one, the file is the user's doing when
 * they have used git since, or its bytes have turned up elsewhere. Otherwise putting it back loses nothing.
 */
function madeBetween(root: string, changes: FileChange[], from: number, to: number): FileChange[] {
  const created = new Set(changes.filter(({ before }) => before === null).map(({ path }) => path));
  const timeOf = (path: string): number => {
    const own = statOf(join(root, path))?.ctimeMs ?? 0;
    const parent = parentOf(path);
    if (!created.has(parent)) return own;
    const hasMoved = own < from || (statOf(join(root, parent))?.birthtimeMs || from) < from;
    return hasMoved ? timeOf(parent) : own;
  };
  const gitFolder = gitFolderOf(root);
  const usedGit = gitFolder !== undefined && (statOf(join(gitFolder, 'index'))?.ctimeMs ?? 0) > to;
  const moved = new Set(changes.flatMap(({ path, after }) => (after !== null && timeOf(path) > to ? after : [])));
  return changes.filter(({ path, before, after }) => {
    if (after !== null) return timeOf(path) >= from && timeOf(path) <= to;
    return timeAbove(root, path) <= to || !(usedGit || moved.has(before ?? ''));
  });
}

/** When the nearest folder that is left above a path last changed. */
function timeAbove(root: string, path: string): number {
  const parent = parentOf(path);
  return statOf(join(root, parent))?.ctimeMs ?? (parent ? timeAbove(root, parent) : 0);
}
