import { git } from '../../workspace/checkout/git';
import type { RunState } from './state';
import { branchResults } from './unit-branches';

/** Which of a backlog's branches are gone, and which the current branch holds. Nothing where git cannot say. */
export async function branchFates(run: RunState): Promise<Map<string, 'merged' | 'deleted'>> {
  const list = async (...filter: string[]): Promise<Set<string>> =>
    new Set(
      (await git(run.workspace, ['for-each-ref', '--format=%(HEAD)%(refname:strip=2)', ...filter, 'refs/heads'])).split(
        '\n',
      ),
    );
  const fates = new Map<string, 'merged' | 'deleted'>();
  const [all, merged] = await Promise.all([list(), list('--merged=HEAD')]).catch(() => []);
  for (const { branch } of branchResults(run)) {
    // A star marks the branch that is checked out, and a space each other.
    if (!branch || !all || all.has(`*${branch}`)) continue;
    if (!all.has(` ${branch}`)) fates.set(branch, 'deleted');
    else if (merged?.has(` ${branch}`)) fates.set(branch, 'merged');
  }
  return fates;
}
