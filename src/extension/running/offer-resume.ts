import { setTimeout as sleep } from 'node:timers/promises';
import { isResumable, plural, progressOf, type RunState } from '../../core';
import { buttonsFor, titleOf } from '../dialogs/endings';
import type { RunRef } from './history';
import { notify } from '../dialogs/problems';
import type { Uses } from '../services';

/** After a reload, the old window may need this long to end its commands and let go of its runs. */
const PATIENCE_SECONDS = 20;

/** Says, once, that a run was cut short with its window. */
export async function offerResume(
  { history, leftOpen, runner, lifetime }: Uses<'history' | 'leftOpen' | 'runner' | 'lifetime'>,
  ref: RunRef,
): Promise<void> {
  // Its journal may have made way for newer ones.
  const read = (): Promise<RunState | undefined> => history.read(ref).catch(() => undefined);
  let run = await read();
  for (let waited = 0; run?.status === 'running' && waited < PATIENCE_SECONDS; waited++) {
    await sleep(1000);
    run = await read();
  }
  const isTaken = run?.status === 'running' || runner.stoppable.includes(ref.runId) || !leftOpen.has(ref);
  if (isTaken || lifetime.closing.aborted) return;
  leftOpen.mark(ref, false);
  if (!run || !isResumable(run)) return;
  const { done, total } = progressOf(run);
  const what = run.status === 'stopped' ? 'was waiting to resume' : 'was cut short';
  const { carryOn, report } = buttonsFor(run);
  notify('Warning', `${titleOf(run)} ${what} when its window closed, with ${done} of ${plural(total, 'unit')} done.`, [
    carryOn,
    report,
  ]);
}
