import type { SandboxSettings } from '../../../base/settings';
import type { Sandbox } from '../../../workspace/shell/sandbox/sandbox';
import type { RunStep } from '../../record/events';
import type { RunState } from '../../record/state';

/** The sandbox of a step's commands, if it has one. A step can tighten what the user demands, and never loosen it. */
export function sandboxOf(
  settings: SandboxSettings,
  state: Pick<RunState, 'job' | 'steps'>,
  step: RunStep,
): Sandbox | undefined {
  const parent = step.addedBy === undefined ? undefined : state.steps.get(step.addedBy)?.step;
  const inherited = parent && sandboxOf(settings, state, parent);
  if (inherited) return { network: inherited.network && step.network !== false };
  if (settings.sandbox || state.job.sandbox) return { network: settings.network === true && step.network !== false };
  return step.sandbox
    ? { network: settings.network !== false && (step.network ?? settings.network ?? false) }
    : undefined;
}
