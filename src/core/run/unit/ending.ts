import { isSurfaceError } from '../../base/errors';
import { type Failure, Interrupted } from '../../base/failure';
import { without } from '../../verdict/verdict';
import { netEntries } from '../../workspace/checkout/changes';
import { Copy } from '../../workspace/checkout/copy/copy';
import { installsOutside } from '../../workspace/setup';
import { knownFlakes } from '../check/kept-runs';
import { MissingProgram } from '../check/missing';
import type { RunStep, UnitId, UnitOutcome } from '../record/events';
import type { RunLog } from '../record/log';
import { forJournal } from '../record/verdicts';
import type { Run } from '../run';
import type { Tried } from './attempt';
import type { UnitHistory } from '../learning/learning';
import { leavesNewFiles, putBack, type PutBackNeeds } from './landing/put-back';
import type { Unit } from './unit';

/** How a unit's work ended. */
export interface Ending {
  outcome: UnitOutcome;
  /** Present if it was neither cancelled nor skipped. */
  history?: UnitHistory;
  /** Why its step must stop. */
  interruption?: Interrupted;
  /** Its step goes on file by file. */
  divides?: boolean;
}

type Parts = Pick<Unit, 'task' | 'attempts' | 'access' | 'questions' | 'calls' | 'log'>;

export function endingOf(unit: Parts, { done, failure, summary }: Tried): Ending {
  const { task, attempts, access, log } = unit;
  const refused = access.refusals.describe();
  const history = historyOf(unit, done);
  if (done) {
    if (refused && done.unchanged)
      log.notice(`A unit of step "${task.step.id}" changed nothing. ${refused.what} ${refused.hint}`);
    return { outcome: { status: 'done', ...done, stage: task.checks.length || undefined }, history };
  }
  const hasGivenUp = failure?.source === 'gave-up';
  const outcome: UnitOutcome = {
    status: 'failed',
    failure,
    reason: [!hasGivenUp && summary, refused?.what].filter(Boolean).join(' ') || undefined,
    output: hasGivenUp ? failure.detail : undefined,
    hint: refused?.hint,
    code: codeFor(unit, failure),
    verdict: attempts.ruling?.verdict,
    stage: stageOf(unit),
  };
  return { outcome, history };
}

/** A mistake in the unit's own set-up fails it. Whatever else is no failed attempt stops its step, or the run. */
export function endedBy(error: unknown, log: RunLog): Ending {
  if (error instanceof MissingProgram)
    return { outcome: { status: 'failed', code: error.code, failure: error.failure }, interruption: error };
  if (isSurfaceError(error) && !(error instanceof Interrupted)) {
    const { code, hint, message } = error;
    return { outcome: { status: 'failed', code, hint, failure: { category: 'unknown', message } } };
  }
  const interruption = error instanceof Interrupted ? error : log.abort(error);
  return { outcome: { status: 'skipped', reason: interruption.message }, interruption };
}

/** Puts back work that is not done, and records the outcome. */
export async function endUnit(
  run: PutBackNeeds & Pick<Run, 'budget' | 'commits'>,
  step: RunStep,
  id: UnitId,
  outcome: UnitOutcome,
  unit?: Pick<Unit, 'checkout' | 'attempts'>,
): Promise<void> {
  const { log, commits } = run;
  const isDone = outcome.status === 'done';
  const stands = isDone || outcome.isKept;
  const unlanded = unit?.checkout instanceof Copy && !unit.checkout.hasLanded ? netEntries(unit.attempts.changes) : [];
  if (!stands && unlanded.length > 0) log.emit({ type: 'changes-discarded', ...id, changes: unlanded });
  if (isDone) run.budget.credit();
  if (!stands && (outcome.status !== 'failed' || !leavesNewFiles(run, step, id))) await putBack(run, id);
  const isShared = unlanded.some(({ path }) => installsOutside(run.root, path));
  if (!stands && isShared) await run.checker.setup.afterRollback(step, id, unlanded);

  const committed = stands ? commits?.take(id) : undefined;
  const verdict = outcome.verdict && forJournal(outcome.verdict, log.state.steps.get(id.step));
  log.emit({
    type: 'unit-ended',
    ...id,
    ...outcome,
    verdict,
    ...committed,
    ...(stands && unlanded.length > 0 && { unlanded }),
  });
  if (committed && log.isRecording) commits?.publish(committed);
}

/** How many of its own checks a failed unit passed. One that broke another's has passed them all. */
function stageOf({ task: { checks }, attempts: { ruling } }: Parts): number | undefined {
  if (checks.length === 0) return undefined;
  if (!ruling) return 0;
  const index = checks.findIndex(({ command }) => command === ruling.failure?.command);
  return index < 0 ? checks.length : index;
}

function codeFor({ questions }: Parts, failure: Failure | undefined): UnitOutcome['code'] {
  if (questions.wasDenied) return 'approval_required';
  return failure?.category === 'injection-blocked' ? 'guardrail_blocked' : 'run_failed';
}

/** Nothing is learnt from a flaky test, from giving up, or from a mend that raised a doubt. */
function historyOf({ attempts, questions, calls, log }: Parts, done: Tried['done']): UnitHistory | undefined {
  if (done?.verdict?.doubts.length) return undefined;
  const isFlake = ({ results = [] }: Failure): boolean =>
    results.length > 0 && without(results, knownFlakes(log.runsFolder)).length === 0;
  return {
    succeeded: done !== undefined,
    failures: attempts.failures.filter((failure) => failure.source !== 'gave-up' && !isFlake(failure)),
    given: attempts.given,
    lastAttempt: attempts.current,
    changes: attempts.changes,
    lastChanges: attempts.latestChanges,
    repairChanges: attempts.repairChanges,
    wasDenied: questions.wasDenied,
    call: (request, attempt) => calls.call(request, attempt),
  };
}
