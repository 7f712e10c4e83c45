import { constants } from 'node:fs';

/** What is at a path: a file, a link or a folder. */
export interface Version {
  /** Of a file's bytes or a link's target. */
  hash: string;
  /** The permission bits, and for a link or a folder its type bits too. Journals of version 1 often lack it. */
  mode?: number;
}

/** One path's step from one version to another, as the journal holds it. */
export interface FileChange {
  path: string;
  /** The hash of a blob, or null where there was nothing. */
  before: string | null;
  after: string | null;
  /** The mode before. */
  mode?: number;
  afterMode?: number;
  /** It was seen after a command, so it may also be a person's save at that moment. */
  byCommand?: true;
  /** In journals of version 1: the outermost folder that had to be made for a new file. */
  madeFolder?: string;
}

/** The unit to which a change belongs. */
export interface Author {
  step: string;
  unit: string;
}

export const FOLDER_HASH = 'folder';
export const LINK_MODE = constants.S_IFLNK;
/** Begins the stand-in for the hash of a file whose bytes were not kept. */
export const UNKEPT = 'unkept-';

export const isFolder = (version: Version | undefined): boolean => version?.hash === FOLDER_HASH;
export const isLinkVersion = (version: Version | undefined): boolean => version?.mode === LINK_MODE;

/** Whether a hash stands for bytes that can be read back. */
export function hasBytes(hash: string | null | undefined): hash is string {
  return typeof hash === 'string' && hash !== FOLDER_HASH && !hash.startsWith(UNKEPT);
}

export function isSameVersion(a: Version | undefined, b: Version | undefined): boolean {
  return a?.hash === b?.hash && (a?.mode === undefined || b?.mode === undefined || a.mode === b.mode);
}

export function beforeOf({ before, mode }: FileChange): Version | undefined {
  return before === null ? undefined : { hash: before, mode };
}

export function afterOf({ after, afterMode }: FileChange): Version | undefined {
  return after === null ? undefined : { hash: after, mode: afterMode };
}

export function changeOf(path: string, before: Version | undefined, after: Version | undefined): FileChange {
  return { path, before: before?.hash ?? null, after: after?.hash ?? null, mode: before?.mode, afterMode: after?.mode };
}

/** The changes that take these back. */
export function reversed(changes: readonly FileChange[]): FileChange[] {
  return netEntries(changes).map((change) => changeOf(change.path, afterOf(change), beforeOf(change)));
}

/** One change a path, from its first version to its last. A path that ended as it began is dropped. */
export function netEntries<Change extends FileChange>(changes: readonly Change[]): Change[] {
  const net = new Map<string, Change>();
  for (const change of changes) {
    const first = net.get(change.path) ?? change;
    net.set(change.path, { ...first, after: change.after, afterMode: change.afterMode });
  }
  return [...net.values()].filter((change) => !isSameVersion(beforeOf(change), afterOf(change)));
}

/** As `netEntries`, for people: a folder counts as nothing. */
export function netChanges<Change extends FileChange>(changes: readonly Change[]): Change[] {
  const fileOr = (hash: string | null): string | null => (hash === FOLDER_HASH ? null : hash);
  return netEntries(changes)
    .filter((change) => !isAboutFolder(change))
    .map((change) => ({ ...change, before: fileOr(change.before), after: fileOr(change.after) }));
}

export function isAboutFolder({ before, after }: FileChange): boolean {
  return (before ?? FOLDER_HASH) === FOLDER_HASH && (after ?? FOLDER_HASH) === FOLDER_HASH;
}

export function kindOfChange({ before, after }: FileChange): 'created' | 'changed' | 'deleted' {
  if (before === null) return 'created';
  return after === null ? 'deleted' : 'changed';
}

export function pathsOf(changes: readonly { path: string }[]): string[] {
  return [...new Set(changes.map(({ path }) => path))];
}

/** The files that these changes leave different. */
export function changedPaths(changes: readonly FileChange[]): string[] {
  return pathsOf(netChanges(changes));
}
