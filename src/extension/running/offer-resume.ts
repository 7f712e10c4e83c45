import { setTimeout as sleep } from 'node:timers/promises';
import { isResumable, plural, progressOf } from '../../core';
import { buttonsFor, titleOf } from '../dialogs/endings';
import { notify } from '../dialogs/problems';
import type { Uses } from '../services';
import type { RunRef } from './history';
import { isLeftOpen, markOpen } from './left-open';

/** After a reload, the old window may need this long to end its commands and let go of its runs. */
const PATIENCE_SECONDS = 20;

/** Says, once, that a run was cut short with its window. */
export async function offerResume(
  { history, runner, lifetime }: Uses<'history' | 'runner' | 'lifetime'>,
  ref: RunRef,
): Promise<void> {
  let run = await history.read(ref);
  for (let waited = 0; run.status === 'running' && waited < PATIENCE_SECONDS; waited++) {
    await sleep(1000);
    run = await history.read(ref);
  }
  const isTaken = run.status === 'running' || runner.stoppable.includes(ref.runId) || !isLeftOpen(ref);
  if (isTaken || lifetime.closing.aborted) return;
  markOpen(ref, false);
  if (!isResumable(run)) return;
  const { done, total } = progressOf(run);
  const what = run.status === 'stopped' ? 'was waiting to resume' : 'was cut short';
  const { carryOn, report } = buttonsFor(run);
  notify('Warning', `${titleOf(run)} ${what} when its window closed, with ${done} of ${plural(total, 'unit')} done.`, [
    carryOn,
    report,
  ]);
}
