import { GuardedShell } from '../../workspace/shell/guarded-shell';
import type { ProtectedFiles } from '../../workspace/protect/protected-files';
import type { Checkout } from '../../workspace/checkout/checkout';
import type { RunStep } from '../record/events';
import type { Run } from '../run';
import { MAY_HOLD_A_SAVE } from './put-back';
import { sandboxOf } from './sandboxing';

/** Where a step's commands run: its checks, its agent's commands, and the command that makes its list. */
export function shellFor(
  run: Pick<Run, 'log' | 'host' | 'hiddenEnv'>,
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
