import { type InputRequiredResult, isInputRequiredResult } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { filledText, loadSettings, resumeRun, runPipeline, verifyChanges } from '../../core';
import { type Account, accountOf } from '../answers';
import { type Call, startAndAttend } from '../attend';
import { assertConfined, confinedPipelines } from '../confine';
import type { Begin } from '../live-run';
import { accountShape, runId } from '../schemas';
import { type Connection, READS, register, RUNS } from '../tool';

const WAITS = 'If it ends within 30 s you get its result; otherwise its status is "running", and get_run follows it.';

const sandbox = z.boolean().optional().describe('Run commands where they can write only to the checkout.');

const sweeping = {
  inputs: z.record(z.string(), z.string()).optional(),
  limit: z
    .int()
    .min(1)
    .optional()
    .describe('Start only this many units of each forEach, forecast the rest, and pause.'),
  maxFailures: z.int().min(1).optional().describe('Start no more units once this many have failed.'),
  sandbox,
};

/** A caller may ask for more proof than the user does, and never for less. */
const strictness = {
  prove: z.boolean().optional().describe('Fail work unless a test or finding failed before it and passes after it.'),
  expect: z.literal('pass').optional().describe('Every check must pass, even where it failed before the work.'),
};

/** The tools that start a run, or carry one on. */
export function startingTools(connection: Connection): void {
  const { workspace } = connection.runs;
  register(connection, {
    name: 'list_pipelines',
    title: 'List pipelines',
    description: 'Lists the pipelines that can be run in this workspace, with their inputs.',
    annotations: READS,
    input: {},
    output: {
      pipelines: z.array(
        z.object({
          id: z.string().describe('What run_pipeline takes.'),
          name: z.string(),
          description: z.string().optional(),
          builtIn: z.boolean(),
          inputs: z
            .record(z.string(), z.object({ description: z.string().optional(), default: z.string().optional() }))
            .describe('An input with no default is required.'),
          problems: z.array(z.string()).describe('A pipeline that has any cannot be run.'),
        }),
      ),
    },
    answer: () => ({
      pipelines: confinedPipelines(workspace).map(({ id, name, description, builtIn, pipeline, problems }) => {
        const told = problems.map(({ line, message }) => `line ${line}: ${message}`);
        return { id, name, description, builtIn, inputs: pipeline?.inputs ?? {}, problems: told };
      }),
    }),
  });
  register(connection, {
    name: 'run_pipeline',
    title: 'Run a pipeline',
    description: `Runs a pipeline, which may change files, run commands and spend money. ${WAITS}`,
    annotations: RUNS,
    input: {
      pipeline: filledText.max(1000).describe('An id from list_pipelines, or a path in the workspace.'),
      ...sweeping,
      ...strictness,
      branch: filledText
        .max(200)
        .optional()
        .describe(
          "Commit what passes to this new branch, and leave the workspace's files alone. With {{item.id}} or {{file.path}} in it, each unit gets its own.",
        ),
      squash: z.boolean().optional().describe('Leave the work on its branch as one commit.'),
    },
    output: accountShape,
    failsWithRun: true,
    answer: (asked, call) => {
      assertConfined(workspace, asked.pipeline);
      return start(call, (host) => runPipeline({ ...asked, ...host }));
    },
  });
  register(connection, {
    name: 'verify',
    title: 'Verify changes',
    description: `Runs the project's checks with and without the changes in the workspace, and says which tests they fixed, broke or weakened. It changes no file. Call it before you say that work is done. ${WAITS}`,
    annotations: { ...RUNS, destructiveHint: false, idempotentHint: true },
    input: {
      base: filledText
        .max(200)
        .optional()
        .describe('The branch or commit that the work started from. The default is HEAD.'),
      ...strictness,
      sandbox,
    },
    output: accountShape,
    failsWithRun: true,
    answer: (asked, call) => start(call, (host) => verifyChanges({ ...asked, ...host })),
  });
  register(connection, {
    name: 'resume_run',
    title: 'Resume a run',
    description: `Does what a paused, failed, stopped or cancelled run has left, and repeats nothing that is done. ${WAITS}`,
    annotations: RUNS,
    input: {
      runId,
      ...sweeping,
      reload: z.boolean().optional().describe("Read the pipeline's file again, for what is not done."),
      group: filledText.max(200).optional().describe('Try only the failures with this cause again.'),
      hint: filledText.max(10_000).optional().describe('Told to the agent of each unit that is now started.'),
      redo: z.boolean().optional().describe('Whether to do again finished work that has since been reverted.'),
    },
    output: accountShape,
    failsWithRun: true,
    answer: (asked, call) => {
      // A run keeps its own mode under the loosest setting, and takes the setting otherwise.
      const setting = loadSettings().mode;
      const mode = setting === 'auto' ? undefined : setting;
      return start(call, (host) => resumeRun({ ...asked, ...host, mode }));
    },
  });
}

async function start(call: Call, begin: Begin): Promise<Account | InputRequiredResult> {
  const attended = await startAndAttend(call, begin);
  return isInputRequiredResult(attended) ? attended : accountOf(attended);
}
