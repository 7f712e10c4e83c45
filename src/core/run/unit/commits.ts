import { toErrorEnvelope } from '../../base/errors';
import { Interrupted } from '../../base/failure';
import { listed } from '../../base/text';
import { asSurfaceError } from '../../base/unexpected';
import { gitSaid } from '../../workspace/checkout/branch/repository';
import { fieldsOf, GitFailed } from '../../workspace/checkout/git';
import { labelOf, type RunError, type UnitId } from '../record/events';
import type { RunLog } from '../record/log';
import type { OpenBranch } from '../request/open-branch';

/**
 * A run's commits to its branch. A unit's commit is written, then journalled with the unit's end, and only then put on
 * the branch. So whenever the process dies, no unit is both on the branch and still to be done.
 */
export class Commits {
  /** Where the branch stands, if it exists. */
  published?: string;
  private wanted: string;
  private writing: Promise<unknown> = Promise.resolve();
  private moving: Promise<void> = Promise.resolve();
  private problem?: RunError;
  private readonly written = new Map<string, string | undefined>();

  constructor(
    private readonly branch: OpenBranch,
    private readonly log: RunLog,
  ) {
    ({ published: this.published, tip: this.wanted } = branch);
  }

  async start(): Promise<void> {
    for (const notice of this.branch.notices) this.log.notice(notice);
    this.publish(this.wanted);
    await this.moving;
  }

  /** Call it while no other unit can change these paths. If git refuses, the run ends. */
  async write(id: UnitId, paths: string[], message: string): Promise<void> {
    if (paths.length === 0) return;
    const commit = this.writing.then(async () => {
      this.log.signal.throwIfAborted();
      this.written.set(labelOf(id), await this.branch.tree.commit(paths, message).catch(this.refused));
    });
    this.writing = commit.catch(() => {});
    await commit;
  }

  /** The unit's commit, once. */
  take(id: UnitId): string | undefined {
    const commit = this.written.get(labelOf(id));
    this.written.delete(labelOf(id));
    return commit;
  }

  /** Moves the branch to a commit that has been journalled, or to a later one. */
  publish(commit: string): void {
    this.wanted = commit;
    this.moving = this.moving.then(() => this.move(this.wanted));
  }

  /** Gives the reason, if the branch lacks some of the work. A branch that came to nothing goes, and frees its name. */
  async close(isWorthKeeping: boolean): Promise<RunError | undefined> {
    await this.moving;
    if (!isWorthKeeping && this.published === this.log.state.job.branch?.base) await this.move(undefined);
    await this.remarkOnNewFiles();
    await this.branch.tree.close();
    return this.problem;
  }

  /** The first of these paths that no commit can hold, and why. */
  refusalOf(paths: string[]): string | undefined {
    const path = paths.find((some) => this.branch.tree.submoduleOf(some));
    return (
      path &&
      `${path} is in the submodule ${this.branch.tree.submoduleOf(path)}, so no commit of this branch can hold it.`
    );
  }

  /** A check that passes says nothing against an agent's scratch files. */
  private async remarkOnNewFiles(): Promise<void> {
    const { tree, tip } = this.branch;
    if (!this.published) return;
    const args = ['diff', '--name-only', '--find-renames', '--diff-filter=A', '-z', tip, this.published];
    const added = fieldsOf(await tree.repository.run(args).catch(() => ''));
    if (added.length > 0)
      this.log.notice(`The branch has new files: ${listed(added)}. Remove any that are an agent's scratch.`);
  }

  private async move(to: string | undefined): Promise<void> {
    if (to === this.published || this.problem) return;
    try {
      await this.branch.tree.repository.move(this.branch.name, this.published, to);
      this.published = to;
    } catch (error) {
      this.problem = toErrorEnvelope(asSurfaceError(error)).error;
      this.log.abort(error);
    }
  }

  private readonly refused = (error: unknown): never => {
    const hint = 'Remove the cause, then resume.';
    throw this.log.abort(
      error instanceof GitFailed
        ? new Interrupted('session_unavailable', `Git could not take the changes. ${gitSaid(error)}`, { hint })
        : error,
    );
  };
}
