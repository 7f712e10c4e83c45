import { formatCost, formatDuration, isResumable, plural, progressOf, restOf, type RunState } from '../../core';
import { dotted } from '../words/screen-text';

/** How many units of a batch a trial takes. The manifest's command titles say so too. */
export const TRIAL_UNITS = 5;

/** Whether a run has left units untried on purpose, so that a plain resume would start all of them. */
export function hasRest(run: RunState): boolean {
  return isResumable(run) && [...run.steps.values()].some(({ isPaused }) => isPaused);
}

/** As `progressOf`, without the steps around the batch. */
export function trialProgress({ steps }: RunState): ReturnType<typeof progressOf> {
  return progressOf({ steps: new Map([...steps].filter(([, { step, units }]) => step.forEach && units.size > 0)) });
}

/** As in `52 files`. */
export function describeRest({ steps }: RunState): string {
  const paused = [...steps.values()].filter(({ isPaused }) => isPaused);
  const left = paused.reduce((sum, { units, done, failed, skipped }) => sum + units.size - done - failed - skipped, 0);
  return plural(left, paused[0]?.noun ?? 'file');
}

/** As in `about $1.40 · 2 min`. */
export function likelyRest(run: RunState): string | undefined {
  const rest = restOf(run);
  return (
    rest && `about ${dotted(run.usage.costUsd !== null && formatCost(rest.costUsd), formatDuration(rest.durationMs))}`
  );
}
