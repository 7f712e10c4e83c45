import { type RunState, standing } from '../run/record/state';
import { unitsWithBranches } from '../run/record/unit-branches';
import type { FileChange } from '../workspace/checkout/changes';

/** The diff of the work that stands. Where each unit has a branch, each one's diff follows its name. */
export async function diffOfWork(run: RunState, diffOf: (changes: FileChange[]) => Promise<string>): Promise<string> {
  let whole = await diffOf(standing(run.changes));
  for (const { unit } of run.undone ? [] : unitsWithBranches(run)) {
    const diff = unit.branch && (await diffOf(unit.unlanded ?? []));
    if (diff) whole += `On the branch ${unit.branch}:\n${diff}`;
  }
  return whole;
}
