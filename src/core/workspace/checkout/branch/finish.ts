// What a user may ask to have done with a finished branch.
import { SurfaceError } from '../../../base/errors';
import { listed } from '../../../base/text';
import { fieldsOf } from '../git';
import { gitSaid, Repository } from './repository';

/** Merges it into the current branch, as `git merge` does. A conflict is left open for the user. */
export async function mergeBranch(workspace: string, name: string): Promise<void> {
  const repository = await Repository.around(workspace);
  const tip = await tipOf(repository, name);
  await repository
    .run(['merge', '--no-edit', '--no-overwrite-ignore', '-m', `Merge branch '${name}'`, tip])
    .catch(async (error: unknown) => {
      const conflicts = fieldsOf(await repository.run(['diff', '--name-only', '--diff-filter=U', '-z']));
      throw conflicts.length > 0
        ? new SurfaceError('run_failed', `The merge has conflicts in ${listed(conflicts)}.`, {
            hint: 'Resolve them and commit, or abort the merge.',
          })
        : new SurfaceError('run_failed', `${name} was not merged. ${gitSaid(error)}`, {
            hint: 'Commit or stash your own changes, then merge again.',
          });
    });
}

/** Deletes it, and gives the commit that it was at. */
export async function discardBranch(workspace: string, name: string): Promise<string> {
  const repository = await Repository.around(workspace);
  const tip = await tipOf(repository, name);
  await repository.move(name, tip, undefined);
  return tip;
}

async function tipOf(repository: Repository, name: string): Promise<string> {
  const tip = await repository.tipOf(name);
  if (tip) return tip;
  throw new SurfaceError('not_found', `The branch ${name} no longer exists.`, { hint: 'It was deleted or renamed.' });
}
