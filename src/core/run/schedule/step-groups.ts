// How steps stand to each other. The steps that a planner or a reviewer adds are a group, named after it.
import { ancestorsOf } from '../../pipeline/graph';
import type { RunStep } from '../record/events';
import type { RunState, StepState } from '../record/state';

/** The id of the pipeline's own step that this one is, or comes from. */
export function rootOf({ id }: RunStep): string {
  return id.split('/')[0] ?? id;
}

export function groupOf(step: RunStep): string | undefined {
  return step.addedBy === undefined ? undefined : rootOf(step);
}

/** The steps of this one's group, in order. None if it has no group. */
export function membersOf({ steps }: RunState, step: RunStep): StepState[] {
  const group = groupOf(step);
  return group === undefined ? [] : [...steps.values()].filter((other) => groupOf(other.step) === group);
}

/** Whether the work is whole once this step is done. */
export function completesGroup(state: RunState, step: RunStep): boolean {
  return membersOf(state, step).every((other) => other.step.id === step.id || other.status === 'done');
}

export function isRevision({ steps }: RunState, step: RunStep): boolean {
  const root = steps.get(groupOf(step) ?? '')?.step;
  return root?.agent === 'reviewer';
}

export function isWriter(step: RunStep): boolean {
  return step.agent === 'writer';
}

/** Whether a reviewer will see this step's work before the run can succeed. */
export function isReviewed({ job: { pipeline } }: RunState, step: RunStep): boolean {
  const root = rootOf(step);
  return pipeline.steps.some((other) => {
    const isReviewer = other.agent === 'reviewer' && !other.optional && !other.forEach;
    return isReviewer && (other.id === root || ancestorsOf(other, pipeline.steps).has(root));
  });
}

const peers = new WeakMap<RunStep, Set<string>>();

/** The steps that neither wait for this one nor are waited for by it, and so may run at the same time. */
export function peersOf({ job, steps }: RunState, step: RunStep): StepState[] {
  let roots = peers.get(step);
  if (!roots) {
    const all = job.pipeline.steps;
    const root = rootOf(step);
    const followers = all.map(({ id }) => ({
      id,
      needs: all.filter(({ needs }) => needs.includes(id)).map((one) => one.id),
    }));
    const related = [all, followers].flatMap((graph) => [
      ...ancestorsOf(graph.find(({ id }) => id === root) ?? step, graph),
    ]);
    roots = new Set(all.map(({ id }) => id).filter((id) => id !== root && !related.includes(id)));
    peers.set(step, roots);
  }
  return roots.size === 0 ? [] : [...steps.values()].filter((other) => roots.has(rootOf(other.step)));
}
