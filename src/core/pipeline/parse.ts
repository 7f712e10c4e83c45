import { isRecord } from '../base/json';
import { checkShape, invalidValue, type Issue } from '../base/shape';
import { locate, MAX_FILE_BYTES, MAX_NESTING, MAX_PROBLEMS, type Problem } from '../base/user-file';
import { readYaml } from '../base/yaml-source';
import type { Pipeline, Step } from './pipeline';
import { ruleIssues } from './rules';
import { MAX_STEPS, pipelineSchema } from './schema';

const UNNAMED = 'Pipeline';
const MAX_VALUES = 100_000;
const ALWAYS_TEXT: unknown[] = ['name', 'description', 'default', 'id', 'needs'];

/** Reads a pipeline file's text. There is a pipeline only if there are no problems. */
export function parsePipeline(text: string, fallbackName = UNNAMED): { pipeline?: Pipeline; problems: Problem[] } {
  if (Buffer.byteLength(text) > MAX_FILE_BYTES) {
    return { problems: locate('', [{ start: 0, end: 1, message: 'The file is larger than 1 MiB.' }]) };
  }
  const { data, problems } = readYaml(text, { check: (value) => check(value, fallbackName), isText });
  return data ? { pipeline: data, problems } : { problems };
}

/** Checks a `PipelineDefinition` that a program built. Throws a `validation_error` that lists every problem. */
export function parsePipelineValue(value: unknown): Pipeline {
  const { data, issues } = check(value, UNNAMED);
  if (!data) throw invalidValue('The pipeline is not valid', issues);
  return data;
}

function isText(keys: unknown[]): boolean {
  return ALWAYS_TEXT.includes(keys.at(-1)) && !(keys[0] === 'steps' && keys.includes('schema'));
}

function check(value: unknown, fallbackName: string): { data?: Pipeline; issues: Issue[] } {
  const refusal = isRecord(value) ? excess(value) : 'A pipeline needs "steps:", followed by a list of steps.';
  if (refusal) return { issues: [{ path: [], message: refusal }] };
  const { data, issues: shapeIssues } = checkShape(pipelineSchema, value);
  const issues = [...shapeIssues, ...ruleIssues(value)].slice(0, MAX_PROBLEMS);
  if (!data || issues.length > 0) return { issues };
  const { name = fallbackName, description, inputs = {} } = data;
  const steps = data.steps.map(({ check, needs, ...step }) => {
    const findings = !Array.isArray(step.forEach) && step.forEach?.findings;
    // The command that lists the findings is also the first check of each unit.
    const all = findings && !check?.includes(findings) ? [findings, ...(check ?? [])] : check;
    const checks = all && { check: all.length === 1 ? all[0] : all };
    return { ...step, ...checks, needs: [...new Set(needs)] } as Step;
  });
  return { data: { name, ...(description !== undefined && { description }), inputs, steps }, issues };
}

/** Aliases can make a small file stand for a huge or endless value, so the limits hold for the value too. */
function excess(pipeline: Record<string, unknown>): string | undefined {
  if (Array.isArray(pipeline.steps) && pipeline.steps.length > MAX_STEPS)
    return `A pipeline has at most ${MAX_STEPS} steps.`;
  const pending: [unknown, number][] = [[pipeline, 0]];
  for (const [value, depth] of pending) {
    if (depth > MAX_NESTING) return `Values are nested more than ${MAX_NESTING} deep.`;
    if (typeof value === 'object' && value) Object.values(value).forEach((item) => pending.push([item, depth + 1]));
    if (pending.length > MAX_VALUES) return 'A pipeline holds at most 100,000 values.';
  }
  return undefined;
}
