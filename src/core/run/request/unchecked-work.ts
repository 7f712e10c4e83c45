import { ancestorsOf } from '../../pipeline/graph';
import type { RunStep } from '../record/events';
import type { RunState } from '../record/state';
import { isWriter } from '../unit/step-groups';
import { checkTemplates } from '../unit/values';

/**
 * A warning for each writer that changed files after the last check, which therefore says nothing of them. That check is
 * not run again, since a later step may rightly undo what it asked for.
 */
export function warningsOfUncheckedWork(state: RunState): string[] {
  const all = state.job.pipeline.steps;
  const isChecked = (step: RunStep): boolean => checkTemplates(state, step.check).length > 0;
  const judges = all.filter((step) => isChecked(step) || 'run' in step);
  const judged = new Set(judges.flatMap((step) => [step.id, ...ancestorsOf(step, all)]));
  return all.flatMap((step) => {
    const { done = 0, unchanged = 0 } = state.steps.get(step.id) ?? {};
    if (!isWriter(step) || judged.has(step.id) || done === unchanged) return [];
    const before = ancestorsOf(step, all);
    const earlier = all.findLast((other) => before.has(other.id) && isChecked(other));
    if (!earlier) return [];
    return `Step "${step.id}" changed files after the check of "${earlier.id}", and nothing has checked them. Give it a check, or end with a run step.`;
  });
}
