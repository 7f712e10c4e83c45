// The one place that decides whether a run may pay for lessons, while it runs and after it.
import type { Settings } from '../../base/settings';
import { CutOff } from '../../lessons/distil';
import { MAX_ASKINGS } from '../../lessons/learnt';
import type { FailedRunRecord } from '../../lessons/lesson';
import { getFailureLessonStore } from '../../lessons/store';
import type { Reply } from '../../providers/provider';
import type { RunState } from '../record/state';

/** Someone who stopped a run, refused it a repair or a plan, or capped it wants nothing more spent on it. */
const ENDS_SPENDING = ['cancelled', 'approval_required', 'budget_exhausted'];

export function mayDistil({ error, steps }: RunState, { learn }: Pick<Settings, 'learn'>): boolean {
  const codes = [...steps.values()].flatMap((step) => [
    step.error?.code,
    ...[...step.units.values()].map(({ code }) => code),
  ]);
  return learn && ![error?.code, ...codes].some((code) => code && ENDS_SPENDING.includes(code));
}

/** Whether a run that has ended left failures to distil. */
export function shouldDistilAfter(run: RunState, settings: Pick<Settings, 'learn'>): boolean {
  const isLeft = (failure: FailedRunRecord): boolean => failure.runId === run.runId && isWorthAsking(failure);
  return mayDistil(run, settings) && getFailureLessonStore().getPendingFailures(run.workspace).some(isLeft);
}

/**
 * Whether to distil a failure unasked. Not one on which answers were wasted already. Nor one that no repair followed:
 * its lesson would be unproven, and only a repair is given such a lesson.
 */
export function isWorthAsking({ missed, fix, attempts }: FailedRunRecord): boolean {
  return (missed?.answers ?? 0) < MAX_ASKINGS && (fix !== undefined || attempts !== 1);
}

export function wholeText({ text, cutOff }: Reply): string {
  if (cutOff) throw new CutOff();
  return text;
}
