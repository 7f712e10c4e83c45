import { DEFAULT_CONCURRENCY } from '../../pipeline/pipeline';
import { netEntries } from '../../workspace/checkout/changes';
import type { Checkout } from '../../workspace/checkout/checkout';
import { Copy } from '../../workspace/checkout/copy/copy';
import { isSuite } from '../../workspace/protect/protection';
import { reachOf } from '../../workspace/protect/reach';
import { CopyAtFault } from '../check/comparison';
import type { RunStep, UnitId } from '../record/events';
import type { Run } from '../run';
import { attempt } from './attempt';
import type { Carried } from './attempts';
import { endedBy, type Ending, endingOf, endUnit } from './ending';
import { keepProgress } from './repair/keep-progress';
import { putBack } from './landing/put-back';
import { repair } from './repair/repair';
import type { Slots } from '../schedule/slots';
import { openUnit, type Unit } from './unit';
import { checkTemplates } from '../schedule/values';
import { lookAtFindings } from './judging/verify';

/** A model is shown no more failures than this at once, so repairs of the whole would be paid for in vain. */
const MOST_FOR_ONE_UNIT = 20;

interface Worked {
  checkout?: Checkout;
  unit?: Unit;
  ending: Ending;
}

/** Takes a unit to its end: open a checkout, work and check there, then land or put back. Rejects if its step must stop. */
export async function runUnit(run: Run, step: RunStep, id: UnitId, slots: Slots): Promise<void> {
  const { log, checkoutChoice, learning } = run;
  log.signal.throwIfAborted();
  log.emit({ type: 'unit-started', ...id });

  const { checkout, unit, ending } = await openAndWork(run, step, id, slots);
  try {
    await endUnit(run, step, id, ending.outcome, unit);
    if (ending.divides) divide(run, step);
    else if (ending.outcome.status === 'failed') run.sweep.countFailure();
    await run.findings.count(step);
  } finally {
    if (checkout) checkoutChoice.close(step, checkout);
  }
  if (ending.interruption) throw ending.interruption;
  if (unit && ending.history) await learning.settle(unit.task, ending.history);
}

/** Never rejects: what goes wrong is in the ending. If a copy proves to be at fault, the unit starts again in place. */
async function openAndWork(run: Run, step: RunStep, id: UnitId, slots: Slots, carried?: Carried): Promise<Worked> {
  let checkout: Checkout | undefined;
  let unit: Unit | undefined;
  try {
    checkout = await run.checkoutChoice.open(step, id);
    unit = openUnit(run, step, id, checkout, slots);
    unit.attempts.carried = carried;
    const ending = await workOn(unit, run.budget).catch((error: unknown) => {
      if (error instanceof CopyAtFault && checkout instanceof Copy) return error;
      throw error;
    });
    if (!(ending instanceof CopyAtFault)) return { checkout, unit, ending };
    return await openAndWork(run, step, id, slots, await leaveCopy(run, unit, ending));
  } catch (error) {
    return { checkout, unit, ending: endedBy(error, run.log) };
  }
}

/** One attempt, and then repairs until the work has landed or nothing more can be done. */
async function workOn(unit: Unit, budget: Run['budget']): Promise<Ending> {
  await lookAtFindings(unit);
  const first = await unit.log.inTime(unit.task.step, (deadline) => attempt(unit, { number: 0, deadline }));
  const isTooMuch = isDivisible(unit) && unit.attempts.failing.length > MOST_FOR_ONE_UNIT;
  const last = first.failure && !isTooMuch ? await repair(unit, first.failure, budget) : first;
  const ending = endingOf(unit, last);
  const { code, failure } = ending.outcome;
  if (code !== 'run_failed' || unit.log.state.job.branch?.isPerUnit) return ending;
  const divides = isDivisible(unit) && failure?.source !== 'gave-up';
  const kept = divides || unit.task.findings ? await keepProgress(unit) : undefined;
  const progress = kept && { isKept: true, verdict: kept.verdict, testEdits: kept.testEdits };
  return { ...ending, divides, outcome: { ...ending.outcome, ...progress } };
}

/** Has a step with `byFile` go on as a sweep. Tests often fail for one cause, so their files take turns. */
export function divide({ log, root }: Run, step: RunStep): void {
  const runsTests = isSuite(reachOf(root, checkTemplates(log.state, step.check).join('\n')));
  log.emit({ type: 'step-divided', step: step.id, concurrency: runsTests ? 1 : DEFAULT_CONCURRENCY });
}

/** Whether the unit is the whole of a step with `byFile`, and its failures lie in several files. */
function isDivisible({ attempts }: Unit): boolean {
  return new Set(attempts.failing.flatMap(({ file }) => file ?? [])).size > 1;
}

/** Gives up a copy that is at fault. What was done there is not paid for again. */
async function leaveCopy(
  run: Run,
  { task: { id, step }, attempts, checkout }: Unit,
  fault: CopyAtFault,
): Promise<Carried | undefined> {
  const changes = netEntries(checkout.changes);
  attempts.end();
  await putBack(run, id);
  run.checkoutChoice.avoidCopies(step, fault);
  run.checkoutChoice.close(step, checkout);
  run.checkoutChoice.closeGroup(step);
  return changes.length > 0 ? { changes, output: attempts.answer } : undefined;
}
