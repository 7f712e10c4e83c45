import { existsSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { textOrNothing } from '../files/disk';

/** Left out even where no ignore file says so. */
const NEVER_SOURCE = new Set(
  'node_modules __pycache__ .venv .pytest_cache .mypy_cache .ruff_cache .hg .svn .DS_Store'.split(' '),
);

/** Whether a file or folder is installed or cached, whatever the ignore files say. */
export function isNeverSource(absolute: string, name: string, isFolder: boolean): boolean {
  return NEVER_SOURCE.has(name) || (isFolder && isVirtualEnvironment(absolute));
}

export function isVirtualEnvironment(folder: string): boolean {
  return existsSync(join(folder, 'pyvenv.cfg')) || existsSync(join(folder, 'conda-meta'));
}

/** The ignore files of one folder. */
export class IgnoreRules {
  private matcher?: Ignore;
  private readonly down: string;
  private readonly up: string;

  constructor(
    root: string,
    folder: string,
    readonly text: string,
  ) {
    this.down = slashed(relative(root, folder));
    this.up = slashed(relative(folder, root));
  }

  /** Whether they hide a path from the workspace, which ends in a slash for a folder. Nothing if they do not say. */
  hides(path: string): boolean | undefined {
    const local = this.down.startsWith('../') ? this.up + path : path.slice(this.down.length);
    if (!local || !this.text.trim()) return undefined;
    this.matcher ??= ignore({ ignorecase: process.platform !== 'linux', allowRelativePaths: true }).add(this.text);
    const { ignored, unignored } = this.matcher.test(local);
    return ignored || unignored ? ignored : undefined;
  }
}

export function readRules(root: string, folder: string, names: readonly string[]): IgnoreRules {
  return new IgnoreRules(root, folder, names.map((name) => textOrNothing(join(folder, name))).join('\n'));
}

/** The rules that reach `start` from above it, as far up as the repository goes. The nearest come first. */
export function inheritedRules(root: string, start: string, names: readonly string[]): IgnoreRules[] {
  const repository = repositoryOf(root) ?? root;
  const above = foldersUp(start).filter((folder) => folder !== start && folder.length >= repository.length);
  return [...above.map((folder) => readRules(root, folder, names)), readRules(root, repository, ['.git/info/exclude'])];
}

/** The nearest ignore file that has an opinion decides. */
export function isIgnored(nearestFirst: readonly IgnoreRules[], path: string): boolean {
  for (const rules of nearestFirst) {
    const hides = rules.hides(path);
    if (hides !== undefined) return hides;
  }
  return false;
}

/** The top of the git working tree that holds a folder. */
export function repositoryOf(folder: string): string | undefined {
  return foldersUp(folder).find((above) => existsSync(join(above, '.git')));
}

/** A folder, and each that holds it. */
export function foldersUp(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersUp(dirname(folder))];
}

function slashed(folder: string): string {
  return folder && `${folder.replaceAll(sep, '/')}/`;
}
