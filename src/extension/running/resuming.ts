import { failureGroups, hasRedaction, noticeOfEdits, type RunState, type UnitId } from '../../core';
import { askText, offerToSave } from '../dialogs/asking';
import { askModal, notify } from '../dialogs/problems';
import type { Uses } from '../services';
import type { Subject } from '../views/tree';
import { failedUnits } from '../words/what-went-wrong';
import type { Resuming } from './runner';

/** Resumes a run for the user, after the questions that come first. */
export async function carryOn(
  darn: Uses<'history' | 'runner'>,
  run: RunState | undefined,
  given: Resuming = {},
): Promise<void> {
  if (!run || darn.history.live.has(run.runId)) return;
  // A button may outlast the failure that it was for.
  if (run.status === 'succeeded') return notify('Information', 'That run has nothing left to do.');
  if (run.status === 'running') return notify('Information', 'That run is under way already.');
  if (!(await offerToSave(run.workspace))) return;
  const reload = noticeOfEdits(run) !== undefined && (await askToReload());
  const inputs = reload === undefined ? undefined : await withSecrets(run, given.inputs);
  if (inputs) await darn.runner.resume(run, { ...given, inputs, reload });
}

/** `given`, and each other input that held a secret as the user gives it again. Nothing if they back out. */
export async function withSecrets(
  { job }: RunState,
  given: Record<string, string> = {},
): Promise<Record<string, string> | undefined> {
  const inputs = new Map(Object.entries(given));
  for (const [name, kept] of Object.entries(job.inputs)) {
    if (inputs.has(name) || !hasRedaction(kept)) continue;
    const prompt = 'This input held a secret, which the journal does not keep. Give it again.';
    const value = await askText({ title: name, prompt, password: true });
    if (value === undefined) return undefined;
    inputs.set(name, value);
  }
  return Object.fromEntries(inputs);
}

/** The failed units that a row stands for: one, a group's, a step's or the run's. */
export function failedUnder(run: RunState, { step, unit, cause }: Subject = {}): UnitId[] {
  if (cause !== undefined) {
    const group = failureGroups(run).find((one) => one.step === step && one.cause === cause);
    return group?.units.map((name) => ({ step: group.step, unit: name })) ?? [];
  }
  return failedUnits(run)
    .map((failed) => ({ step: failed.step, unit: failed.unit.name }))
    .filter((id) => id.step === (step ?? id.step) && id.unit === (unit?.name ?? id.unit));
}

async function askToReload(): Promise<boolean | undefined> {
  const detail = 'What is done stays done. The rest can follow the file as it is now, or as the run first read it.';
  const fresh = 'Use the New File';
  const choice = await askModal('Information', "The pipeline's file has changed.", detail, fresh, 'Keep the Old Steps');
  return choice === undefined ? undefined : choice === fresh;
}
