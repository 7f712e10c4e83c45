import { unitsWithBranches } from '../record/unit-branches';

import { outputOf, type RunState, standing } from '../record/state';

import { changedPaths } from '../../workspace/checkout/changes';

import { clipMiddle } from '../../base/text';

/** What a run is told of the one that it follows up. */
export function backgroundOf(earlier: RunState, branch: string | undefined): string {
  const own = unitsWithBranches(earlier).find(({ unit }) => branch !== undefined && unit.branch === branch)?.unit;
  if (own)
    return clipMiddle(`This follows up earlier work on this branch, which was for: ${own.name}\n${own.output}`, 3000);
  const asked = earlier.job.inputs.goal ?? earlier.name;
  const files = changedPaths(standing(earlier.changes));
  const reports = [...earlier.steps.values()].map((step) => `- ${step.step.id} (${step.status}): ${outputOf(step)}`);
  const account = `This follows up an earlier run, which was asked: ${asked}\nIt changed: ${files.join(', ') || 'nothing'}`;
  return clipMiddle([earlier.job.background, account, ...reports].filter(Boolean).join('\n'), 3000);
}
