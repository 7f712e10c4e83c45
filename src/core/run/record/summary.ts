import { redactDeep } from '../../base/redact';
import { ancestorsOf } from '../../pipeline/graph';
import { type Pipeline, type Step, writesOrPlans } from '../../pipeline/pipeline';
import { checkTemplates } from '../schedule/values';
import { failureGroups } from './causes';
import { runFolder } from './history';
import { itemOf } from './items';
import { blobsIn } from './journal';
import type { RunState } from './state';
import { funnelOf, modelTallies } from './tallies';
import type { RunSummary } from './totals';
import { verdictIn } from './verdicts';

export function summaryOf(state: RunState): RunSummary {
  const { runId, name, status, job, commits, workspace } = state;
  const blobs = blobsIn(runFolder(workspace, runId));
  const steps = [...state.steps.values()].map((one) => {
    const done = [...one.units.values()].filter((unit) => unit.status === 'done');
    const { id, check, recheck, expect, report } = one.step;
    return {
      id,
      check: recheck === false ? [] : checkTemplates(state, check),
      expect: one.findings ? 'no-worse' : expect,
      report,
      closing: closingCommand(job.pipeline, one.step),
      done: done.map((unit) => itemOf(state, blobs, { step: id, unit: unit.name })?.line ?? ''),
      funnel: funnelOf(state, one),
    };
  });
  const branch = job.branch?.isPerUnit
    ? undefined
    : job.branch && { name: job.branch.name, commit: commits.at(-1) ?? job.branch.base };
  const groups = failureGroups(state);
  const models = modelTallies(state);
  return redactDeep({
    darnReport: 1,
    runId,
    name,
    status,
    shard: job.shard,
    branch,
    inputs: job.inputs,
    steps,
    known: verdictIn([...state.steps.values()]).known,
    groups,
    models,
  });
}

/** A command closes a pipeline if it waits for a sweep, and no sweep or writer waits for it. */
function closingCommand({ steps }: Pipeline, step: Step): string | undefined {
  if (step.agent || step.forEach || step.optional) return undefined;
  const before = ancestorsOf(step, steps);
  const changers = steps.filter((other) => other.forEach || writesOrPlans(other));
  const isClosing =
    changers.some(({ id }) => before.has(id)) && !changers.some((other) => ancestorsOf(other, steps).has(step.id));
  return isClosing ? step.run : undefined;
}
