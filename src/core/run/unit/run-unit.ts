import { Deadline } from '../../base/time';
import { timeoutOf } from '../../pipeline/pipeline';
import type { Checkout } from '../../workspace/checkout/checkout';
import type { RunStep, UnitId } from '../record/events';
import type { Run } from '../run';
import { attempt } from './attempt';
import { endedBy, type Ending, endingOf, endUnit } from './ending';
import { repair } from './repair';
import type { Slots } from './slots';
import { openUnit, type Unit } from './unit';

/** Takes a unit to its end: open a checkout, work and check there, then land or put back. Rejects if its step must stop. */
export async function runUnit(run: Run, step: RunStep, id: UnitId, slots: Slots): Promise<void> {
  const { log, checkoutChoice, learning } = run;
  log.signal.throwIfAborted();
  log.emit({ type: 'unit-started', ...id });

  let checkout: Checkout | undefined;
  let unit: Unit | undefined;
  let ending: Ending;
  try {
    checkout = await checkoutChoice.open(step, id);
    unit = openUnit(run, step, id, checkout, slots);
    ending = await workOn(unit, run.budget);
  } catch (error) {
    ending = endedBy(error, log);
  }

  try {
    await endUnit(run, step, id, ending.outcome, unit);
  } finally {
    if (checkout) checkoutChoice.close(step, checkout);
  }
  if (ending.interruption) throw ending.interruption;
  if (unit && ending.history) await learning.settle(unit.task, ending.history);
}

/** One attempt, and then repairs until the work has landed or nothing more can be done. */
async function workOn(unit: Unit, budget: Run['budget']): Promise<Ending> {
  const deadline = new Deadline(timeoutOf(unit.task.step), unit.log.signal);
  const first = await attempt(unit, { number: 0, deadline }).finally(() => deadline.dispose());
  const last = first.failure ? await repair(unit, first.failure, budget) : first;
  return endingOf(unit, last);
}
