import { quote } from '../base/shape';
import { didYouMean } from '../base/text';
import { MAX_PROBLEMS } from '../base/user-file';

interface GraphStep {
  id: string;
  needs: readonly string[];
}

export interface GraphProblem {
  /** The step at fault. */
  index: number;
  /** The place in its `needs`; absent when its id is at fault. */
  need?: number;
  message: string;
}

/** Repeated ids, needs that name no step, and cycles. */
export function graphProblems(steps: readonly GraphStep[]): GraphProblem[] {
  const ids = steps.map(({ id }) => id);
  const known = new Set(ids);
  const seen = new Set<string>();
  const problems: GraphProblem[] = [];
  steps.forEach(({ id, needs }, index) => {
    if (seen.has(id)) problems.push({ index, message: `Two steps have the id ${quote(id)}. Rename one.` });
    seen.add(id);
    needs.forEach((name, need) => {
      if (known.has(name) || problems.length >= MAX_PROBLEMS) return;
      const others = ids.filter((other) => other !== id);
      const help = name.includes(',') ? ' Write several as a list: [a, b].' : didYouMean(name.slice(0, 100), others);
      problems.push({ index, need, message: `Step ${quote(id)} needs ${quote(name)}, which is not a step.${help}` });
    });
  });
  return [...problems, ...walk(steps).cycles];
}

/** The steps, each after those that it needs and otherwise as given. */
export function inDependencyOrder<Step extends GraphStep>(steps: readonly Step[]): Step[] {
  return walk(steps).order;
}

/** The ids that a step needs, directly or through other steps. */
export function ancestorsOf({ needs }: GraphStep, steps: readonly GraphStep[]): Set<string> {
  const needsOf = new Map(steps.map((step) => [step.id, step.needs]));
  const found = new Set(needs);
  for (const id of found) needsOf.get(id)?.forEach((name) => found.add(name));
  return found;
}

function walk<Step extends GraphStep>(steps: readonly Step[]): { order: Step[]; cycles: GraphProblem[] } {
  const indexOf = new Map(steps.map(({ id }, index) => [id, index]));
  const order = new Set<Step>();
  const cycles = new Map<number, GraphProblem>();
  const trail = new Set<Step>();
  const visit = (step: Step, index: number): void => {
    if (order.has(step)) return;
    trail.add(step);
    step.needs.forEach((name, need) => {
      const next = indexOf.get(name) ?? -1;
      const needed = steps[next];
      if (needed && !trail.has(needed)) visit(needed, next);
      else if (needed && !cycles.has(index)) {
        const ids = [...trail].map(({ id }) => id);
        const cycle = [step.id, ...ids.slice(ids.indexOf(name))].join(' → ');
        cycles.set(index, {
          index,
          need,
          message: `Steps need each other in a cycle: ${cycle}. Remove one of these needs.`,
        });
      }
    });
    trail.delete(step);
    order.add(step);
  };
  steps.forEach(visit);
  return { order: [...order], cycles: [...cycles.values()] };
}
