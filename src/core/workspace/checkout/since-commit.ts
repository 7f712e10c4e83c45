// What the files of a workspace are, beside a commit.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, posix } from 'node:path';
import { SurfaceError } from '../../base/errors';
import { isTest } from '../protect/protection';
import { statOf } from '../files/disk';
import type { Blobs } from './blobs';
import {
  changeOf,
  type FileChange,
  FOLDER_HASH,
  isFolder,
  isLinkVersion,
  netEntries,
  pathsOf,
  type Version,
} from './changes';
import { askGit, commitOf, fieldsOf, git, gitFolderOf, prefixOf, SUBMODULE } from './git';
import { withFolders } from './snapshot';
import { readVersion } from './versions';

const ABSENT = '000000';

/** `HEAD`, or its merge base with `ref`. Nothing if no `ref` is given and there is no commit. */
export async function baseCommit(root: string, ref?: string): Promise<string | undefined> {
  const head = await commitOf(root, 'HEAD');
  if (ref === undefined) return head;
  if (!head) {
    const hint = 'Commit the files as they were before the work, or name no base.';
    throw new SurfaceError('not_found', `There is no base "${ref}", because git knows no commit here.`, { hint });
  }
  const other = (await commitOf(root, ref)) ?? (await commitOf(root, `origin/${ref}`));
  const base = other && (await askGit(root, ['merge-base', head, other]));
  if (base) return base;

  const isShallow = (await askGit(root, ['rev-parse', '--is-shallow-repository'])) === 'true';
  const branch = /^(?:origin\/)?(?!HEAD)([\w./-]+)$/.exec(ref)?.[1];
  const refspec = branch && !/^[\da-f]{7,}$/.test(branch) ? ` origin +${branch}:refs/remotes/origin/${branch}` : '';
  const fetch = `git fetch${isShallow ? ' --unshallow' : ''}${refspec}`;
  const message = other
    ? `HEAD and "${ref}" share no commit${isShallow ? ' in this shallow clone' : ''}.`
    : `This clone has no branch or commit "${ref}".`;
  throw new SurfaceError('not_found', message, { hint: `Check the name, or fetch it: \`${fetch}\`` });
}

/** The changes that lead from a commit to the files below `root`. Of those that git does not track, only the watched count. */
export async function changesSince(
  root: string,
  commit: string,
  blobs: Blobs,
  isWatched: (path: string) => boolean,
): Promise<FileChange[]> {
  const [differing, hidden, untracked, folders] = await Promise.all([
    differingFrom(root, commit),
    testsTakenAsUnchanged(root),
    git(root, ['ls-files', '--others', '--exclude-standard', '-z']).then(fieldsOf),
    git(root, ['ls-tree', '-r', '-d', '--name-only', '-z', commit]).then(fieldsOf),
  ]);
  const files = differing.filter(({ mode }) => mode !== SUBMODULE);
  const added = new Set(pathsOf(files.filter(({ mode }) => mode === ABSENT)));
  const committed = [...new Set([...pathsOf(files), ...hidden])].filter((path) => !added.has(path));
  const old = await versionsIn(root, commit, committed, blobs);
  for (const folder of folders) old.set(folder, { hash: FOLDER_HASH });

  const paths = withFolders([...committed, ...added, ...untracked.filter(isWatched)]);
  const changes = [...paths].map((path) => {
    const now = readVersion(root, path, blobs.put);
    return changeOf(path, withModeOf(now, old.get(path)), now);
  });
  for (const { path: folder, object } of differing.filter(({ mode }) => mode === SUBMODULE)) {
    const below = (path: string): string => posix.join(folder, path);
    if (gitFolderOf(join(root, folder)) === gitFolderOf(root)) continue;
    const inner = await changesSince(join(root, folder), object, blobs, (path) => isWatched(below(path)));
    for (const change of inner) changes.push({ ...change, path: below(change.path) });
  }
  return netEntries(changes);
}

/** The changed files of the repository that lie outside `root`. */
export async function changedOutside(root: string, commit: string): Promise<string[]> {
  return fieldsOf(await git(root, [...DIFF, '--name-only', '--no-relative', commit, '--', ':/', ':(exclude).']));
}

const DIFF = ['--no-optional-locks', 'diff', '--no-renames', '--ignore-submodules=none', '-z'];

/** Each with the mode and the object that it has in the commit. */
async function differingFrom(root: string, commit: string): Promise<{ path: string; mode: string; object: string }[]> {
  const rows = await git(root, [...DIFF, '--raw', '--no-abbrev', '--relative', commit, '--']);
  return [...rows.matchAll(/:(\d+) \d+ (\w+) [^\0]*\0([^\0]*)\0/g)].map(([, mode = '', object = '', path = '']) => ({
    path,
    mode,
    object,
  }));
}

/** Git can be told not to look at a file. People do that for their own settings, but a change to a test must be seen. */
async function testsTakenAsUnchanged(root: string): Promise<string[]> {
  const flagged = fieldsOf(await git(root, ['ls-files', '-v', '-z'])).filter((row) => /^[hsS]/.test(row));
  const tests = flagged.map((row) => ({ flag: row[0], path: row.slice(2) })).filter(({ path }) => isTest(path));
  // A sparse checkout lacks files that nobody has deleted.
  return pathsOf(tests.filter(({ flag, path }) => flag === 'h' || statOf(join(root, path))));
}

/** Git checks them out, since a blob may differ from its file in line endings, or by a filter. */
async function versionsIn(root: string, commit: string, paths: string[], blobs: Blobs): Promise<Map<string, Version>> {
  const versions = new Map<string, Version>();
  if (paths.length === 0) return versions;
  const scratch = mkdtempSync(join(tmpdir(), 'darn-base-'));
  try {
    const env = { GIT_INDEX_FILE: join(scratch, 'index') };
    const prefix = await prefixOf(root);
    await git(root, ['read-tree', commit], { env });
    const input = paths.map((path) => `${path}\0`).join('');
    await git(root, ['checkout-index', `--prefix=${scratch}/files/`, '-z', '--stdin'], { env, input });
    for (const path of paths) {
      const version = readVersion(join(scratch, 'files', prefix), path, blobs.put);
      if (version) versions.set(path, version);
    }
    return versions;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Of a file's permissions, git knows only whether it is a program. */
function withModeOf(now: Version | undefined, old: Version | undefined): Version | undefined {
  if (!now || !old || [now, old].some((version) => isFolder(version) || isLinkVersion(version))) return old;
  return ((now.mode ?? 0) ^ (old.mode ?? 0)) & 0o100 ? old : { ...old, mode: now.mode };
}
