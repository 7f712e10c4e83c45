import { setImmediate as nextTurn } from 'node:timers/promises';
import { isSurfaceError, toErrorEnvelope } from '../../base/errors';
import { Interrupted } from '../../base/failure';
import { concurrencyOf } from '../../pipeline/pipeline';
import type { RunError, RunStep } from '../record/events';
import type { Run } from '../run';
import type { RunState, StepState, UnitState } from '../record/state';
import { listUnits } from './list';
import { withdrawGroup } from '../unit/landing/put-back';
import { completesGroup, groupOf, membersOf } from './step-groups';
import { divide, runUnit } from '../unit/run-unit';
import { Slots } from './slots';

/** Starts each step once all that it needs have ended, until none is left. What needs a paused step waits for a resume. */
export async function schedule(run: Run): Promise<void> {
  const running = new Map<StepState, Promise<unknown>>();
  const hasEnded = (id: string): boolean => {
    const { status = 'pending', isPaused = false } = run.log.state.steps.get(id) ?? {};
    return !isPaused && status !== 'pending' && status !== 'running';
  };
  do {
    for (const step of run.log.state.steps.values()) {
      if (step.status !== 'pending' || step.isPaused || running.has(step) || !step.needs.every(hasEnded)) continue;
      // The steps of a group share a checkout, so they take turns.
      if (membersOf(run.log.state, step.step).some((member) => running.has(member))) continue;
      running.set(
        step,
        runStep(run, step).finally(() => running.delete(step)),
      );
    }
  } while (running.size > 0 && (await Promise.race(running.values()).then(() => true)));
}

async function runStep(run: Run, state: StepState): Promise<void> {
  const { log } = run;
  const { step } = state;
  let ending: { reason?: string; error?: RunError; paused?: true } = {};
  try {
    log.signal.throwIfAborted();
    const blocker = blockerOf(log.state, state);
    if (blocker) ending = { reason: `"${blocker.step.id}" did not finish.` };
    else if ((await startStep(run, state)).leavesSome) ending = { paused: true };
  } catch (thrown) {
    const error = isSurfaceError(thrown) ? thrown : log.abort(thrown);
    ending = { reason: error.message, ...(error !== log.signal.reason && toErrorEnvelope(error)) };
  }
  if (groupOf(step) !== undefined) {
    if (state.done === 0)
      await withdrawGroup(run, step, state.failed > 0 ? 'fail' : 'pause').catch((error) => log.abort(error));
    if (state.done === 0 || completesGroup(log.state, step)) run.checkoutChoice.closeGroup(step);
  }
  log.emit({ type: 'step-ended', step: step.id, ...ending });
}

async function startStep(run: Run, state: StepState): Promise<{ leavesSome: boolean }> {
  const { shard, branch } = run.log.state.job;
  // A trial, a shard and a branch for each unit are about files, so the whole is not tried first.
  if (state.step.byFile !== undefined && (run.sweep.isTrial || shard || branch?.isPerUnit)) divide(run, state.step);
  // A resumed step keeps the units that it began with, so that its own output never becomes its input.
  const listing = state.isListed ? { units: [], passedOver: state.passedOver } : await listUnits(run, state.step);
  run.log.emit({ type: 'step-started', step: state.step.id, ...listing });
  await run.commits?.prepare?.(state);
  const { chosen, leavesSome } = run.sweep.share(state);
  await fanOut(run, state, chosen);
  return state.isListed ? { leavesSome } : startStep(run, state);
}

/** An optional step blocks nothing, but for the rest of its own group. */
function blockerOf(run: RunState, { step, needs }: StepState): StepState | undefined {
  const failedMember = membersOf(run, step).find(({ status }) => status === 'failed' || status === 'skipped');
  const needed = needs.flatMap((need) => run.steps.get(need) ?? []);
  return needed.find((other) => other.status !== 'done' && !other.step.optional) ?? failedMember;
}

/** Runs the chosen units, some at once. After an interruption it starts no more, and lets the rest land. */
async function fanOut(run: Run, { step, units }: StepState, chosen: UnitState[]): Promise<void> {
  const slots = new Slots(Math.min(concurrencyOf(step), chosen.length), run.sweep.mayHalt);
  const running = new Set<Promise<void>>();
  let interruption: Interrupted | undefined;
  const start = async (unit: string): Promise<void> => {
    await runUnit(run, step, { step: step.id, unit }, slots).catch((error: unknown) => {
      interruption ??= error instanceof Interrupted ? error : run.log.abort(error);
    });
    await nextTurn();
    slots.give();
  };
  for (const { name } of chosen) {
    await slots.take();
    interruption ??= step.forEach && run.sweep.halt;
    if (interruption) {
      slots.give();
      break;
    }
    const unit: Promise<void> = start(name).finally(() => running.delete(unit));
    running.add(unit);
  }
  slots.close();
  await Promise.all(running);
  if (interruption?.code === 'provider_unavailable') countSkipped(run, step, units);
  if (interruption) throw interruption;
}

function countSkipped(run: Run, step: RunStep, units: StepState['units']): void {
  const gates = new Set(run.modelsOf(step).map((model) => run.pool.opened(model)?.gate));
  for (const { status } of units.values()) {
    if (status === 'pending' || status === 'skipped') for (const gate of gates) if (gate) gate.totals.skipped++;
  }
}
