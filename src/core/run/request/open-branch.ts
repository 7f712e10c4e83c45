import { posix } from 'node:path';
import { SurfaceError } from '../../base/errors';
import { invalid } from '../../base/invalid';
import { listSourceOf, maySweep, ticketsPathOf, writesOrPlans } from '../../pipeline/pipeline';
import { inputValues, isUnitValue, renderText, valuesUsed } from '../../pipeline/template';
import { reachOf } from '../../workspace/protect/reach';
import { gitSaid, Repository } from '../../workspace/checkout/branch/repository';
import { BranchTree, othersIn } from '../../workspace/checkout/branch/tree';
import { obstacleToCommands } from '../../workspace/checkout/copy/obstacle';
import { isTooLarge, listForCopy, type Needed, TOO_LARGE } from '../../workspace/checkout/copy/replica';
import { fieldsOf } from '../../workspace/checkout/git';
import { below } from '../../workspace/files/links';
import type { BranchSpec, RunSpec } from '../record/events';
import type { RunState } from '../record/state';
import { readRun } from '../record/history';
import { branchResults } from '../record/unit-branches';
import { branchName } from '../unit/landing/branch-names';
import { checkTemplates } from '../schedule/values';
import type { RunRequest } from './spec';

const TICKET_BRANCH = 'darn/{{item.id}}';

/** A branch that is ready for a run: `tree` holds `tip`, and the ref is at `published`, if it exists yet. */
export interface OpenBranch {
  name: string;
  tree: BranchTree;
  tip: string;
  published?: string;
  /** What the user should know of it. */
  notices: string[];
}

/** Refuses a branch that cannot be made, before anything is spent. */
export async function newBranch(workspace: string, name: string, from = 'HEAD'): Promise<BranchSpec> {
  const repository = await Repository.around(workspace);
  const base = await repository.commitOf(from);
  if (!base) {
    throw new SurfaceError('not_found', 'The repository has no commit for a branch to start from.', {
      hint: 'Commit your files first.',
    });
  }
  await repository.assertCanStart(name);
  return { name, base };
}

/** The branch that a request asks for. A backlog has one for each ticket, and a follow-up may go on with its run's. */
export async function branchFor(workspace: string, job: RunSpec, request: RunRequest): Promise<BranchSpec | undefined> {
  const { after, squash: squashes } = request;
  const earlier = after === undefined ? undefined : readRun(workspace, after);
  const template =
    request.branch ??
    (job.pipeline.steps.some(ticketsPathOf) ? TICKET_BRANCH : earlier && (await branchToFollow(workspace, earlier)));
  if (template === undefined && squashes) throw invalid('Only a branch can be squashed.', 'Name one with --branch.');
  if (template === undefined) return undefined;
  const used = valuesUsed(template);
  const unknown = used.find(
    (value) =>
      !/^(?:item(?:\..+)?|file\.path)$/.test(value) && !Object.hasOwn(job.inputs, value.replace(/^inputs\./, '')),
  );
  if (unknown)
    throw invalid(
      `{{${unknown}}} cannot be used in a branch's name.`,
      'Use item, item.<field>, file.path or inputs.<name>.',
    );
  if (used.some(isUnitValue)) {
    const sweeps = job.pipeline.steps.filter(maySweep);
    const changesMore = job.pipeline.steps.some(
      (step) => step.needs.includes(sweeps[0]?.id ?? '') || (!maySweep(step) && writesOrPlans(step)),
    );
    if (sweeps.length !== 1 || changesMore)
      throw invalid(
        'A branch for each unit needs a pipeline whose last step is its only forEach, and its only writer.',
        'Give a name with no values.',
      );
    const { base } = await newBranch(
      workspace,
      renderText(template, () => 'the-value-of-a-unit'),
    );
    return { name: template, base, isPerUnit: true };
  }
  const name = branchName(template, inputValues(job.inputs));
  const isOwn =
    earlier && (earlier.job.branch?.name === name || branchResults(earlier).some(({ branch }) => branch === name));
  const tip = isOwn && (await (await Repository.around(workspace)).tipOf(name));
  return tip ? { name, base: tip, existed: true, squashes } : { ...(await newBranch(workspace, name)), squashes };
}

/** A follow-up goes on where the work is. Once the user has checked the branch out, that is their own files. */
async function branchToFollow(workspace: string, { job: { branch } }: RunState): Promise<string | undefined> {
  if (!branch) return undefined;
  if (branch.isPerUnit) throw invalid('That run made a branch for each unit.', 'Name the branch to follow up.');
  const current = await (await Repository.around(workspace)).run(['branch', '--show-current']);
  return current === branch.name ? undefined : branch.name;
}

/** Checks out what the run has come to. Nothing for a run that works in the workspace. */
export async function openBranch(state: RunState): Promise<OpenBranch | undefined> {
  const { workspace, job } = state;
  if (!job.branch) return undefined;
  const { name } = job.branch;
  const repository = await Repository.around(workspace);
  await repository.assertNotCheckedOut(name);
  const published = await repository.tipOf(name);
  const tip = job.branch.isPerUnit ? job.branch.base : await tipToWorkFrom(repository, state, job.branch, published);
  const others = await filesForCommands(repository, workspace, job);
  const tree = new BranchTree(repository, workspace, tip);
  try {
    await tree.checkOut(others);
  } catch (error) {
    await tree.close();
    const message = `The branch ${name} could not be checked out. ${gitSaid(error)}`;
    throw new SurfaceError('dependency_missing', message, { hint: 'Check that `git worktree add` works here.' });
  }
  return {
    name,
    tree,
    tip,
    published,
    notices: state.sweeps.length > 0 || job.branch.existed ? [] : await noticesOn(repository),
  };
}

/** A commit is journalled before the branch is moved to it, so after a kill the branch may have to catch up. */
async function tipToWorkFrom(
  repository: Repository,
  { commits, publishedCommit }: RunState,
  { name, base }: BranchSpec,
  published: string | undefined,
): Promise<string> {
  const last = commits.at(-1) ?? base;
  const isBehind = commits.length > 0 && last !== publishedCommit;
  if (published) return isBehind && (await repository.isAncestor(published, last)) ? last : published;
  if (!publishedCommit && (await repository.commitOf(last))) return last;
  throw new SurfaceError('not_found', `The branch ${name} of this run has been deleted.`, {
    hint: `Bring it back with \`git branch ${name} ${last.slice(0, 12)}\`, or start a new run.`,
  });
}

/** The ignored files that the run's commands may need. Throws if they might judge the user's code, not the branch's. */
async function filesForCommands(repository: Repository, workspace: string, job: RunSpec): Promise<Needed> {
  const commands = job.pipeline.steps.flatMap((step) => {
    const list = listSourceOf(step);
    const own = [step.run ?? step.allow ?? []].flat();
    return [...own, ...(list && 'run' in list ? [list.run] : []), ...checkTemplates({ job }, step.check)];
  });
  if (commands.length === 0 && !job.pipeline.steps.some((step) => step.agent && step.agent !== 'ask'))
    return listForCopy(repository.top, []);
  const { top } = repository;
  const [roots, tracked] = await Promise.all([othersIn(repository), repository.run(['ls-files', '-z'])]);
  const others = await listForCopy(top, roots);
  const reach = reachOf(workspace, commands.join('\n'));
  const files = new Set([...reach.files].map((path) => posix.join(below(top, workspace) ?? '', path)));
  const why =
    (commands.length > 0 && obstacleToCommands(top, fieldsOf(tracked), { ...reach, files })) ||
    (isTooLarge(others) && TOO_LARGE);
  if (!why) return others;
  throw invalid(
    `The run cannot work on a branch, because ${why}.`,
    'Switch to a new branch yourself, and run it there in place.',
  );
}

async function noticesOn(repository: Repository): Promise<string[]> {
  const status = repository.run(['--no-optional-locks', 'status', '--porcelain', '--untracked-files=no']);
  const [hooks, changes] = await Promise.all([repository.commitHooks(), status]);
  return [
    ...(changes ? ['The branch starts from HEAD, without your uncommitted changes.'] : []),
    ...(hooks.length > 0
      ? [
          `Git's ${hooks.join(' and ')} hook${hooks.length > 1 ? 's do' : ' does'} not run for these commits. Put what must pass in the check.`,
        ]
      : []),
  ];
}
