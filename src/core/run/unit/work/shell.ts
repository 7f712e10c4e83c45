import { GuardedShell } from '../../../workspace/shell/guarded-shell';
import type { ProtectedFiles } from '../../../workspace/protect/protected-files';
import type { Checkout } from '../../../workspace/checkout/checkout';
import type { Bench } from '../../check/check';
import type { RunStep } from '../../record/events';
import type { RunLog } from '../../record/log';
import type { Host } from '../../request/host';
import { sandboxOf } from './sandboxing';

export const MAY_HOLD_A_SAVE =
  'What changed in your folder while a command ran there was put back. If some of it was yours, `darn reapply` or Reapply Changes brings it back.';

/** What a run's commands need of it. */
export interface ShellNeeds {
  log: RunLog;
  host: Pick<Host, 'settings'>;
  hiddenEnv: string[];
}

/** Where a step's commands run: its checks, its agent's commands, and the command that makes its list. */
export function shellFor(
  run: ShellNeeds,
  step: RunStep,
  checkout: Checkout,
  protectedFiles?: ProtectedFiles,
): GuardedShell {
  const { hiddenEnv, log } = run;
  const env = { DARN_RUN: log.state.runId };
  const sandbox = sandboxOf(run.host.settings, log.state, step);
  const onTakenBack = (): void => log.notice(MAY_HOLD_A_SAVE);
  return new GuardedShell({ checkout, blobs: log.blobs, protectedFiles, hiddenEnv, env, onTakenBack, sandbox });
}

/** Where a step's checks run when no unit is at work. */
export function benchFor(run: ShellNeeds, step: RunStep, checkout: Checkout): Bench {
  return { id: checkout.author, checkout, shell: shellFor(run, step, checkout) };
}
