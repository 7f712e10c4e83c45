import { describeApproval, type PendingApproval, takesComment } from '../../core';
import { askText, pickRun } from '../dialogs/asking';
import { DOUBLE_CLICK_MS, isSecondClick } from '../dialogs/double-click';
import { pick } from '../dialogs/menu';
import { notify } from '../dialogs/problems';
import { assertTrusted } from '../folders';
import { carryOn, failedUnder } from '../running/resuming';
import { hasRest } from '../running/trials';
import type { Uses } from '../services';
import type { Subject } from '../views/tree';

/** Stops one run, or all of this window's. */
export function stop({ runner }: Uses<'runner'>, subject?: Subject): void {
  if (isRepeat(subject)) return;
  const all = runner.stoppable;
  // The button in the view's title is handed whichever row has the focus, which may be an old run's.
  const ids = subject?.run && all.includes(subject.run.runId) ? [subject.run.runId] : all;
  if (ids.length === 0) notify('Information', 'No run is under way in this window.');
  for (const id of ids) runner.stop(id);
}

export async function resumeRun(darn: Uses<'history' | 'runner'>, subject?: Subject): Promise<void> {
  assertTrusted();
  if (!isRepeat(subject)) await carryOn(darn, await pickRun(darn, subject, 'resume'));
}

/** On the row of a unit, a group or a step, only what failed there. On a run, also all that its failures held up. */
export async function retryFailed(darn: Uses<'history' | 'runner'>, subject?: Subject): Promise<void> {
  assertTrusted();
  if (isRepeat(subject)) return;
  const run = await pickRun(darn, subject, 'retry');
  if (!run || (subject?.step === undefined && !hasRest(run))) return carryOn(darn, run);
  const units = failedUnder(run, subject);
  if (units.length > 0) await carryOn(darn, run, { units });
  // A step can fail before it has any unit.
  else if (!subject?.unit && !subject?.cause && !hasRest(run)) await carryOn(darn, run);
}

export async function approve({ approvals }: Uses<'approvals'>, subject?: Subject): Promise<void> {
  // Even a lone request is shown first, so that a command typed blind approves nothing.
  const request = subject?.request ?? (await pickRequest({ approvals }, 'Approve which request?'));
  if (!request) return;
  if (subject?.request) approvals.approveRow(request);
  // A list cuts a command off at its edge.
  else if (request.kind === 'command') approvals.showModal(request);
  else approvals.answer(request, { decision: 'approve' });
}

export async function deny(darn: Uses<'approvals'>, subject?: Subject): Promise<void> {
  if (subject?.request && isSecondClick('deny')) return;
  const request = subject?.request ?? (await pickRequest(darn, 'Deny which request?'));
  if (!request) return;
  const prompt = 'Tell the agent why, or what to do instead. This may be left empty.';
  const comment = takesComment(request) ? await askText({ title: 'Deny', prompt, optional: true }) : '';
  if (comment !== undefined) darn.approvals.answer(request, { decision: 'deny', comment: comment.trim() || undefined });
}

export function showApproval({ approvals }: Uses<'approvals'>, subject?: Subject): void {
  const request = subject?.request ?? approvals.pending[0];
  if (request) approvals.showModal(request);
}

/** Stop, Resume and Retry take each other's place on a run's rows. */
function isRepeat(subject: Subject | undefined): boolean {
  return !!subject?.run && 'key' in subject && isSecondClick(subject.run.runId);
}

/** Enter, pressed twice to run the command, must not pick a request too. */
async function pickRequest(
  { approvals }: Uses<'approvals'>,
  placeHolder: string,
): Promise<PendingApproval | undefined> {
  const choices = approvals.pending.map((request) => {
    const { question, brief } = describeApproval(request);
    return {
      label: question,
      description: approvals.describe(request).origin,
      detail: brief.join(' · '),
      value: request,
    };
  });
  if (choices.length === 0) return void notify('Information', 'Nothing waits for approval.');
  const shownAt = performance.now();
  const request = await pick(choices, placeHolder);
  return request && performance.now() - shownAt < DOUBLE_CLICK_MS ? pickRequest({ approvals }, placeHolder) : request;
}
