import { isDeepStrictEqual } from 'node:util';
import { invalid, isSurfaceError, SurfaceError } from '../../base/errors';
import { redactDeep } from '../../base/redact';
import { plural } from '../../base/text';
import { loadPipeline } from '../../pipeline/catalog';
import { resolveInputs } from '../../pipeline/inputs';
import { maySweep, type Pipeline } from '../../pipeline/pipeline';
import type { RunSpec } from '../record/events';
import type { RunState } from '../record/state';
import { projectCheck, withRights } from './spec';

/** The run's job with its pipeline as the file now has it. */
export function reloadSpec({ job, workspace, steps, runId }: RunState, given: Record<string, string> = {}): RunSpec {
  if (!job.path) {
    const [input] = Object.keys(job.inputs);
    throw new SurfaceError('validation_error', `Run ${runId} has no pipeline file to read again.`, {
      hint: input ? `Resume it with a new value for its input "${input}".` : 'Resume it as it is, or start a new run.',
    });
  }
  const pipeline = withRights(loadPipeline(workspace, job.path).pipeline, job.rights);
  for (const { step, done, status } of steps.values()) {
    if (step.addedBy !== undefined || done === 0 || status === 'done') continue;
    const next = pipeline.steps.find(({ id }) => id === step.id);
    if (next && maySweep(next)) continue;
    const message = `Step "${step.id}" has finished ${plural(done, 'unit')}, and the pipeline no longer has ${next ? 'its forEach' : 'it'}.`;
    throw invalid(message, 'Put it back, or start a new run.');
  }
  const kept = Object.entries(job.inputs).filter(
    // An input that was left at its default follows the new default.
    ([name, value]) => name in pipeline.inputs && value !== job.pipeline.inputs[name]?.default,
  );
  const inputs = resolveInputs(pipeline, { ...Object.fromEntries(kept), ...given });
  return { ...job, pipeline, inputs, check: projectCheck(pipeline, job.check, workspace) };
}

/** What a plain resume should say of the pipeline's file. */
export function noticeOfEdits({ job, workspace }: RunState): string | undefined {
  if (!job.path) return undefined;
  try {
    if (isSame(withRights(loadPipeline(workspace, job.path).pipeline, job.rights), job.pipeline)) return undefined;
  } catch (error) {
    if (!isSurfaceError(error)) throw error;
    if (error.code === 'not_found') return undefined;
  }
  return `The pipeline's file has changed since this run read it, and the run keeps the old steps. Resume with --reload to take the new ones.`;
}

/** Work that is done is not judged again. */
export function noticesOfNewChecks({ steps }: RunState, next: RunSpec): string[] {
  return next.pipeline.steps.flatMap(({ id, check }) => {
    const { step, done = 0 } = steps.get(id) ?? {};
    if (done === 0 || isDeepStrictEqual(redactDeep(check), step?.check)) return [];
    return `Step "${id}" has a new check. The ${plural(done, 'unit')} already done passed the old one, and ${done === 1 ? 'is' : 'are'} not checked again.`;
  });
}

/** As the journal would hold them. */
export function isSame<T extends Pipeline | RunSpec>(a: T, b: T): boolean {
  const [first, second] = [a, b].map((one): unknown => JSON.parse(JSON.stringify(redactDeep(one))));
  return isDeepStrictEqual(first, second);
}
