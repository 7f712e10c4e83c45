import { isInputRequiredResult } from '@modelcontextprotocol/server';
import * as z from 'zod';
import {
  asOnDisk,
  blobsIn,
  clipMiddle,
  diffOf,
  diffOfWork,
  filledText,
  isSurfaceError,
  listRunIds,
  orProblem,
  readRun,
  reapplyRun,
  runFolder,
  type RunState,
  SurfaceError,
  undoRun,
} from '../../core';
import { accountOf, standingOf } from '../answers';
import { answered, attend, LONGEST_WAIT_MS } from '../attend';
import { accountShape, runId, status } from '../schemas';
import { type Connection, READS, register, TAKES_BACK } from '../tool';

const USUAL_RUNS = 20;
/** Above the 80,000 at which one diff stops by itself, so only those of many branches are cut. */
const DIFF_CHARS = 85_000;

/** The tools that follow a run, stop it or take it back. */
export function followingTools(connection: Connection): void {
  const { runs } = connection;
  const { workspace } = runs;
  register(connection, {
    name: 'list_runs',
    title: 'List runs',
    description: "Lists this workspace's runs, the newest first, whoever started them.",
    annotations: READS,
    input: { limit: z.int().min(1).max(200).optional().describe(`The default is ${USUAL_RUNS}.`) },
    output: {
      runs: z.array(
        z.object({
          runId: z.string(),
          name: z.string(),
          status,
          waitingForApproval: accountShape.waitingForApproval,
          startedAt: z.number().describe('Milliseconds since 1970.'),
        }),
      ),
    },
    answer({ limit = USUAL_RUNS }) {
      // One damaged journal must not hide the other runs.
      const states = listRunIds(workspace)
        .slice(0, limit)
        .map((id) => orProblem(() => readRun(workspace, id)))
        .filter((state): state is RunState => !isSurfaceError(state));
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
      const blobs = blobsIn(runFolder(workspace, state.runId));
      const isWanted = ({ path }: { path: string }): boolean => files?.includes(path) ?? true;
      const whole = await diffOfWork(state, (changes) => diffOf(blobs, changes.filter(isWanted)));
      return { ...accountOf(state), diff: clipMiddle(whole, DIFF_CHARS) };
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
    output: {
      runId: z.string(),
      restored: z.array(z.string()),
      skipped: z.array(z.string()).describe('Left as they are.'),
      problems: z
        .array(z.object({ path: z.string(), cause: z.string(), reason: z.string() }))
        .describe('Why each was left.'),
      branch: z.object({ name: z.string(), removed: z.number(), left: z.number(), isDeleted: z.boolean() }).optional(),
    },
    failsWithRun: true,
    answer: ({ runId, files }) => undoRun({ workspace, runId, paths: files }),
  });
  register(connection, {
    name: 'reapply_run',
    title: 'Bring back what was put back',
    description: "Brings back what an undo of a run replaced or, if there was none, what the run's rollbacks did.",
    annotations: TAKES_BACK,
    input: filesOfRun,
    output: {
      runId: z.string(),
      reapplied: z.array(z.string()),
      skipped: z.array(z.string()).describe('Changed since, and left as they are.'),
      keptIn: z.string().optional().describe('The folder that holds the replaced versions of those.'),
    },
    failsWithRun: true,
    answer: ({ runId, files }) => reapplyRun({ workspace, runId, paths: files }),
  });
}
