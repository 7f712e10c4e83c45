import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { type ErrorCode, SurfaceError } from '../../../base/errors';
import { listed, oneLine } from '../../../base/text';
import { namesIn } from '../../files/names';
import { askGit, commitOf, git, GitFailed, type GitOptions, isAncestor } from '../git';
import { withFolders } from '../snapshot';

const COMMIT_HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'];

/** The user's repository, through git's plumbing: objects and refs, and never their files, index or `HEAD`. */
export class Repository {
  private constructor(
    /** The top of the working tree. */
    readonly top: string,
    readonly gitFolder: string,
    private readonly signs: boolean,
  ) {}

  static async around(workspace: string): Promise<Repository> {
    const asked = ['rev-parse', '--show-toplevel', '--absolute-git-dir'];
    const answer = await git(workspace, asked).catch((error: unknown) => {
      throw error instanceof GitFailed && error.isMissing
        ? refusal('dependency_missing', 'A branch needs git, which was not found.', 'Install git.')
        : refusal('not_found', `A branch needs a git repository. ${gitSaid(error)}`, 'Run it inside one.');
    });
    const [top = '', gitFolder = ''] = answer.split('\n');
    const signs = await git(workspace, ['config', '--type=bool', '--default=false', 'commit.gpgSign']);
    return new Repository(realpathSync.native(top), gitFolder, signs.trim() === 'true');
  }

  async run(args: string[], options?: GitOptions): Promise<string> {
    return (await git(this.top, args, options)).replace(/\n$/, '');
  }

  /** Nothing if `name` leads to no commit. */
  commitOf(name: string): Promise<string | undefined> {
    return commitOf(this.top, name);
  }

  tipOf(branch: string): Promise<string | undefined> {
    return this.commitOf(`refs/heads/${branch}`);
  }

  isAncestor(older: string, newer: string): Promise<boolean> {
    return isAncestor(this.top, older, newer);
  }

  /** Throws unless a branch of this name can be made, and commits can be written and signed. */
  async assertCanStart(branch: string): Promise<void> {
    const checked = await askGit(this.top, ['check-ref-format', '--branch', branch]);
    if (checked !== branch) {
      throw refusal('validation_error', `"${oneLine(branch)}" is not a name that git allows.`, 'Try darn/migration.');
    }
    await this.assertFree([branch], 'Give another name, or resume the run that made it.');
    await this.commit(await this.run(['mktree']), [], 'A trial of identity and signing');
  }

  /** Throws if a branch has one of these names, or stands where one needs a folder, or the reverse. */
  async assertFree(branches: string[], hint: string): Promise<void> {
    const names = (await this.run(['for-each-ref', '--format=%(refname:strip=2)', 'refs/heads'])).split('\n');
    const wanted = new Set(branches);
    const needed = withFolders(branches);
    const taken = names.filter(
      (name) => needed.has(name) || [...withFolders([name])].some((above) => wanted.has(above)),
    );
    const what = taken.length > 1 ? `branches ${listed(taken)} exist` : `branch ${taken[0]} exists`;
    if (taken.length > 0) throw refusal('output_exists', `The ${what} already.`, hint);
  }

  /** Writes a commit that no ref holds yet. No hook runs. */
  async commit(tree: string, parents: string[], message: string): Promise<string> {
    const args = ['commit-tree', ...(this.signs ? ['-S'] : []), ...parents.flatMap((one) => ['-p', one]), tree];
    return this.run(args, { input: message }).catch((error: unknown) => {
      const hint = 'Check user.name, user.email and signing in your git configuration.';
      throw refusal('dependency_missing', `Git could not commit. ${gitSaid(error)}`, hint);
    });
  }

  /** Makes, moves or deletes a branch, if it is still at `from` and nobody has it checked out. */
  async move(branch: string, from: string | undefined, to: string | undefined): Promise<void> {
    await this.assertNotCheckedOut(branch);
    const ref = `refs/heads/${branch}`;
    await this.run(['update-ref', '-m', 'darn', ...(to ? [ref, to] : ['-d', ref]), from ?? '']).catch((error) => {
      const message = `The branch ${branch} could not be moved. ${gitSaid(error)}`;
      throw refusal('session_unavailable', message, 'Resuming goes on from where the branch now stands.');
    });
  }

  /** Moving a branch under a working tree would show there as changes that the user never made. */
  async assertNotCheckedOut(branch: string): Promise<void> {
    if ((await this.run(['worktree', 'list', '--porcelain'])).split('\n').includes(`branch refs/heads/${branch}`)) {
      const hint = 'Switch to another branch, then try again.';
      throw refusal('session_unavailable', `The branch ${branch} is checked out, so Darn leaves it alone.`, hint);
    }
  }

  /** The hooks that `git commit` would run. */
  async commitHooks(): Promise<string[]> {
    const names = namesIn(resolve(this.top, await this.run(['rev-parse', '--git-path', 'hooks'])));
    return COMMIT_HOOKS.filter((hook) => names.includes(hook));
  }
}

export function gitSaid(error: unknown): string {
  if (!(error instanceof GitFailed)) throw error;
  const lines = error.message.split('\n');
  return `Git said: ${oneLine(lines.find((line) => /^(?:fatal|error): /.test(line)) ?? error.message, 200)}`;
}

function refusal(code: ErrorCode, message: string, hint: string): SurfaceError {
  return new SurfaceError(code, message, { hint });
}
