import type { AgentResult } from '../../base/agent';
import { isSurfaceError } from '../../base/errors';
import { AttemptFailed, describeFailure, type Failure } from '../../base/failure';
import { formatDuration, TimedOut } from '../../base/time';
import { timeoutOf } from '../../pipeline/pipeline';
import type { Attempt } from '../../repair/options';
import { WriteRefused } from '../../workspace/checkout/versions';
import type { WorkDone } from '../record/events';
import type { RunLog } from '../record/log';
import { approveRepair } from './repair/approve-repair';
import { Conflict, land } from './landing/land';
import type { Unit } from './unit';
import { lookAtFindings } from './judging/verify';
import { doWork } from './work/work';

/** After its first conflict a unit has the workspace to itself, so only the user's edits can cause more. */
const MAX_CONFLICTS = 3;

/** How an attempt went: it has either `done` or `failure`. */
export interface Tried extends AgentResult {
  done?: WorkDone;
}

/** One attempt: work, check and land. It rejects only with what no repair could mend. A repair words its own goal. */
export async function attempt(unit: Unit, next: Attempt, wordGoal?: () => Promise<string>): Promise<Tried> {
  const { task, attempts, calls, log } = unit;
  attempts.start(next);
  try {
    const done = await workAndLand(unit, (await wordGoal?.()) ?? task.prompt);
    attempts.end();
    return { success: true, summary: 'Done.', done };
  } catch (error) {
    const failure = failureFrom(error, log);
    if (failure.source === 'answer') calls.missed();
    attempts.failures.push(failure);
    attempts.end(failure);
    return { success: false, summary: failure.message, error: describeFailure(failure), failure };
  }
}

/** A conflict is no fault of the work, so starting again on a fresh base costs no repair. */
async function workAndLand(unit: Unit, goal: string, conflicts = 0): Promise<WorkDone> {
  const { task, attempts, access } = unit;
  const done = await doWork(unit, goal);
  try {
    return done.added ? done : await land(unit, done);
  } catch (error) {
    if (!(error instanceof Conflict) || !(await mayStartAgain(unit, error.failure, conflicts))) throw error;
    attempts.end(error.failure);
    access.files.forgetReads();
    attempts.current.deadline.restart(timeoutOf(task.step));
    attempts.start({ ...attempts.current, strategy: undefined, failure: undefined });
    const note = `An earlier try was dropped. ${describeFailure(error.failure)}\nDo the task on the files as they are now, and keep what others changed.`;
    await attempts.current.deadline.paused(lookAtFindings(unit));
    return workAndLand(unit, `${task.freshPrompt(task.findings)}\n\n${note}`, conflicts + 1);
  }
}

async function mayStartAgain(unit: Unit, failure: Failure, conflicts: number): Promise<boolean> {
  const { step } = unit.task;
  const isReviewer = step.agent === 'reviewer';
  const maxRepairs = step.maxRepairs ?? unit.settings.maxRepairs;
  if (isReviewer || unit.questions.mode === 'off' || maxRepairs === 0 || conflicts >= MAX_CONFLICTS) return false;
  return approveRepair(unit, { kind: 'repair', strategy: step.agent ? 're-prompt' : 'retry-tool', failure });
}

/** Whatever is not a failure of the attempt ends the unit, and a bug or a full disk ends the run. */
function failureFrom(error: unknown, log: RunLog): Failure {
  log.signal.throwIfAborted();
  if (error instanceof AttemptFailed) return error.failure;
  if (error instanceof WriteRefused) return { category: 'process-error', source: 'guard', message: error.message };
  if (!(error instanceof TimedOut)) throw isSurfaceError(error) ? error : log.abort(error);
  const message = `The attempt did not end within timeoutMs (${formatDuration(error.ms)}).`;
  return { category: 'llm-error', source: 'answer', message };
}
