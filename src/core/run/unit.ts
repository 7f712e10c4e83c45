import { condense } from '../agents/condense';
import { isSurfaceError } from '../errors';
import { AttemptFailed, describeFailure, type Failure, Interrupted } from '../failure';
import { ErrorRepairEngine } from '../repair/engine';
import type { Attempt } from '../repair/options';
import type { AgentContext, AgentResult, LLMCallFn } from '../task';
import { clipMiddle, fenced } from '../text';
import { Deadline, TimedOut } from '../time';
import { kindOfChange, netChanges } from '../workspace/changes';
import { diffOf } from '../workspace/diff';
import { restoreChanges } from '../workspace/restore';
import type { RunStep, UnitId, UnitOutcome } from './events';
import type { Run } from './run';
import { standing } from './state';
import { Task } from './task';
import { doWork, type WorkDone } from './work';

const DEFAULT_TIMEOUT_MS = 600_000;
const TRIED_CHARS = 3000;

/** Takes a unit to its end: done, failed with its files put back, or skipped. Rejects if its step must stop. */
export async function runUnit(run: Run, step: RunStep, name: string): Promise<void> {
  run.signal.throwIfAborted();
  const id = { step: step.id, unit: name };
  run.emit({ type: 'unit-started', ...id });
  let outcome: UnitOutcome;
  let interruption: Interrupted | undefined;
  try {
    outcome = await attemptAndRepair(new Task(run, step, id));
  } catch (error) {
    if (isSurfaceError(error) && !(error instanceof Interrupted)) {
      outcome = { status: 'failed', code: error.code, failure: { category: 'unknown', message: error.message } };
    } else {
      interruption = error instanceof Interrupted ? error : run.abort(error);
      outcome = { status: 'skipped', reason: interruption.message };
    }
  }
  if (outcome.status === 'done') run.budget.credit();
  else restoreUnit(run, id);
  run.emit({ type: 'unit-ended', ...id, ...outcome });
  if (interruption) throw interruption;
}

/** Puts back what an unfinished unit wrote, sparing any file that has changed since. */
export function restoreUnit(run: Run, id: UnitId): void {
  const changes = standing(run.state.steps.get(id.step)?.units.get(id.unit)?.changes ?? []);
  if (changes.length === 0) return;
  const { skipped } = restoreChanges(run.host.workspace, run.journal.blobs, changes, run.host.isUnsaved);
  const paths = [...new Set(changes.map(({ path }) => path))].filter((path) => !skipped.includes(path));
  run.emit({ type: 'files-restored', ...id, paths });
  for (const path of skipped) run.notice(`${path} was not put back, because it has been changed since.`);
}

async function attemptAndRepair(task: Task): Promise<UnitOutcome> {
  const { run, step } = task;
  const failures: Failure[] = [];
  let done: WorkDone | undefined;
  const execute = async ({ goal }: AgentContext): Promise<AgentResult> => {
    try {
      done = await doWork(task, goal);
      task.endAttempt();
      return { success: true, summary: 'Done.' };
    } catch (error) {
      const failure = failureFrom(error, run);
      failures.push(failure);
      task.endAttempt(failure);
      return { success: false, summary: failure.message, error: describeFailure(failure), failure };
    }
  };

  const context = contextFor(task);
  const timeoutMs = step.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  const first: Attempt = { number: 0, deadline: new Deadline(timeoutMs, run.signal) };
  task.startAttempt(first);
  let result = await execute(context).finally(() => first.deadline.dispose());
  if (result.failure) {
    const engine = new ErrorRepairEngine({
      repairMode: run.state.job.mode,
      maxRepairs: step.maxRepairs ?? run.host.settings.maxRepairs,
      repairTimeoutMs: timeoutMs,
      fallbackModels: task.calls.fallbacks(),
      budget: run.budget,
      signal: run.signal,
      agentHonoursSignal: true,
      approve: async (request) => task.approve({ ...request, cost: await task.calls.likelyCost(request.nextModel) }),
      onAttemptStart: (attempt) => task.startAttempt(attempt),
    });
    result = await engine.repair(task.label, context, adviser(task), result.failure, execute);
  }

  await learnFrom(task, failures, result.success);
  if (done) return { status: 'done', ...done };
  const { failure, summary } = result;
  return { status: 'failed', failure, reason: summary, code: codeFor(task, failure) };
}

/** Whatever is not a failure of the attempt ends the unit, and a bug or a full disk ends the run. */
function failureFrom(error: unknown, run: Run): Failure {
  run.signal.throwIfAborted();
  if (error instanceof AttemptFailed) return error.failure;
  if (error instanceof TimedOut) return { category: 'llm-error', source: 'answer', message: error.message };
  throw error instanceof Interrupted ? error : run.abort(error);
}

function contextFor({ prompt, run }: Task): AgentContext {
  const empty = { taskPlan: [], artifacts: [], conversations: [], fileChanges: [], metadata: {} };
  return { goal: prompt, workingDirectory: run.host.workspace, ...empty };
}

/** The call through which `alternative-approach` asks for another way. */
function adviser(task: Task): LLMCallFn {
  return async (question) => {
    const diff = clipMiddle(await diffOf(task.run.journal.blobs, task.bench.files.changes), TRIED_CHARS);
    const text = (diff && `What was tried:\n${fenced(diff, 'diff')}\n\n`) + condense(question);
    try {
      return (await task.calls.call({ system: 'You advise a programmer.', messages: [{ role: 'user', text }] })).text;
    } catch (error) {
      const failure = failureFrom(error, task.run);
      task.endAttempt(failure);
      throw new AttemptFailed(failure);
    }
  };
}

function codeFor(task: Task, failure: Failure | undefined): UnitOutcome['code'] {
  if (task.wasDenied) return 'approval_required';
  if (failure?.category === 'injection-blocked') return 'guardrail_blocked';
  return task.bench.isProgramMissing ? 'dependency_missing' : 'run_failed';
}

async function learnFrom(task: Task, failures: Failure[], succeeded: boolean): Promise<void> {
  const { run, step, attempt } = task;
  const changes = netChanges(task.bench.files.changes);
  const strategy = succeeded ? attempt.strategy : undefined;
  run.lessons.settle(task.label, {
    goal: 'run' in step ? step.run : task.prompt,
    agent: 'run' in step ? 'command' : step.agent,
    succeeded,
    failures,
    given: task.givenFailure,
    fix: strategy && { strategy, diff: await diffOf(run.journal.blobs, task.latestChanges) },
    files: changes.map((change) => ({ path: change.path, status: kindOfChange(change) })),
  });
}
