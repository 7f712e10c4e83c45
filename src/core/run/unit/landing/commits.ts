import { toErrorEnvelope } from '../../../base/errors';
import { Interrupted } from '../../../base/failure';
import { listed } from '../../../base/text';
import { asSurfaceError } from '../../../base/unexpected';
import { gitSaid } from '../../../workspace/checkout/branch/repository';
import { fieldsOf, GitFailed } from '../../../workspace/checkout/git';
import { labelOf, type RunError, type UnitId, type UnitOutcome } from '../../record/events';
import type { RunLog } from '../../record/log';
import type { StepState } from '../../record/state';
import type { OpenBranch } from '../../request/open-branch';
import { squashMessage } from './commit-message';

/** What a unit's commit adds to its outcome. */
export type Committed = Pick<UnitOutcome, 'commit' | 'branch' | 'size'>;

/**
 * A run's commits to its branch. A unit's commit is written, then journalled with the unit's end, and only then put on
 * the branch. So whenever the process dies, no unit is both on the branch and still to be done.
 */
export class Commits {
  /** Where the branch stands, if it exists. */
  published?: string;
  private wanted: string;
  private writing: Promise<unknown> = Promise.resolve();
  protected moving: Promise<void> = Promise.resolve();
  private problem?: RunError;
  private readonly written = new Map<string, Committed>();

  constructor(
    protected readonly branch: OpenBranch,
    protected readonly log: RunLog,
  ) {
    ({ published: this.published, tip: this.wanted } = branch);
  }

  async start(): Promise<void> {
    for (const notice of this.branch.notices) this.log.notice(notice);
    this.publish({ commit: this.wanted });
    await this.moving;
  }

  /** Called before a step's units start. */
  prepare?(step: StepState): Promise<void>;

  /** Call it while no other unit can change these paths. If git refuses, the run ends. */
  async write(id: UnitId, root: string, paths: string[], message: string): Promise<void> {
    if (paths.length === 0) return;
    const commit = this.writing.then(async () => {
      this.log.signal.throwIfAborted();
      this.written.set(labelOf(id), await this.commit(id, root, paths, message).catch(this.refused));
    });
    this.writing = commit.catch(() => {});
    await commit;
  }

  /** The unit's commit, once. */
  take(id: UnitId): Committed | undefined {
    const commit = this.written.get(labelOf(id));
    this.written.delete(labelOf(id));
    return commit;
  }

  /** Moves the branch to a commit that has been journalled, or to a later one. */
  publish({ commit }: Committed): void {
    if (!commit) return;
    this.wanted = commit;
    this.moving = this.moving.then(() => this.move(this.wanted));
  }

  /** Gives the reason, if the branch lacks some of the work. A branch that came to nothing goes, and frees its name. */
  async close(isWorthKeeping: boolean): Promise<RunError | undefined> {
    await this.moving;
    const { base, existed, squashes } = this.log.state.job.branch ?? {};
    if (!isWorthKeeping && !existed && this.published === base) await this.move(undefined);
    if (squashes && base) await this.squash(base).catch((error: unknown) => this.fail(error));
    await this.remarkOnNewFiles();
    await this.branch.tree.close();
    return this.problem;
  }

  /** The first of these paths that no commit can hold, and why. */
  refusalOf(_id: UnitId, paths: string[]): string | undefined {
    const path = paths.find((some) => this.branch.tree.submoduleOf(some));
    return (
      path &&
      `${path} is in the submodule ${this.branch.tree.submoduleOf(path)}, so no commit of this branch can hold it.`
    );
  }

  protected async commit(_id: UnitId, _root: string, paths: string[], message: string): Promise<Committed> {
    return { commit: await this.branch.tree.commit(paths, message) };
  }

  /** Gives whether it moved. If not, the run ends. */
  protected moveRef(name: string, from: string | undefined, to: string | undefined): Promise<boolean> {
    return this.branch.tree.repository.move(name, from, to).then(
      () => true,
      (error: unknown) => this.fail(error),
    );
  }

  /** A commit of someone else's is never rewritten. */
  private async squash(base: string): Promise<void> {
    const { repository } = this.branch.tree;
    const { published, log } = this;
    if (!published || this.problem || log.state.commits.length < 2) return;
    const own = new Set(log.state.commits);
    const history = (await repository.run(['rev-list', published, `^${base}`])).split('\n');
    if (!history.every((commit) => own.has(commit)))
      return log.notice('The branch was not squashed, because it has commits that this run did not make.');
    const commit = await repository.commit(`${published}^{tree}`, [base], squashMessage(log.state));
    log.emit({ type: 'squashed', commit });
    await this.move(commit);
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
    if (await this.moveRef(this.branch.name, this.published, to)) this.published = to;
  }

  private fail(error: unknown): false {
    this.problem = toErrorEnvelope(asSurfaceError(error)).error;
    this.log.abort(error);
    return false;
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
