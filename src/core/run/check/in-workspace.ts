import type { Failure } from '../../base/failure';
import type { Named } from '../../base/verdict';
import type { UnitId } from '../record/events';
import type { Check } from './check';
import { baseFailing, judgeWork } from './judge-work';
import type { Checker } from './stage';

/** Work that is only `checked` in a copy may never have been loaded. Gives the first check that fails on it in the workspace. */
export async function failingInWorkspace(
  checker: Checker,
  checks: Check[],
  id: UnitId,
  known: Named[],
): Promise<{ check: Check; failure: Failure } | undefined> {
  const { runner, comparison } = checker;
  if (runner.log.state.job.branch) return undefined;
  const tree = await comparison.treeNow();
  for (const check of checks.filter((some) => runner.hasPassedOnlyInCopy(some, tree))) {
    const bench = comparison.benchFor(check.step, id);
    const judge = async (): Promise<Failure | undefined> =>
      (await judgeWork(checker, [check], bench, { baseFor: () => baseFailing(check, known) })).failure;
    // One failure may be a flake, and one of files that the user has changed meanwhile says nothing.
    const failure = (await judge()) && (await judge());
    if (failure && (await comparison.treeNow()) === tree) return { check, failure };
  }
  return undefined;
}
