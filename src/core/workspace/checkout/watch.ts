import { join } from 'node:path';
import { workspaceGone } from '../../base/failure';
import { listed } from '../../base/text';
import { statOf } from '../files/disk';
import { learnSecretFiles } from '../files/secret-values';
import { LOCAL_SETTINGS } from '../protect/off-limits';
import { Baseline } from './baseline';
import type { Blobs, ByteSource } from './blobs';
import { type Author, type FileChange, isAboutFolder, pathsOf } from './changes';
import type { Runner, Watched } from './checkout';
import { askGit, fieldsOf, gitFolderOf } from './git';
import { Snapshot } from './snapshot';
import { type StagedChange, StagedWatch } from './staged';
import { IgnoredKeep, restoreVanished, type Vanished } from './vanished';
import {
  baselinesFolder,
  ignoredFolder,
  keepBytes,
  type OpenWatch,
  pruneBaselines,
  removeWatchRecord,
  WatchRecord,
} from './watch-record';

/** A baseline is made anew once each run would have to read this much again. */
const MAX_DRIFT = { share: 0.1, files: 200, bytes: 64 * 2 ** 20 };
const MAX_PATHSPECS = 200;

export interface WatchOptions {
  root: string;
  runFolder: string;
  blobs: Blobs;
  /** Journals changes. With several authors, their commands ran together and any of them may have made these. */
  record: (changes: FileChange[], authors: Author[]) => void;
  recordStaged: (changes: StagedChange[], author: Author) => void;
  recordVanished: (files: Vanished[], author: Author) => void;
  notice: (text: string) => void;
  /** The user's folder. It is `root`, unless that is the checkout of a branch. */
  origin: string;
  /** The last that the user did to the file in an editor. */
  lastSave?: (absolutePath: string) => Save | undefined;
}

/** A save, or the making, moving or deleting of a file or a folder above it. */
export interface Save {
  /** When it had ended, by the clock that stamps files. */
  at: number;
  /** What was saved. */
  bytes?: Buffer;
}

/** Something that runs in the workspace, and is answerable for what changes meanwhile. */
export interface Claim {
  author: Author;
  command: string;
  runner: Runner;
}

interface Running extends Claim {
  startedAt: number;
  changes: FileChange[];
}

/** A run's eye on the workspace. What changes during a command is that command's; all else is the user's. */
export class WorkspaceWatch implements ByteSource {
  /** Every path that was seen to change, in order. Its length serves as a clock. */
  readonly history: string[] = [];
  /** How many commands have ended in the workspace. Each may have changed ignored files. */
  commandsRun = 0;
  private opened?: OpenWatch;
  private staged?: StagedWatch;
  private readonly running = new Set<Running>();
  private queue: Promise<unknown> = Promise.resolve();
  private lastScan = { endedAt: -Infinity, tookMs: 0 };

  private readonly ignored?: IgnoredKeep;

  constructor(private readonly options: WatchOptions) {
    const { root, origin, runFolder } = options;
    if (root === origin) this.ignored = new IgnoredKeep(root, ignoredFolder(runFolder));
  }

  /** Brings the snapshot up to date, unless its last scan ended less than `patience` scans' time ago. */
  refresh(patience = 0): Promise<Snapshot> {
    return this.inOrder(() => this.scan(patience));
  }

  /** Takes in paths that Darn itself has written or must know about, ignored or not. */
  note(paths: Iterable<string>): void {
    this.settle(this.opened?.snapshot.update(paths) ?? []);
  }

  find(hash: string): Buffer | undefined {
    return (this.opened?.record ?? this.options.blobs).find(hash);
  }

  /** Keeps bytes for as long as the run lasts, unless it has them already. */
  keep(bytes: Buffer): string {
    return this.opened?.record.keep(bytes) ?? this.options.blobs.put(bytes);
  }

  /** Does `work`, and journals what changed meanwhile. `alsoWatch` names files to watch even if they are ignored. */
  async during<T>(
    claim: Claim,
    alsoWatch: Iterable<string>,
    work: (deathNote: string) => Promise<T>,
  ): Promise<Watched<T>> {
    const { root } = this.options;
    const running: Running = { ...claim, startedAt: 0, changes: [] };
    const { marker, staged } = await this.inOrder(async () => {
      // A scan is itself as old as it took, so one that has only just ended is as good as a new one.
      await this.scan(1);
      this.note([...alsoWatch, ...(claim.runner === 'agent' ? LOCAL_SETTINGS : [])]);
      const { snapshot, record } = await this.open();
      this.staged ??= new StagedWatch(root, join(record.folder, 'index'));
      if (this.running.size === 0) {
        this.staged.accept();
        await this.ignored?.renew(snapshot.ignored(), (path) => snapshot.entries.has(path));
      }
      this.running.add(Object.assign(running, { startedAt: Date.now() }));
      return { marker: record.mark(claim.author), staged: this.staged };
    });
    try {
      return { result: await work(marker.file), changes: running.changes };
    } finally {
      await this.inOrder(async () => {
        const snapshot = await this.scan(0).finally(() => this.running.delete(running));
        this.commandsRun++;
        await this.noteGit(claim, staged);
        this.noteVanished(claim, snapshot);
        marker.end();
      });
    }
  }

  close(): void {
    if (!this.opened) return;
    this.opened.record.baseline.close();
    removeWatchRecord(this.options.runFolder);
    pruneBaselines(this.options.runFolder);
  }

  private async noteGit({ author, runner }: Claim, staged: StagedWatch): Promise<void> {
    const { recordStaged, notice } = this.options;
    const changes = await staged.changes();
    if (changes !== 'moved') return changes.length > 0 ? recordStaged(changes, author) : undefined;
    if (runner !== 'agent') return;
    notice(
      "There was a commit, a reset or a switch of branch while an agent worked in your folder. Darn leaves git's history as it is: see `git reflog`. Undo brings back the files as they were.",
    );
  }

  /** An agent has no business with ignored files. A step may mean to remove some, so those wait for it to fail. */
  private noteVanished({ author, runner }: Claim, snapshot: Snapshot): void {
    const { root, blobs, recordVanished, notice } = this.options;
    const vanished = this.ignored?.findVanished(snapshot.ignored(), blobs) ?? [];
    if (vanished.length === 0) return;
    if (runner !== 'agent') return recordVanished(vanished, author);
    const { restored, problems } = restoreVanished(root, blobs, vanished);
    if (restored.length > 0)
      notice(`An agent removed ignored files, which Darn has brought back: ${listed(restored)}.`);
    if (problems.length > 0)
      notice(`An agent removed ignored files of which Darn has no copy: ${listed(pathsOf(problems))}.`);
  }

  private inOrder<T>(work: () => Promise<T>): Promise<T> {
    const result = this.queue.then(work);
    this.queue = result.catch(() => {});
    return result;
  }

  private async scan(patience: number): Promise<Snapshot> {
    // Every file would seem to have been deleted.
    if (!statOf(this.options.root)) throw workspaceGone(this.options.root);
    if (!this.opened) return (await this.open()).snapshot;
    const { snapshot, record } = this.opened;
    if (performance.now() - this.lastScan.endedAt < patience * this.lastScan.tookMs) return snapshot;
    const changes = await this.timedScan(snapshot);
    if ([...this.running].some(({ runner }) => runner === 'agent')) changes.push(...snapshot.update(LOCAL_SETTINGS));
    if (this.running.size > 0) this.attribute(changes, record);
    this.settle(changes);
    return snapshot;
  }

  private settle(changes: FileChange[]): void {
    this.opened?.record.settle(changes);
    for (const { path } of changes) this.history.push(path);
  }

  private async timedScan(snapshot: Snapshot): Promise<FileChange[]> {
    const startedAt = performance.now();
    const changes = await snapshot.scan(this.running.size > 0);
    this.lastScan = { endedAt: performance.now(), tookMs: performance.now() - startedAt };
    return changes;
  }

  private async open(): Promise<OpenWatch> {
    if (this.opened) return this.opened;
    const { root, runFolder } = this.options;
    const kept = Baseline.newest(baselinesFolder(runFolder));
    const opened =
      (kept && (await this.resume(kept))) ?? (await this.start(Baseline.fresh(baselinesFolder(runFolder))));
    opened.record.settle(opened.snapshot.update(await trackedAmong(root, opened.snapshot.ignored())));
    learnSecretFiles(root, [...opened.snapshot.entries.keys(), ...opened.snapshot.ignored()]);
    return (this.opened = opened);
  }

  private async resume(baseline: Baseline): Promise<OpenWatch | undefined> {
    const record = new WatchRecord(this.options.runFolder, baseline);
    const snapshot = new Snapshot(this.options.root, (bytes) => record.keep(bytes));
    record.begin();
    const changes = (await baseline.load(snapshot)) ? await this.timedScan(snapshot) : undefined;
    const mostFiles = Math.max(MAX_DRIFT.files, snapshot.entries.size * MAX_DRIFT.share);
    if (record.drift.files > mostFiles || record.drift.bytes > MAX_DRIFT.bytes) baseline.retire();
    // What is known stays watched, so new rules need a new start.
    if (changes && !pathsOf(changes).some((path) => /(?:^|\/)\.gitignore$/.test(path))) {
      record.settle(changes);
      return { snapshot, record };
    }
    baseline.retire();
    return void baseline.close();
  }

  private async start(baseline: Baseline): Promise<OpenWatch> {
    const record = new WatchRecord(this.options.runFolder, baseline);
    let keeper: Baseline | WatchRecord = baseline;
    const snapshot = new Snapshot(this.options.root, (bytes) => keeper.keep(bytes));
    record.begin();
    await snapshot.scan();
    await baseline.save(snapshot);
    this.lastScan = { endedAt: performance.now(), tookMs: 1 };
    keeper = record;
    return { snapshot, record };
  }

  /** What is left of a change once the user's own save since that time is taken out of it. */
  private pastUsersSave(change: FileChange, since: number): FileChange | undefined {
    const { root, blobs, lastSave } = this.options;
    const absolute = join(root, change.path);
    const save = lastSave?.(absolute);
    if (!save || save.at < since) return change;
    if (!save.bytes) return (statOf(absolute)?.mtimeMs ?? 0) > save.at ? change : undefined;
    const before = blobs.put(save.bytes);
    return before === change.after ? undefined : { ...change, before, mode: change.mode ?? change.afterMode };
  }

  private attribute(seen: FileChange[], source: ByteSource): void {
    const { blobs, record } = this.options;
    const all = [...this.running];
    const since = Math.min(...all.map(({ startedAt }) => startedAt));
    const changes = seen.flatMap((change) => this.pastUsersSave(change, since) ?? []);
    keepBytes(changes, source, blobs);
    for (const change of changes) {
      const named = all.filter((claim) => isNamedBy(claim, change));
      const suspects = named.length > 0 ? named : all;
      change.byCommand = true;
      record(
        [change],
        suspects.map(({ author }) => author),
      );
      for (const suspect of suspects) suspect.changes.push(change);
    }
  }
}

/** Of commands that run together, the one that names a path, or whose own file does, is taken to have changed it. */
function isNamedBy({ author: { unit }, command }: Claim, change: FileChange): boolean {
  const holds = (text: string, path: string): boolean =>
    text
      .split(path)
      .some(
        (before, n, parts) => n < parts.length - 1 && !/[\w.-]$/.test(before) && !/^[\w-]/.test(parts[n + 1] ?? ''),
      );
  return (unit !== '' && holds(change.path, unit)) || (!isAboutFolder(change) && holds(command, change.path));
}

/** Git goes on tracking a file that was added before its ignore rule, or by force. */
async function trackedAmong(root: string, ignored: string[]): Promise<string[]> {
  if (ignored.length === 0 || !gitFolderOf(root)) return [];
  const scope = ignored.length > MAX_PATHSPECS ? ['--cached', '--ignored', '--exclude-standard'] : ['--', ...ignored];
  return fieldsOf(await askGit(root, ['--literal-pathspecs', 'ls-files', '-z', ...scope]));
}
