import { pick } from '../../base/pick';
import type { PlannedStep } from '../../workers/plan';
import type { AgentStep } from '../../pipeline/pipeline';
import { renderText } from '../../pipeline/template';
import { literalGlob } from '../../workspace/search/globs';
import type { RunStep } from '../record/events';
import type { RunState } from '../record/state';
import { rootOf } from './step-groups';
import { namesUnit } from './values';

const MAX_ROUNDS = 2;
/** What an added writer takes from the step that it works for. */
const INHERITED = [
  'models',
  'allow',
  'protect',
  'only',
  'testEdits',
  'format',
  'isolation',
  'timeoutMs',
  'maxRepairs',
  'optional',
] as const;
/** How a step's check is read. */
const TERMS = ['expect', 'recheck', 'report'] as const;

/**
 * A plan as writer steps, with the planner's rights and no more. The check judges the last of them, which waits for
 * all the others, since work that is half done may rightly fail it.
 */
export function plannedSteps(planner: AgentStep, goal: string, plan: PlannedStep[]): RunStep[] {
  const idOf = (id: string): string => `${planner.id}/${id}`;
  const share = plan.length > 1 ? 'Other writers do the rest. Your part' : 'The plan';
  return plan.map(({ id, task, needs }, index) => {
    const isLast = index === plan.length - 1;
    const earlier = isLast ? plan.slice(0, -1).map((step) => step.id) : needs;
    return {
      ...pick(planner, [...INHERITED, ...TERMS, 'prove']),
      ...(isLast ? { check: planner.check } : { judgedBy: planner.check }),
      id: idOf(id),
      agent: 'writer',
      addedBy: planner.id,
      needs: [planner.id, ...earlier.map(idOf)],
      prompt: task === goal ? goal : `The goal: ${goal}\n\n${share}: ${task}`,
    };
  });
}

/** A writer to meet a reviewer's comments, and a second look. Nothing if there is no work, or no round, to send back. */
export function revisionSteps(
  { steps, job }: RunState,
  reviewer: AgentStep & RunStep,
  brief: string,
  comments: string,
): RunStep[] | undefined {
  const round = (reviewer.round ?? 0) + 1;
  const writer = [...steps.values()]
    .flatMap(({ step, status }) => (status === 'done' && step.agent === 'writer' ? [step] : []))
    .at(-1);
  if (!writer || round > MAX_ROUNDS || job.mode === 'off') return undefined;
  const root = rootOf(reviewer);
  const shared = { addedBy: reviewer.id, check: reviewer.check, ...pick(reviewer, TERMS) };
  const revise: RunStep = {
    ...pick(writer, INHERITED),
    ...shared,
    // Values in the scope of a forEach step mean each of its files.
    only: writer.forEach && writer.only?.some(namesUnit) ? scopeOf(writer, steps) : writer.only,
    judgedBy: writer.forEach ? undefined : writer.check,
    id: `${root}/revise-${round}`,
    agent: 'writer',
    needs: [reviewer.id],
    prompt: `A reviewer was asked: ${brief}\n\nThe reviewer sent the work back. Meet these comments:\n${comments}`,
  };
  return [revise, { ...reviewer, ...shared, id: `${root}/again-${round}`, needs: [revise.id], prompt: brief, round }];
}

function scopeOf({ id, only = [] }: AgentStep, steps: RunState['steps']): string[] {
  const files = [...(steps.get(id)?.units.keys() ?? [])];
  const forFile = (glob: string, file: string): string =>
    renderText(glob, (name) => (name === 'file.path' || name === 'item' ? literalGlob(file) : `{{${name}}}`));
  return [...new Set(only.flatMap((glob) => files.map((file) => forFile(glob, file))))];
}
