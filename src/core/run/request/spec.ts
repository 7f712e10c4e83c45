import type { RepairMode } from '../../base/failure';
import { invalid } from '../../base/invalid';
import { loadPipeline } from '../../pipeline/catalog';
import { resolveInputs } from '../../pipeline/inputs';
import { parsePipelineValue } from '../../pipeline/parse';
import {
  findingsCommandsOf,
  maySweep,
  type Pipeline,
  type PipelineDefinition,
  type Step,
  usesProjectCheck,
} from '../../pipeline/pipeline';
import { hasRedaction } from '../../base/redact';
import { SetUpError } from '../../base/set-up-error';
import { type Isolation, ISOLATIONS } from '../../base/settings';
import { projectOf } from '../../workspace/project-file';
import type { RunSpec } from '../record/events';
import { readRun } from '../record/history';
import { type Ticket, ticketsOf } from './tickets';
import { verdictIn } from '../record/verdicts';
import type { Host } from './host';
import { type Rights, rightsIn, withRights } from './rights';
import { backgroundOf } from './follow-up';

/** What to run. */
export interface RunRequest extends Rights {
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
  if (shard) assertShard(shard);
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

/** A check that is given is never ignored. */
export function assertUses(pipeline: Pipeline, check: RunRequest['check']): Pipeline {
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

export function checkedMode(mode: RepairMode): RepairMode {
  if (['auto', 'prompt', 'off'].includes(mode)) return mode;
  throw invalid(`There is no mode "${mode}".`, 'Use auto, prompt or off.');
}

function assertShard({ index, count }: NonNullable<RunSpec['shard']>): void {
  if (Number.isInteger(count) && Number.isInteger(index) && index >= 1 && index <= count) return;
  throw invalid(`There is no shard ${index} of ${count}.`, 'Shards count from 1, as in 1/4 to 4/4.');
}
