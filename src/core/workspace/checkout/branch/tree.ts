import { mkdirSync, rmSync } from 'node:fs';
import { join, posix, relative, resolve } from 'node:path';
import { below } from '../../files/links';
import { onDisk } from '../../files/names';
import { hashOf } from '../blobs';
import { environmentFor } from '../copy/environment';
import { type Needed, Replica } from '../copy/replica';
import { repointing } from '../copy/repoint';
import { CopyRepository } from '../copy/repository';
import { freeKeptCopies, KEPT_COPIES, Slot } from '../copy/slots';
import { withFolders } from '../snapshot';
import { sizeOf } from '../copy/listing';
import { fieldsOf, git, SUBMODULE } from '../git';
import type { Repository } from './repository';

/**
 * A commit of the user's repository, checked out in a folder of Darn's own. A run on a branch has it in place of the
 * workspace. It is reset for each run and resume, so the branch alone says what has been done.
 */
export class BranchTree {
  /** The workspace's twin, which is below the top if the workspace is. */
  readonly root: string;
  /** For what a run keeps about its workspace between commands. */
  readonly recordFolder: string;
  /** Makes commands load its code. */
  readonly env: () => Record<string, string>;
  private readonly slot: Slot;
  private readonly top: string;
  private readonly prefix: string;
  private tree = '';
  private submodules: string[] = [];
  /** The files of the commit that was checked out. */
  private tracked = new Set<string>();

  constructor(
    readonly repository: Repository,
    workspace: string,
    /** Its last commit. */
    private tip: string,
  ) {
    this.slot = Slot.take(repository.top, 'branch');
    this.top = this.slot.top;
    this.prefix = below(repository.top, workspace) ?? '.';
    this.root = join(this.top, this.prefix);
    this.recordFolder = join(this.slot.folder, 'record', hashOf(this.prefix).slice(0, 8), 'run');
    this.env = () => environmentFor(repository.top, this.top, this.root);
  }

  /** `others` are the files that commands need beside the commit's own. */
  async checkOut(others: Needed): Promise<void> {
    const { slot, repository } = this;
    for (const stale of [this.recordFolder, `${this.index}.lock`]) rmSync(stale, { recursive: true, force: true });
    mkdirSync(this.top, { recursive: true });
    await this.git(['read-tree', '--reset', '-u', '--no-recurse-submodules', this.tip]);
    await this.git(['clean', '-ffdq']);
    mkdirSync(this.root, { recursive: true });
    this.tree = await this.git(['write-tree']);
    await new CopyRepository(repository.top, this.top).prepareAt(this.tip, this.index);
    const index = fieldsOf(await this.git(['ls-files', '--stage', '-z']));
    this.submodules = submodulesAmong(index);
    this.tracked = new Set(index.filter((row) => !row.startsWith(SUBMODULE)).map(pathIn));
    const watched = withFolders(this.tracked);
    const replica = new Replica(repository.top, slot, repointing(repository.top, this.top));
    const ownRoots = [...pathsIn(await this.git(IGNORED)), ...this.submodules];
    await replica.renew(others, true, { ownRoots, isWatched: (path) => watched.has(path) });
    await replica.keep(true);
  }

  /** The submodule that holds a path of the workspace. No commit of the branch can hold a change there. */
  submoduleOf(path: string): string | undefined {
    return this.submodules.find((folder) => `${posix.join(this.prefix, path)}/`.startsWith(`${folder}/`));
  }

  /** Commits these paths as they now are, after its last commit. Nothing if git sees no change. One at a time. */
  async commit(paths: string[], message: string): Promise<string | undefined> {
    const tree = await this.treeWith(paths);
    if (tree === this.tree) return undefined;
    this.tip = await this.repository.commit(tree, [this.tip], message);
    this.tree = tree;
    return this.tip;
  }

  /** As `commit`, of the paths as they are in `root`, which is this tree's or a copy of it. The tree stays at its commit. */
  async commitBeside(root: string, paths: string[], message: string): Promise<string | undefined> {
    const top = resolve(root, relative(this.root, this.top));
    const tree = await this.treeWith(paths, top).finally(() => this.git(['read-tree', '--reset', this.tip]));
    return tree === this.tree ? undefined : this.repository.commit(tree, [this.tip], message);
  }

  private async treeWith(paths: string[], top = this.top): Promise<string> {
    const asInput = (some: string[]): string | Buffer => onDisk(some.map((path) => `${path}\0`).join(''));
    const changed = paths.map((path) => posix.join(this.prefix, path));
    const untracked = changed.filter((path) => !this.tracked.has(path)).map((path) => `./${path}`);
    // Only git knows all that the user ignores. It exits with 1 if that is none of these.
    const answer = untracked.length > 0 ? await this.git(CHECK_IGNORE, asInput(untracked), top).catch(() => '') : '';
    const ignored = new Set(fieldsOf(answer));
    const wanted = changed.filter((path) => !ignored.has(`./${path}`));
    await this.git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], asInput(wanted), top);
    return this.git(['write-tree']);
  }

  /** Leaves it for a later run. */
  async close(): Promise<void> {
    this.slot.release(await sizeOf(this.slot.folder));
    await freeKeptCopies(KEPT_COPIES.bytes).catch(() => {});
  }

  private get index(): string {
    return join(this.slot.folder, 'index');
  }

  /** The user's repository, with its filters and line endings, on this folder and an index that no command sees. */
  private async git(args: string[], input?: string | Buffer, top = this.top): Promise<string> {
    const env = {
      GIT_DIR: this.repository.gitFolder,
      GIT_WORK_TREE: top,
      GIT_INDEX_FILE: this.index,
    };
    const off = ['sparseCheckout', 'splitIndex', 'fsmonitor', 'untrackedCache'].map((name) => `core.${name}=false`);
    const settings = [...off, `core.hooksPath=${join(this.slot.folder, 'no-hooks')}`].flatMap((one) => ['-c', one]);
    return (await git(top, [...settings, ...args], { env, input })).replace(/\n$/, '');
  }
}

/** What the user's working tree holds and no commit does, from its top: ignored files, and those of submodules. */
export async function othersIn({ top }: Repository): Promise<string[]> {
  const [ignored, index] = await Promise.all([git(top, IGNORED), git(top, ['ls-files', '--stage', '-z'])]);
  return [...pathsIn(ignored), ...submodulesAmong(fieldsOf(index))];
}

const CHECK_IGNORE = ['check-ignore', '-z', '--stdin'];
const IGNORED = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];

const pathsIn = (listed: string): string[] => fieldsOf(listed).map((path) => path.replace(/\/$/, ''));
const pathIn = (row: string): string => row.slice(row.indexOf('\t') + 1);
const submodulesAmong = (index: string[]): string[] => index.filter((row) => row.startsWith(SUBMODULE)).map(pathIn);
