import { invalid, SurfaceError } from '../../base/errors';
import type { RepairMode } from '../../base/failure';
import { loadPipeline } from '../../pipeline/catalog';
import { resolveInputs } from '../../pipeline/inputs';
import { parsePipelineValue } from '../../pipeline/parse';
import {
  type AgentStep,
  findingsCommandsOf,
  listSourceOf,
  maySweep,
  type Pipeline,
  type PipelineDefinition,
  type Step,
  ticketsPathOf,
  usesProjectCheck,
  writesOrPlans,
} from '../../pipeline/pipeline';
import { inputValues, renderText } from '../../pipeline/template';
import { hasRedaction } from '../../base/redact';
import { SetUpError } from '../../base/set-up-error';
import { clipMiddle } from '../../base/text';
import { type Isolation, ISOLATIONS } from '../../base/settings';
import type { Expectation } from '../../base/verdict';
import { changedPaths } from '../../workspace/checkout/changes';
import { resolveInside } from '../../workspace/files/guard';
import { Refusal } from '../../workspace/files/refusal';
import { projectOf } from '../../workspace/project-file';
import type { Rights, RunSpec } from '../record/events';
import { readRun } from '../record/history';
import { readTickets, type Ticket } from './tickets';
import { unitsWithBranches } from '../record/unit-branches';
import { verdictIn } from '../record/verdicts';
import type { Host } from './host';
import { outputOf, type RunState, standing } from '../record/state';

/** What to run. */
export interface RunRequest {
  /** A name, a path, or the pipeline itself. */
  pipeline: string | Pipeline | PipelineDefinition;
  inputs?: Record<string, string>;
  /** The default is the `mode` setting. */
  mode?: RepairMode;
  /** The command behind `check: auto`, or several to run in order. The default is the project's test command. */
  check?: string | string[];
  /** The project's test command, in place of the one that Darn would find. Unlike `check`, it demands nothing of a pipeline. */
  testCommand?: string;
  /** The command that installs dependencies. It stands in for each step's own. */
  setup?: string;
  /** Stands in for each step's own, and for the setting. */
  isolation?: Isolation;
  /** Runs every step's commands in the sandbox. */
  sandbox?: boolean;
  /** Works from `HEAD` in a checkout of its own, and commits each unit that passes to this new branch. With values, as in `darn/{{item.id}}`, each unit gets its own. */
  branch?: string;
  /** Leaves the run's work on its branch as one commit. */
  squash?: boolean;
  /** These stand in for the file behind `forEach: { tickets }`. */
  tickets?: Ticket[];
  /** These stand in for the keys of the same names on each writer and planner. */
  testEdits?: AgentStep['testEdits'];
  only?: string[];
  protect?: string[];
  allow?: string[];
  prove?: boolean;
  format?: string;
  /** Stands in for `concurrency` on each step that has, or may come to have, a `forEach`. */
  concurrency?: number;
  /** Stands in for `expect` on each step with a check. */
  expect?: Expectation;
  /** The host's `inspect` judges each writer too. They work in place. */
  inspected?: boolean;
  /** Files, folders or globs that stand in for each `forEach`. */
  files?: string[];
  /** Takes one share of each `forEach`. `index` counts from 1. */
  shard?: { index: number; count: number };
  /** The id of an earlier run that this one follows up. */
  after?: string;
  /** What the user knows of the task. Every agent but `ask` is told it. */
  hint?: string;
  /** A name for the run. The default is the pipeline's. */
  title?: string;
}

/** Checks a request and settles all that it leaves open. Nothing has been spent if this throws. */
export function prepareSpec(request: RunRequest, { workspace, settings }: Host): RunSpec {
  const { files, shard, title, after, inspected } = request;
  const earlier = after === undefined ? undefined : readRun(workspace, after);
  const loaded = typeof request.pipeline === 'string' ? loadPipeline(workspace, request.pipeline) : undefined;
  // A built-in job bears with old failures only in the project's own tests. A check that is given must pass.
  const expect = request.expect ?? (loaded?.builtIn && request.check?.length ? 'pass' : undefined);
  const rights = rightsIn({ ...request, expect }, earlier?.job.rights);
  const pipeline = withRights(loaded?.pipeline ?? parsePipelineValue(request.pipeline), rights);
  const isolation = request.isolation ?? earlier?.job.isolation;
  if (isolation && !ISOLATIONS.includes(isolation))
    throw invalid(`There is no isolation "${isolation}".`, 'Use auto, copy or none.');
  const inputs = resolveInputs(pipeline, request.inputs ?? {});
  if (
    shard &&
    !(Number.isInteger(shard.count) && Number.isInteger(shard.index) && shard.index >= 1 && shard.index <= shard.count)
  ) {
    throw invalid(`There is no shard ${shard.index} of ${shard.count}.`, 'Shards count from 1, as in 1/4 to 4/4.');
  }
  if ((shard || files) && !pipeline.steps.some((step) => (files ? step.forEach : maySweep(step)))) {
    throw invalid(
      `"${pipeline.name}" has no forEach step, so it takes no ${shard ? 'shard' : 'files'}.`,
      'Leave that out.',
    );
  }
  if (inspected && request.branch !== undefined)
    throw invalid("The editor's diagnostics cannot check a branch.", 'Run it in the workspace.');
  // A workspace's own pipeline for the editor's problems need not have a check.
  if (!inspected) assertUses(pipeline, request.check);
  const check = projectCheck(pipeline, request.check ?? earlier?.job.check ?? request.testCommand, workspace);
  const hint = request.hint?.trim() && `A hint from the user: ${request.hint.trim()}`;
  if (hasRedaction(String(check)) && !request.check)
    throw invalid(
      'The check of the earlier run held a secret, which the journal does not keep.',
      'Give the check again.',
    );
  const background = [earlier && backgroundOf(earlier, request.branch), hint].filter(Boolean).join('\n\n') || undefined;
  return {
    pipeline,
    path: loaded?.path,
    rights,
    setup: request.setup?.trim() || earlier?.job.setup,
    projectSetup: projectOf(workspace).setup,
    isolation,
    sandbox: request.sandbox || earlier?.job.sandbox || undefined,
    inspected,
    title,
    inputs,
    mode: checkedMode(request.mode ?? (earlier?.job.mode === 'prompt' ? 'prompt' : settings.mode)),
    check,
    files,
    items: ticketsOf(pipeline, inputs, request.tickets, workspace),
    shard,
    background,
    // What such work broke is in this run's base, and must not pass for an old failure.
    known:
      earlier?.job.verifies && earlier.status === 'failed' ? verdictIn([...earlier.steps.values()]).known : undefined,
  };
}

/** A backlog is read from the user's folder, where it need not be committed. */
function ticketsOf(
  { steps }: Pipeline,
  inputs: RunSpec['inputs'],
  given: Ticket[] | undefined,
  workspace: string,
): RunSpec['items'] {
  const lists = steps.flatMap((step) => {
    const template = ticketsPathOf(step);
    if (template === undefined) return [];
    const tickets = given ?? readTickets(insideOf(workspace, renderText(template, inputValues(inputs))));
    return [[step.id, tickets.map((ticket) => JSON.stringify(ticket))] as const];
  });
  return lists.length > 0 ? Object.fromEntries(lists) : undefined;
}

function insideOf(workspace: string, path: string): string {
  try {
    return resolveInside(workspace, path).absolute;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw new SurfaceError('path_not_allowed', error.message, { hint: 'Keep the list of tickets in the workspace.' });
  }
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

/** A check that is given is never ignored. */
function assertUses(pipeline: Pipeline, check: RunRequest['check']): Pipeline {
  if (!String(check ?? '').trim() || pipeline.steps.some(usesProjectCheck)) return pipeline;
  throw invalid(
    `No step of "${pipeline.name}" has "check: auto", so the check that was given would never run.`,
    'Put "check: auto" on the step that it is to judge, or leave the check out.',
  );
}

export function projectCheck({ steps }: Pipeline, given: RunSpec['check'], workspace: string): RunSpec['check'] {
  const checked = steps.filter(usesProjectCheck);
  const commands = [given ?? []]
    .flat()
    .map((command) => command.trim())
    .filter(Boolean);
  if (checked.length === 0) return undefined;
  const stages = commands.length > 0 ? commands : (projectOf(workspace).check ?? []);
  const check = stages.length > 1 ? stages : stages[0];
  const needsOne = (step: Step): boolean =>
    Boolean(step.prove || step.checkFirst) || findingsCommandsOf(step).length > 0;
  if (check || !checked.some(needsOne)) return check;
  throw new SetUpError('not_found', 'No test command was found for this project.', {
    about: 'check',
    hint: 'Give the command that runs its tests.',
  });
}

function rightsIn(request: RunRequest, earlier: Rights = {}): Rights | undefined {
  const { testEdits, only, protect, allow, expect, prove, format, concurrency } = request;
  const given = Object.entries({ testEdits, only, protect, allow, expect, prove, format, concurrency }).filter(
    ([, value]) => value !== undefined,
  );
  const rights = { ...earlier, ...Object.fromEntries(given) };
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

function backgroundOf(earlier: RunState, branch: string | undefined): string {
  const own = unitsWithBranches(earlier).find(({ unit }) => branch !== undefined && unit.branch === branch)?.unit;
  if (own)
    return clipMiddle(`This follows up earlier work on this branch, which was for: ${own.name}\n${own.output}`, 3000);
  const asked = earlier.job.inputs.goal ?? earlier.name;
  const files = changedPaths(standing(earlier.changes));
  const reports = [...earlier.steps.values()].map((step) => `- ${step.step.id} (${step.status}): ${outputOf(step)}`);
  const account = `This follows up an earlier run, which was asked: ${asked}\nIt changed: ${files.join(', ') || 'nothing'}`;
  return clipMiddle([earlier.job.background, account, ...reports].filter(Boolean).join('\n'), 3000);
}

function checkedMode(mode: RepairMode): RepairMode {
  if (['auto', 'prompt', 'off'].includes(mode)) return mode;
  throw invalid(`There is no mode "${mode}".`, 'Use auto, prompt or off.');
}
