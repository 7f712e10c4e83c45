import { appendFileSync, cpSync, existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { basename, join, posix, resolve } from 'node:path';
import { statOf } from '../../files/disk';
import type { Blobs } from '../blobs';
import { afterOf, beforeOf, changeOf, type FileChange, isAboutFolder, isSameVersion } from '../changes';
import { askGit, commitOf, fieldsOf, git, GitFailed, gitFolderOf, isAncestor } from '../git';
import { mergeVersions } from '../merge';
import { removeTree } from '../versions';

/** Settings that decide what git makes of a file's bytes, and who commits. */
const KEPT_SETTINGS =
  '^(core\\.(autocrlf|eol|filemode|ignorecase|symlinks|precomposeunicode|excludesfile|sparsecheckout.*)|user\\.|filter\\.|diff\\.)';
/** The last holds the key without which git-crypt's filter fails. */
const SHARED_FILES = ['shallow', 'info', 'git-crypt'];
const OWN_FILES = /^(?:index|sharedindex\..*|git-crypt)$/;
const AUTHOR = ['-c', 'user.name=Darn', '-c', 'user.email=darn@invalid'];

/**
 * Gives a copy a repository of its own, with the original's history, branches and index. Git then works there as it
 * does in the original, and nothing that it does reaches the user's index, stash, hooks or remotes.
 */
export class CopyRepository {
  private readonly own: string;
  private stamp?: string;
  /** The commit of the user's uncommitted `work`, the `paths` in it, and their own `last` commit. */
  private users?: { work: string; paths: Set<string>; last?: string };
  private isLent = false;

  constructor(
    private readonly original: string,
    private readonly top: string,
  ) {
    this.own = join(top, '.git');
  }

  /** Makes it anew, unless neither side has changed: what one unit staged, committed or set must not reach the next. */
  async prepare(): Promise<void> {
    if (this.stamp === this.stampNow() && !this.isLent) return;
    await removeTree(this.own);
    this.isLent = false;
    this.users = undefined;
    // Without git, no command can miss its repository.
    if (existsSync(join(this.original, '.git'))) await this.make().catch(unlessGitFailed);
    this.stamp = this.stampNow();
  }

  /** As `prepare`, with another commit checked out than the original has. */
  async prepareAt(commit: string, index: string): Promise<void> {
    await this.prepare();
    writeFileSync(join(this.own, 'HEAD'), `${commit}\n`);
    cpSync(index, join(this.own, 'index'));
  }

  /** Before an agent's commands. `git reset --hard`, `stash` and `clean` then lead back to the user's work. */
  async commitUsersWork(): Promise<void> {
    if (this.isLent) return;
    this.isLent = true;
    if (existsSync(this.own)) await this.commit().catch(unlessGitFailed);
  }

  /** The changes that bring the user's work back, where `changes` came of going back past its commit. */
  async mendsAfterReset(prefix: string, changes: FileChange[], blobs: Blobs): Promise<FileChange[]> {
    if (!this.users) return [];
    const { work, paths, last } = this.users;
    if (await isAncestor(this.top, work, 'HEAD')) return [];
    await this.prepare();
    const mends: FileChange[] = [];
    for (const change of changes.filter((some) => !isAboutFolder(some))) {
      const path = posix.join(prefix, change.path);
      if (!paths.has(path)) continue;
      const asked = git(this.original, ['cat-file', '--filters', `${last}:${path}`], { encoding: 'latin1' });
      const text = await asked.catch(unlessGitFailed);
      const now = afterOf(change);
      const committed =
        text === undefined ? undefined : { hash: blobs.put(Buffer.from(text, 'latin1')), mode: now?.mode };
      const merged = await mergeVersions(committed, now, beforeOf(change), blobs);
      const version = merged === 'conflict' ? beforeOf(change) : merged;
      if (!isSameVersion(version, now)) mends.push(changeOf(change.path, now, version));
    }
    return mends;
  }

  /** It is made from the original's files, since the index knows their times and the copy's may hold the unit's work. */
  private async commit(): Promise<void> {
    const env = { GIT_DIR: this.own, GIT_WORK_TREE: this.original };
    const run = async (...args: string[]): Promise<string> => (await git(this.original, args, { env })).trim();
    // What only the user's own settings hide from git is watched, and so must be committed too.
    await run('update-index', '-q', '--really-refresh').catch(unlessGitFailed);
    await run('-c', `core.excludesFile=${join(this.own, 'none')}`, 'add', '--all', '--ignore-errors').catch(
      unlessGitFailed,
    );
    const last = await commitOf(this.top, 'HEAD');
    const paths = fieldsOf(await git(this.top, ['diff', '--cached', '--name-only', '--no-renames', '-z']));
    if (paths.length === 0) return;
    const parents = last ? ['-p', last] : [];
    const work = await run(
      ...AUTHOR,
      'commit-tree',
      ...parents,
      '-m',
      "The user's uncommitted work",
      await run('write-tree'),
    );
    await run(...AUTHOR, 'update-ref', 'HEAD', work);
    this.users = { work, paths: new Set(paths), last };
  }

  private stampNow(): string {
    const folders = [gitFolderOf(this.original) ?? this.original, this.own];
    const names = ['index', 'HEAD', 'logs/HEAD', 'reftable/tables.list', 'config'];
    return folders.flatMap((folder) => names.map((name) => statOf(join(folder, name))?.ctimeMs)).join();
  }

  private async make(): Promise<void> {
    const { original, own } = this;
    const [facts, refs, settings, branch] = await Promise.all([
      git(original, ['rev-parse', '--absolute-git-dir', '--git-common-dir', '--show-object-format']),
      git(original, ['for-each-ref', '--format=%(objectname) %(refname)']),
      askGit(original, ['config', '--local', '--includes', '-z', '--get-regexp', KEPT_SETTINGS]),
      git(original, ['symbolic-ref', '--quiet', 'HEAD']).catch(unlessGitFailed),
    ]);
    const [source = '', common = '', format = 'sha1'] = facts.split('\n');
    const shared = resolve(original, common);
    const init = ['init', '--quiet', '--template=', `--object-format=${format}`];
    await git(this.top, init, { env: { GIT_DEFAULT_REF_FORMAT: 'files' } });
    mkdirSync(join(own, 'objects/info'), { recursive: true });
    writeFileSync(join(own, 'objects/info/alternates'), `${join(shared, 'objects')}\n`);
    writeFileSync(join(own, 'packed-refs'), refs.replace(/^\w+ refs\/stash\n/m, ''));
    writeFileSync(join(own, 'HEAD'), branch ? `ref: ${branch}` : await git(original, ['rev-parse', 'HEAD']));
    const files = [
      ...SHARED_FILES.map((name) => join(shared, name)),
      ...readdirSync(source).flatMap((name) => (OWN_FILES.test(name) ? join(source, name) : [])),
    ];
    for (const file of files.filter((some) => existsSync(some))) {
      cpSync(file, join(own, basename(file)), { recursive: true, dereference: true, preserveTimestamps: true });
    }
    appendFileSync(join(own, 'config'), asConfig(settings));
  }
}

/** The answer of `git config -z` as the text of a file. */
function asConfig(settings = ''): string {
  const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  const entries = [...settings.matchAll(/(\w+)(?:\.([^\n\0]*))?\.([\w-]+)(?:\n([^\0]*))?\0/g)];
  return entries
    .map(
      ([, section, part, name, value = 'true']) =>
        `[${section}${part ? ` ${quoted(part)}` : ''}]\n${name} = ${quoted(value)}\n`,
    )
    .join('');
}

function unlessGitFailed(error: unknown): undefined {
  if (!(error instanceof GitFailed)) throw error;
  return undefined;
}
