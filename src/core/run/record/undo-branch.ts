import { listed, plural } from '../../base/text';
import { Repository } from '../../workspace/checkout/branch/repository';
import { changedPaths } from '../../workspace/checkout/changes';
import type { BranchSpec, RunError } from './events';
import { type RunState, standing } from './state';
import { unitsWithBranches } from './unit-branches';

export interface BranchUndone {
  name: string;
  /** How many of the run's commits were taken off the branch, and how many are still on it. */
  removed: number;
  left: number;
  /** Nothing else was on it. */
  isDeleted: boolean;
}

interface Undone {
  branch: BranchUndone;
  restored: string[];
  error?: RunError;
}

/** Takes off the branch the commits at its tip that are still the run's own. History under another's commit stays. */
export async function undoBranch(state: RunState, { name, base, isPerUnit, existed }: BranchSpec): Promise<Undone> {
  const repository = await Repository.around(state.workspace);
  if (isPerUnit) return undoUnitBranches(state, repository, name);
  const tip = await repository.tipOf(name);
  const history = tip ? (await repository.run(['rev-list', '--first-parent', tip, `^${base}`])).split('\n') : [];
  const own = new Set(state.commits);
  const foreign = history.filter(Boolean).find((commit) => !own.has(commit));
  const kept = new Set(foreign ? history.slice(history.indexOf(foreign)) : []);
  const removed = history.filter((commit) => own.has(commit) && !kept.has(commit));
  const isDeleted = tip !== undefined && !foreign && !existed && (removed.length > 0 || tip === base);
  if (isDeleted || removed.length > 0) await repository.move(name, tip, foreign ?? (existed ? base : undefined));

  const gone = new Set(removed);
  const units = [...state.steps.values()].flatMap((step) => [...step.units.values()]);
  const changes = foreign ? units.flatMap((unit) => (gone.has(unit.commit ?? '') ? unit.changes : [])) : state.changes;
  const branch = {
    name,
    removed: removed.length,
    left: state.commits.filter((one) => kept.has(one)).length,
    isDeleted,
  };
  const restored = changedPaths(standing(changes));
  if (!foreign || removed.length === own.size) return { branch, restored };
  const message =
    branch.left > 0
      ? `${plural(branch.left, 'commit')} of the run stayed on ${name}, under commit ${foreign.slice(0, 10)}, which is not Darn's.`
      : `The branch ${name} has been rewritten, so its commits are no longer Darn's own.`;
  const error = { code: 'run_failed', message, hint: 'Take the work back with git.', retryable: false } as const;
  return { branch, restored, error };
}

/** Deletes each unit's branch that still holds its commit and no other. */
async function undoUnitBranches(state: RunState, repository: Repository, name: string): Promise<Undone> {
  const restored = new Set<string>();
  const moved: string[] = [];
  let removed = 0;
  for (const { branch, commit, unlanded = [] } of unitsWithBranches(state).map(({ unit }) => unit)) {
    const tip = branch && (await repository.tipOf(branch));
    if (!branch || !tip) continue;
    if (tip !== commit) {
      moved.push(branch);
      continue;
    }
    await repository.move(branch, tip, undefined);
    for (const path of changedPaths(unlanded)) restored.add(path);
    removed++;
  }
  const branch = { name, removed, left: moved.length, isDeleted: removed > 0 && moved.length === 0 };
  const message = `These branches have changed since the run, and stay: ${listed(moved)}.`;
  const error = { code: 'run_failed', message, hint: 'Delete them with git.', retryable: false } as const;
  return { branch, restored: [...restored], ...(moved.length > 0 && { error }) };
}
