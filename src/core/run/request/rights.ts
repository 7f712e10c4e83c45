import type { Pipeline } from '../../pipeline/pipeline';
import { type AgentStep, maySweep, writesOrPlans } from '../../pipeline/pipeline';

import { parsePipelineValue } from '../../pipeline/parse';

import { pick } from '../../base/pick';

const RIGHTS = ['testEdits', 'only', 'protect', 'allow', 'prove', 'format', 'expect', 'concurrency'] as const;

/**
 * What a request gives over a pipeline's own keys. `expect` is for each step with a check, `concurrency` for each that
 * may have a `forEach`, and the rest for writers and planners.
 */
export type Rights = Pick<AgentStep, (typeof RIGHTS)[number]>;

/** A follow-up keeps the rights of the `earlier` run. */
export function rightsIn(request: Rights, earlier: Rights = {}): Rights | undefined {
  const rights = { ...earlier, ...pick(request, RIGHTS) };
  return Object.keys(rights).length > 0 ? rights : undefined;
}

/** The result is checked as a whole, so a flag's value meets the same rules as a pipeline's. */
export function withRights(pipeline: Pipeline, rights: Rights | undefined): Pipeline {
  const { expect, concurrency, ...ofWriters } = rights ?? {};
  const steps = pipeline.steps.map((step) => ({
    ...step,
    ...(writesOrPlans(step) && ofWriters),
    ...(step.check && expect && { expect }),
    ...(maySweep(step) && concurrency && { concurrency }),
  }));
  return rights ? parsePipelineValue({ ...pipeline, steps }) : pipeline;
}
