// The job of a run that is resumed: as it was, with its secrets given again, or as its file now has it.
import { isDeepStrictEqual } from 'node:util';
import { isSurfaceError } from '../../base/errors';
import { invalid } from '../../base/invalid';
import { hasRedaction, redactDeep } from '../../base/redact';
import { plural } from '../../base/text';
import { loadPipeline } from '../../pipeline/catalog';
import { resolveInputs } from '../../pipeline/inputs';
import { parsePipelineValue } from '../../pipeline/parse';
import { listSourceOf, maySweep, type Pipeline } from '../../pipeline/pipeline';
import type { RunSpec } from '../record/events';
import type { RunState } from '../record/state';
import { withRights } from './rights';
import { assertUses, checkedMode, projectCheck, type RunRequest } from './spec';

/** The run's job with its pipeline as the file now has it. */
export function reloadSpec({ job, workspace, steps, runId }: RunState, given: Record<string, string> = {}): RunSpec {
  if (!job.path) {
    const [input] = Object.keys(job.inputs);
    throw invalid(
      `Run ${runId} has no pipeline file to read again.`,
      input ? `Resume it with a new value for its input "${input}".` : 'Resume it as it is, or start a new run.',
    );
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

/** The journal holds no secret, so a job that had one in a command or an input needs it supplied again. */
export function recoverSpec(
  job: RunSpec,
  given: Pick<RunRequest, 'inputs' | 'check' | 'mode'>,
  workspace: string,
): RunSpec {
  const commands = (pipeline: Pipeline): string =>
    pipeline.steps
      .map((step) => [step.check, step.setup, step.format, step.run, Object.values(listSourceOf(step) ?? {})])
      .join();
  const pipeline =
    job.path && hasRedaction(commands(job.pipeline))
      ? withRights(loadPipeline(workspace, job.path).pipeline, job.rights)
      : withCheck(job, given.check);
  const inputs = resolveInputs(pipeline, { ...job.inputs, ...given.inputs });
  const check = given.check ?? job.check;
  const lost = Object.keys(inputs).filter(
    (name) => hasRedaction(inputs[name] ?? '') && commands(pipeline).includes(`inputs.${name}`),
  );
  if (lost.length > 0) {
    throw invalid(
      `The input "${lost[0]}" held a secret, which the journal does not keep.`,
      `Give it again: --input ${lost[0]}=…`,
    );
  }
  const ownChecks = job.path ? [] : pipeline.steps.map((step) => step.forEach && step.check);
  if (hasRedaction([check, ownChecks].join()))
    throw invalid('The check of this run held a secret, which the journal does not keep.', 'Give it again: --check …');
  if (hasRedaction([commands(pipeline), job.setup].join())) {
    throw invalid(
      'A command of this run held a secret, which the journal does not keep.',
      'Start a new run, with the secret in an environment variable.',
    );
  }
  return { ...job, pipeline, inputs, check, mode: checkedMode(given.mode ?? job.mode) };
}

/** A job such as `each` has no file in which to change the check of its units. */
function withCheck({ pipeline, path }: RunSpec, check: RunRequest['check']): Pipeline {
  if (!check) return pipeline;
  if (path || !pipeline.steps.some((step) => step.forEach)) return assertUses(pipeline, check);
  const steps = pipeline.steps.map((step) => (step.forEach ? { ...step, check, expect: undefined } : step));
  return parsePipelineValue({ ...pipeline, steps });
}
