import type { Stats } from 'node:fs';
import { posix } from 'node:path';
import type { SurfaceError } from '../../base/errors';
import { invalid } from '../../base/invalid';
import { remembered } from '../../base/maps';
import { homePath } from '../../base/paths';
import { plural } from '../../base/text';
import { pacer } from '../../base/time';
import { statOf, textOrNothing } from '../files/disk';
import { namesIn } from '../files/names';
import { IgnoreRules, inheritedRules, isIgnored, isNeverSource } from '../search/ignore-rules';
import { changeOf, type FileChange, isFolder, isSameVersion, type Version } from './changes';
import { toggled, type TreeId } from './tree-id';
import { type Keep, statInside, versionOf } from './versions';

const MAX_ENTRIES = 1_000_000;

export interface Entry extends Version {
  /** Its change time, which no program can set back. Zero if it must be read again. */
  stamp: number;
  size: number;
  /** For a folder, once it has been listed. */
  listing?: Listing;
}

export interface Listing {
  /** The text of the ignore rules that begin here. */
  rules: string;
  /** The paths in it that they hide. */
  ignored: string[];
}

interface Scan {
  changes: FileChange[];
  keepsRules: boolean;
  pause: () => Promise<void> | undefined;
}

/**
 * What a tree holds, but for what git would ignore. A path that is known stays known, so no new rule can hide it.
 * A scan reads only what has a new change time.
 */
export class Snapshot {
  /** By path. The root is the empty path. */
  readonly entries = new Map<string, Entry>();
  private readonly children = new Map<string, Set<string>>();
  private readonly home = homePath();
  private outer?: IgnoreRules[];
  /** Worked out when first asked for, and kept up from then on. */
  private knownId?: TreeId;

  constructor(
    readonly root: string,
    private readonly keep: Keep,
  ) {}

  /**
   * Takes in all that differs, and returns it. With `keepsRules`, known folders keep their ignore rules: otherwise a
   * command that empties `.gitignore` would seem to have made all that it hid.
   */
  async scan(keepsRules = false): Promise<FileChange[]> {
    const scan: Scan = { changes: [], keepsRules, pause: pacer() };
    const before = this.outer;
    const outer = keepsRules && before ? before : outerRulesOf(this.root);
    this.outer = outer;
    await this.scanFolder('', outer, before !== undefined && textOf(before) !== textOf(outer), scan);
    return scan.changes;
  }

  /** Takes in these paths, ignored or not, and the folders that lead to them. Returns what differed. */
  update(paths: Iterable<string>): FileChange[] {
    const changes: FileChange[] = [];
    const seen = new Set(['']);
    const visit = (path: string): void => {
      if (seen.has(path)) return;
      seen.add(path);
      visit(parentOf(path));
      const stats = statInside(this.root, path);
      const known = this.entries.get(path);
      // A folder's stamp speaks for its listing, which only a scan renews.
      if (stats?.isDirectory() && isFolder(known)) return;
      const entry = this.look(path, stats, changes);
      if (entry && isFolder(entry)) entry.stamp = 0;
    };
    for (const path of paths) visit(path);
    return changes;
  }

  /** Sets or forgets what is known of a path, without looking. */
  set(path: string, entry: Entry | undefined): void {
    const parent = parentOf(path);
    if (this.knownId !== undefined)
      this.knownId = toggled(toggled(this.knownId, path, this.entries.get(path)), path, entry);
    if (!entry) {
      this.entries.delete(path);
      return void this.children.get(parent)?.delete(path);
    }
    this.entries.set(path, entry);
    if (path) remembered(this.children, parent, () => new Set()).add(path);
  }

  get id(): TreeId {
    this.knownId ??= [...this.entries].reduce((id, [path, entry]) => toggled(id, path, entry), 0n);
    return this.knownId;
  }

  set id(id: TreeId) {
    this.knownId = id;
  }

  /** The outermost paths that are ignored, and the `.git` of each nested repository. */
  ignored(): string[] {
    return [...this.entries.values()].flatMap(({ listing }) => listing?.ignored ?? []);
  }

  private async scanFolder(folder: string, outer: IgnoreRules[], hasNewRules: boolean, scan: Scan): Promise<void> {
    const absolute = folder ? `${this.root}/${folder}` : this.root;
    const known = this.entries.get(folder);
    const stats = statOf(absolute);
    const isUnchanged = known !== undefined && known.stamp === stats?.ctimeMs;
    const entry = this.look(folder, stats, folder ? scan.changes : []);
    if (!entry || !isFolder(entry)) return;
    const old = known?.listing;
    const hasNoRules = isUnchanged && !old?.rules && !this.entries.has(posix.join(folder, '.gitignore'));
    const keepsText = old && (scan.keepsRules || hasNoRules);
    const text = keepsText ? old.rules : textOrNothing(`${absolute}/.gitignore`);
    const rules = text ? [new IgnoreRules(this.root, absolute, text), ...outer] : outer;
    const isRuledAnew = hasNewRules || old?.rules !== text;
    const isListed = old && isUnchanged && !isRuledAnew;
    const { listing, paths } = isListed ? { listing: old, paths: [] } : this.list(folder, text, rules);
    entry.listing = listing;

    const children = this.children.get(folder) ?? [];
    for (const path of isListed ? children : new Set([...children, ...paths])) {
      const child = this.entries.get(path);
      if (!isFolder(child) && !isFolder(this.look(path, statOf(`${this.root}/${path}`), scan.changes))) {
        const turn = scan.pause();
        if (turn) await turn;
      } else if (listing.ignored.includes(path)) this.scanKnown(path, scan.changes);
      else await this.scanFolder(path, rules, isRuledAnew, scan);
    }
  }

  private list(folder: string, text: string, rules: IgnoreRules[]): { listing: Listing; paths: string[] } {
    const paths: string[] = [];
    const ignored: string[] = [];
    for (const name of namesIn(`${this.root}/${folder}`)) {
      const path = folder ? `${folder}/${name}` : name;
      const absolute = `${this.root}/${path}`;
      if (path === '.git' || absolute === this.home) continue;
      const isDirectory = statOf(absolute)?.isDirectory() ?? false;
      const isHidden =
        name === '.git' ||
        isNeverSource(absolute, name, isDirectory) ||
        isIgnored(rules, isDirectory ? `${path}/` : path);
      (isHidden ? ignored : paths).push(path);
    }
    if (this.entries.size + paths.length > MAX_ENTRIES) throw tooManyFiles();
    return { listing: { rules: text, ignored }, paths };
  }

  /** In an ignored folder, only what is known already. */
  private scanKnown(path: string, changes: FileChange[]): void {
    const entry = this.look(path, statOf(`${this.root}/${path}`), changes);
    if (entry && isFolder(entry)) Object.assign(entry, { stamp: 0, listing: undefined });
    for (const child of this.children.get(path) ?? []) this.scanKnown(child, changes);
  }

  private look(path: string, stats: Stats | undefined, changes: FileChange[]): Entry | undefined {
    const known = this.entries.get(path);
    if (known && known.stamp === stats?.ctimeMs && known.size === stats.size) return known;
    const version = stats && versionOf(`${this.root}/${path}`, stats, this.keep);
    if (!isFolder(version)) for (const child of this.children.get(path) ?? []) this.look(child, undefined, changes);
    if (!isSameVersion(known, version)) changes.push(changeOf(path, known, version));
    const entry = version && { ...version, stamp: stampOf(stats), size: stats.size };
    this.set(path, entry);
    return entry;
  }
}

/** The rules from above the workspace. One that its repository ignores is still the workspace. */
export function outerRulesOf(root: string): IgnoreRules[] {
  return inheritedRules(root, root, ['.gitignore']).filter((rules) => !rules.hides(''));
}

export function textOf(rules: IgnoreRules[]): string {
  return rules.map(({ text }) => text).join('\n');
}

export function parentOf(path: string): string {
  const parent = posix.dirname(path);
  return parent === '.' ? '' : parent;
}

/** A file system's clock is coarse, so a file that was just written could be written again under the same time. */
function stampOf({ ctimeMs }: Stats): number {
  const tickMs = ctimeMs % 1000 === 0 ? 2000 : 20;
  return Math.abs(Date.now() - ctimeMs) < tickMs ? 0 : ctimeMs;
}

function tooManyFiles(): SurfaceError {
  const message = `The workspace holds more than ${plural(MAX_ENTRIES, 'file')}, which is too many to watch.`;
  return invalid(message, 'Work in a smaller folder, or ignore some in .gitignore.');
}

/** These paths, and each folder that leads to one. */
export function withFolders(paths: Iterable<string>): Set<string> {
  const all = new Set(paths);
  for (const path of all) all.add(parentOf(path));
  all.delete('');
  return all;
}
