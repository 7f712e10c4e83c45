import { SurfaceError } from '../../../base/errors';
import { listed } from '../../../base/text';
import { fieldsOf, GitFailed } from '../git';
import { gitSaid, type Repository } from './repository';

export interface Tip {
  branch: string;
  commit: string;
}

/** One commit that holds the work of all these. No file and no ref changes. Throws if two of them clash. */
export async function joinTips(repository: Repository, tips: Tip[]): Promise<string> {
  const needed = (await repository.run(['merge-base', '--independent', ...tips.map(({ commit }) => commit)])).split(
    '\n',
  );
  const [first, ...others] = needed.flatMap((commit) => tips.find((tip) => tip.commit === commit) ?? []);
  const joined = first ? [first] : [];
  let commit = first?.commit ?? '';
  for (const tip of others) {
    const tree = await mergedTree(repository, commit, tip);
    joined.push(tip);
    const message = `Join ${joined.length} branches\n\n${joined.map(({ branch }) => `    ${branch}\n`).join('')}`;
    commit = await repository.commit(
      tree,
      joined.map((one) => one.commit),
      message,
    );
  }
  return commit;
}

async function mergedTree(repository: Repository, sofar: string, { branch, commit }: Tip): Promise<string> {
  try {
    const args = ['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', sofar, commit];
    return fieldsOf(await repository.run(args))[0] ?? '';
  } catch (error) {
    const paths = error instanceof GitFailed ? fieldsOf(error.stdout).slice(1) : [];
    if (paths.length === 0) {
      throw new SurfaceError('dependency_missing', `The branch ${branch} could not be merged. ${gitSaid(error)}`, {
        hint: 'Merging needs git 2.38 or later, and the history that the branches share.',
      });
    }

    throw new SurfaceError('run_failed', `The branch ${branch} clashes with another in ${listed(paths)}.`, {
      hint: 'Merge those two with git, or keep each unit to its own file with `only`.',
    });
  }
}
