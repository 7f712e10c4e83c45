import { oneLine } from '../../base/text';
import type { Level } from '../../base/verdict';
import type { Usage } from '../../providers/ledger';
import type { UnitOutcome } from './events';
import { leadOf } from './lead';
import type { RunState, UnitState, WorkStatus } from './state';

/** What came of one unit, in a run that gives each a branch of its own. */
export interface BranchResult {
  step: string;
  unit: string;
  status: WorkStatus;
  /** These three are present if it has a branch. */
  branch?: string;
  level?: Level;
  size?: UnitOutcome['size'];
  /** What to look at on its branch, or why it has none. */
  remark?: string;
  usage: Usage;
}

/** The units that are each to get a branch. None in any other run. */
export function unitsWithBranches({ job, steps }: RunState): { step: string; unit: UnitState }[] {
  const sweeps = job.branch?.isPerUnit ? [...steps.values()].filter(({ step }) => step.forEach) : [];
  return sweeps.flatMap(({ step, units }) => [...units.values()].map((unit) => ({ step: step.id, unit })));
}

export function branchResults(run: RunState): BranchResult[] {
  return unitsWithBranches(run).map(({ step, unit }) => {
    const { name, status, branch, size, usage, verdict } = unit;
    const level = branch === undefined ? undefined : verdict?.level;
    return { step, unit: name, status, branch, level, size, remark: oneLine(remarkOn(unit), 200) || undefined, usage };
  });
}

function remarkOn({ status, failure, reason = '', branch, output = '', verdict, testEdits = [] }: UnitState): string {
  if (failure) return failure.source === 'gave-up' ? `gave up: ${output || failure.message}` : leadOf(failure);
  if (status !== 'done') return reason;
  if (!branch) return `no change: ${output}`;
  return [verdict?.doubts.length && 'raises a doubt', testEdits.length && 'changes existing tests']
    .filter(Boolean)
    .join(', ');
}
