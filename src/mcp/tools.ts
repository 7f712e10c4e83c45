import { isInputRequiredResult, type McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';
import {
  asOnDisk,
  blobsIn,
  diffOf,
  filledText,
  getFailureLessonStore,
  isActive,
  isSurfaceError,
  listRunIds,
  loadSettings,
  marksOf,
  readGates,
  readRun,
  reapplyRun,
  resumeRun,
  runFolder,
  runPipeline,
  type RunState,
  splitModel,
  standing,
  SurfaceError,
  undoRun,
  verifyChanges,
} from '../core';
import { accountOf, brief, standingOf } from './answers';
import { answered, attend, type Call, LONGEST_WAIT_MS, startAndAttend } from './attend';
import { assertConfined, confinedPipelines } from './confine';
import type { Runs } from './runs';
import {
  accountShape,
  gatesShape,
  inputs,
  lessonsShape,
  pipelinesShape,
  reapplyShape,
  runId,
  runShape,
  runsShape,
  sweepOptions,
  undoShape,
} from './schemas';
import { register } from './tool';

type Connection = Omit<Call, 'request'>;

const READS = { readOnlyHint: true, openWorldHint: false };
const RUNS = { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true };
const TAKES_BACK = { readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: false };
const WAITS = 'If it ends within 30 s you get its result; otherwise its status is "running", and get_run follows it.';
const MOST_LESSONS = 20;
const USUAL_RUNS = 20;

export function registerTools(server: McpServer, runs: Runs, era: Call['era']): void {
  for (const group of [startingTools, followingTools, lookingTools]) group({ server, runs, era }, runs.workspace);
}

function startingTools(connection: Connection, workspace: string): void {
  const { runs } = connection;
  register(connection, {
    name: 'list_pipelines',
    title: 'List pipelines',
    description: 'Lists the pipelines that can be run in this workspace, with their inputs.',
    annotations: READS,
    input: {},
    output: pipelinesShape,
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
      inputs,
      ...sweepOptions,
      prove: z
        .boolean()
        .optional()
        .describe('Fail work unless a test or finding failed before it and passes after it.'),
      expect: z.literal('pass').optional().describe('Every check must pass, even where it failed before the work.'),
      branch: filledText
        .max(200)
        .optional()
        .describe(
          "Commit what passes to this new branch, and leave the workspace's files alone. With {{item.id}} or {{file.path}} in it, each unit gets its own.",
        ),
      squash: z.boolean().optional().describe('Leave the work on its branch as one commit.'),
    },
    output: runShape,
    failsWithRun: true,
    answer: (asked, call) => {
      assertConfined(workspace, asked.pipeline);
      return startAndAttend(call, () => runs.start((host) => runPipeline({ ...asked, ...host }))).then(brief);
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
      sandbox: sweepOptions.sandbox,
    },
    output: accountShape,
    failsWithRun: true,
    async answer(asked, call) {
      const attended = await startAndAttend(call, () => runs.start((host) => verifyChanges({ ...asked, ...host })));
      return isInputRequiredResult(attended) ? attended : accountOf(attended);
    },
  });
  register(connection, {
    name: 'resume_run',
    title: 'Resume a run',
    description: `Does what a paused, failed, stopped or cancelled run has left, and repeats nothing that is done. ${WAITS}`,
    annotations: RUNS,
    input: {
      runId,
      ...sweepOptions,
      inputs,
      reload: z.boolean().optional().describe("Read the pipeline's file again, for what is not done."),
      group: filledText.max(200).optional().describe('Try only the failures with this cause again.'),
      hint: filledText.max(10_000).optional().describe('Told to the agent of each unit that is now started.'),
      redo: z.boolean().optional().describe('Whether to do again finished work that has since been reverted.'),
    },
    output: runShape,
    failsWithRun: true,
    answer: (asked, call) => {
      // A run keeps its own mode under the loosest setting, and takes the setting otherwise.
      const setting = loadSettings().mode;
      const mode = setting === 'auto' ? undefined : setting;
      return startAndAttend(call, () => runs.start((host) => resumeRun({ ...asked, ...host, mode }))).then(brief);
    },
  });
}

function followingTools(connection: Connection, workspace: string): void {
  const { runs } = connection;
  register(connection, {
    name: 'list_runs',
    title: 'List runs',
    description: "Lists this workspace's runs, the newest first, whoever started them.",
    annotations: READS,
    input: { limit: z.int().min(1).max(200).optional().describe(`The default is ${USUAL_RUNS}.`) },
    output: runsShape,
    answer({ limit = USUAL_RUNS }) {
      const states = listRunIds(workspace)
        .slice(0, limit)
        .flatMap((id) => readable(workspace, id));
      return {
        runs: states.map((state) => ({
          runId: state.runId,
          name: state.name,
          startedAt: state.startedAt,
          ...standingOf(state),
        })),
      };
    },
  });
  register(connection, {
    name: 'get_run',
    title: 'Get a run',
    description: "Gives a run's status, outputs, failures and changed files, and their diff if you ask.",
    annotations: READS,
    input: {
      runId,
      wait: z.boolean().optional().describe('Wait up to 30 s for a run that this server started to end.'),
      diff: z.boolean().optional().describe('Give the diff too.'),
      files: z.array(filledText).min(1).optional().describe('Give the diff of only these files.'),
    },
    output: accountShape,
    async answer({ runId, wait, diff, files }, call) {
      const run = answered(call) ?? runs.find(runId);
      const attended = run && (await attend(call, run, wait ? LONGEST_WAIT_MS : 0));
      if (isInputRequiredResult(attended)) return attended;
      const state = await asOnDisk(attended ?? readRun(workspace, runId));
      if (!diff && !files) return accountOf(state);
      const changes = standing(state.changes).filter(({ path }) => files?.includes(path) ?? true);
      return { ...accountOf(state), diff: await diffOf(blobsIn(runFolder(workspace, state.runId)), changes) };
    },
  });
  register(connection, {
    name: 'cancel_run',
    title: 'Cancel a run',
    description: 'Stops a run that this server started. Finished units stay, and resume_run carries on.',
    annotations: { ...TAKES_BACK, destructiveHint: false },
    input: { runId },
    output: accountShape,
    async answer({ runId }) {
      const run = runs.find(runId);
      run?.cancel();
      await run?.ended;
      const state = run?.state ?? readRun(workspace, runId);
      if (state.status !== 'running') return accountOf(state);
      throw new SurfaceError('session_unavailable', 'The run belongs to another process or window.', {
        hint: 'Stop it there.',
      });
    },
  });
  const filesOfRun = {
    runId,
    files: z.array(filledText).min(1).optional().describe('Only these. The default is all.'),
  };
  register(connection, {
    name: 'undo_run',
    title: 'Undo a run',
    description: 'Puts back the files that a run or its commands changed, sparing any changed since.',
    annotations: TAKES_BACK,
    input: filesOfRun,
    output: undoShape,
    failsWithRun: true,
    answer: ({ runId, files }) => undoRun({ workspace, runId, paths: files }),
  });
  register(connection, {
    name: 'reapply_run',
    title: 'Bring back what was put back',
    description: "Brings back what an undo of a run replaced or, if there was none, what the run's rollbacks did.",
    annotations: TAKES_BACK,
    input: filesOfRun,
    output: reapplyShape,
    failsWithRun: true,
    answer: ({ runId, files }) => reapplyRun({ workspace, runId, paths: files }),
  });
}

/** One damaged journal must not hide the other runs. */
function readable(workspace: string, id: string): RunState[] {
  try {
    return [readRun(workspace, id)];
  } catch (error) {
    if (isSurfaceError(error)) return [];
    throw error;
  }
}

function lookingTools(connection: Connection, workspace: string): void {
  register(connection, {
    name: 'search_lessons',
    title: 'Search lessons',
    description: `Finds up to ${MOST_LESSONS} lessons that Darn has learnt from failures in this workspace.`,
    annotations: READS,
    input: {
      query: z.string().max(2000).optional().describe('Words, or an error message. The default is the newest.'),
    },
    output: lessonsShape,
    answer({ query }) {
      const store = getFailureLessonStore();
      const found = query?.trim() ? store.searchLessons(query, workspace) : store.getLessons(workspace).toReversed();
      const lessons = found
        .filter(isActive)
        .slice(0, MOST_LESSONS)
        .map((lesson) => {
          const { id, title, description, applicableDomains: domains } = lesson;
          return {
            id,
            title,
            description,
            domains,
            record: store.describeRecord(lesson).label,
            marks: marksOf(lesson),
          };
        });
      return { lessons };
    },
  });
  register(connection, {
    name: 'gate_status',
    title: 'Gate status',
    description: 'Tells for each model provider whether it may be called, and if not, why and until when.',
    annotations: READS,
    input: {},
    output: gatesShape,
    answer() {
      const gates = readGates(loadSettings().models.map((model) => splitModel(model).provider));
      return {
        gates: gates.map(({ provider, state, reason, until, failed, skipped, stoppedModels = {} }) => ({
          provider,
          state,
          reason,
          until,
          failed,
          skipped,
          stoppedModels: Object.entries(stoppedModels).map(([model, { reason, until }]) => ({ model, reason, until })),
        })),
      };
    },
  });
}
