// What a pipeline's parts must mean together. The rules read the value as written, so that a mistake in its shape
// does not hide the others.
import { isSurfaceError } from '../base/errors';
import { isRecord } from '../base/json';
import { type Issue, quote } from '../base/shape';
import { didYouMean } from '../base/text';
import { MAX_PROBLEMS } from '../base/user-file';
import { schemaIssues } from './answer-schema';
import { ancestorsOf, graphProblems } from './graph';
import { isUnitValue, renderCommand, valuesUsed } from './template';

interface WrittenStep {
  id: string;
  needs: string[];
  keys: Record<string, unknown>;
  /** Its `forEach`, unless that is globs. */
  list?: Record<string, unknown>;
}

export function ruleIssues(pipeline: unknown): Issue[] {
  if (!isRecord(pipeline) || !Array.isArray(pipeline.steps)) return [];
  const inputs = Object.keys(isRecord(pipeline.inputs) ? pipeline.inputs : {});
  const steps = pipeline.steps.map((step: unknown, index): WrittenStep => {
    const keys = isRecord(step) ? step : {};
    const id = typeof keys.id === 'string' ? keys.id : `#${index + 1}`;
    return { id, needs: textsOf(keys.needs), keys, list: isRecord(keys.forEach) ? keys.forEach : undefined };
  });
  const issues: Issue[] = graphProblems(steps).map(({ index, need, message }) => ({
    path: ['steps', index, ...(need === undefined ? ['id'] : ['needs', need])],
    message,
  }));
  for (const [index, step] of steps.entries()) {
    if (issues.length >= MAX_PROBLEMS || !isRecord(pipeline.steps[index])) continue;
    for (const issue of [...optionIssues(step), ...valueIssues(step, steps, inputs)]) {
      issues.push({ ...issue, path: ['steps', index, ...issue.path] });
    }
  }
  return issues;
}

/** The message follows the step's name. */
type Rule = [key: string, isBroken: boolean, message: string];

const LIST_KEYS = ['run', 'step', 'findings', 'tickets'];
const AGENT_KEYS = ['prompt', 'checkFirst', 'models', 'allow', 'protect', 'only', 'testEdits', 'schema', 'prove'];

function optionIssues({ id, keys, list }: WrittenStep): Issue[] {
  const has = (key: string): boolean => (keys[key] ?? null) !== null;
  const isEmpty = (key: string): boolean => Array.isArray(keys[key]) && keys[key].length === 0;
  const onlyReads = keys.agent === 'ask' || keys.agent === 'reviewer';
  const isCommand = has('run') && !has('agent');
  const savesOnce =
    typeof keys.saveAs === 'string' && !valuesUsed(keys.saveAs).some((name) => /^(?:file|item)/i.test(name));
  const listsFindings = list?.findings !== undefined;
  const isChecked = has('check') || listsFindings;
  const rules: Rule[] = [
    ['run', has('run') && has('agent'), 'has both "agent" and "run". Make it two steps.'],
    [
      'id',
      !has('run') && !has('agent'),
      has('prompt')
        ? 'needs an "agent": ask, writer, reviewer or planner.'
        : 'needs either "agent" and "prompt", or "run".',
    ],
    ['agent', has('agent') && !has('prompt') && !has('run'), 'needs a "prompt" for its agent.'],
    ...AGENT_KEYS.map((key): Rule => [
      key,
      isCommand && has(key),
      `runs a command, and "${key}" is for agents. Remove it.`,
    ]),
    ['allow', has('allow') && onlyReads, 'has an agent that runs no commands. Remove "allow", or use a writer.'],
    ['checkFirst', keys.checkFirst === true && !has('check') && !isCommand, 'has "checkFirst" but no "check".'],
    ...['expect', 'recheck', 'prove', 'report'].map((key): Rule => [
      key,
      has(key) && !isChecked,
      `has "${key}" but no "check".`,
    ]),
    ['prove', keys.prove === true && onlyReads, 'has "prove", which is for writers and planners.'],
    ...['byFile', 'format'].map((key): Rule => [
      key,
      has(key) && keys.agent !== 'writer' && (key === 'byFile' || keys.agent !== 'planner'),
      `has "${key}", which is for writers.`,
    ]),
    [
      'byFile',
      has('byFile') && (!keys.checkFirst || has('forEach')),
      'has "byFile", which needs "checkFirst" and no "forEach".',
    ],
    ['forEach', listsFindings && keys.agent !== 'writer', 'lists findings, which only a writer mends.'],
    ['checkFirst', listsFindings && has('checkFirst'), 'lists findings, so it needs no "checkFirst".'],
    ['concurrency', has('concurrency') && !has('forEach') && !has('byFile'), 'has "concurrency" but no "forEach".'],
    ['forEach', has('forEach') && keys.agent === 'planner', 'is a planner, which cannot have "forEach".'],
    ['forEach', isEmpty('forEach'), 'has no glob in "forEach".'],
    [
      'forEach',
      list !== undefined && LIST_KEYS.filter((key) => list[key]).length !== 1,
      `needs one of ${LIST_KEYS.map(quote).join(', ')} in its "forEach".`,
    ],
    ['check', isEmpty('check'), 'has no command in "check".'],
    ['only', isEmpty('only'), 'has no glob in "only".'],
    ['models', isEmpty('models'), 'has no model in "models". Remove it to use the configured ones.'],
    [
      'saveAs',
      has('forEach') && savesOnce,
      list
        ? 'would save every item\'s output to one path. Put {{item}} in "saveAs".'
        : 'would save every file\'s output to one path. Put {{file.path}} in "saveAs".',
    ],
  ];
  return [
    ...rules
      .filter(([, isBroken]) => isBroken)
      .map(([key, , message]) => ({ path: [key], atKey: true, message: `Step ${quote(id)} ${message}` })),
    ...(isRecord(keys.schema) ? schemaIssues(keys.schema, ['schema']) : []),
  ];
}

const PLAIN_KEYS = ['models', 'allow', 'protect', 'setup'];
export const TEMPLATE_KEYS = ['prompt', 'byFile', 'run', 'format', 'check', 'report', 'saveAs', 'forEach', 'only'];

function valueIssues(step: WrittenStep, steps: WrittenStep[], inputs: string[]): Issue[] {
  let ancestors: Set<string> | undefined;
  const { list } = step;
  const problemWith = (name: string, key: string): string | undefined => {
    const [, input] = /^inputs\.(.+)$/.exec(name) ?? [];
    const [, id] = /^steps\.(.+)\.output$/.exec(name) ?? [];
    if (PLAIN_KEYS.includes(key)) return `cannot be used in "${key}", which takes no values.`;
    if (input !== undefined) {
      if (inputs.includes(input)) return undefined;
      return `names no input.${didYouMean(input, inputs) || ' Declare it under "inputs".'}`;
    }
    if (id === undefined && !isUnitValue(name)) return `is not a value.${suggestValue(name, steps, inputs)}`;
    if (key === 'forEach') return 'cannot be used in "forEach", which takes only inputs.';
    if (id !== undefined) return problemWithOutput(id);
    if (key === 'list') return 'cannot be used in the command that makes the list.';
    if (key === 'byFile' && !name.startsWith('item.')) return undefined;
    if (name === 'findings' && (key !== 'prompt' || !list?.findings))
      return 'belongs in the prompt of a step whose "forEach" has "findings".';
    if (name.startsWith('item.') && !list) return 'needs a "forEach" with "run" or "step", whose lines are JSON.';
    return step.keys.forEach ? undefined : 'needs a "forEach" on its step.';
  };
  const problemWithOutput = (id: string): string | undefined => {
    if (id === step.id) return "is this step's own output.";
    if ((ancestors ??= ancestorsOf(step, steps)).has(id)) return undefined;
    const ids = steps.map((other) => other.id);
    return ids.includes(id)
      ? `may not be ready. Add ${quote(id)} to this step's "needs".`
      : `names no step.${didYouMean(id, ids)}`;
  };

  const issues: Issue[] = [];
  const listKey = ['findings', 'tickets'].find((key) => list?.[key]) ?? 'run';
  const unready = typeof list?.step === 'string' && problemWithOutput(list.step);
  if (unready) issues.push({ path: ['forEach', 'step'], message: `The list ${unready}` });
  for (const key of [...TEMPLATE_KEYS, ...PLAIN_KEYS, 'list']) {
    textsOf(key === 'list' ? list?.[listKey] : step.keys[key]).forEach((template, index) => {
      const path = key === 'list' ? ['forEach', listKey] : [key, index];
      for (const name of valuesUsed(template)) {
        const problem = issues.length < MAX_PROBLEMS && problemWith(name.slice(0, 200), key);
        if (problem) issues.push({ path, near: name, message: `{{${name.slice(0, 200)}}} ${problem}` });
      }
      const unsafe = ['run', 'format', 'check', 'list'].includes(key) ? unsafePlace(template) : undefined;
      if (unsafe) issues.push({ path, message: unsafe });
    });
  }
  return issues;
}

function suggestValue(name: string, steps: WrittenStep[], inputs: string[]): string {
  const known = [
    'file.path',
    'file.text',
    'item',
    ...inputs.map((input) => `inputs.${input}`),
    ...steps.map(({ id }) => `steps.${id}.output`),
  ];
  const longer = known.find((value) => `.${value}.`.includes(`.${name}.`));
  const help = longer ? ` Did you mean "${longer}"?` : didYouMean(name, known);
  return `${help || ' Values are inputs.<name>, file.path, file.text, item and steps.<id>.output.'} For a literal {{, write {{{{.`;
}

function unsafePlace(command: string): string | undefined {
  try {
    renderCommand(command, () => '');
    return undefined;
  } catch (error) {
    if (!isSurfaceError(error)) throw error;
    return `${error.message} ${error.hint}`;
  }
}

function textsOf(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === 'string');
}
