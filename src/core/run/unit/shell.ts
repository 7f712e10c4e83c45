import { GuardedShell } from '../../workspace/shell/guarded-shell';
import type { ProtectedFiles } from '../../workspace/protect/protected-files';
import type { Checkout } from '../../workspace/checkout/checkout';
import type { RunStep } from '../record/events';
import type { Run } from '../run';
import { sandboxOf } from './sandboxing';

/** Where a step's commands run: its checks, its agent's commands, and the command that makes its list. */
export function shellFor(run: Run, step: RunStep, checkout: Checkout, protectedFiles?: ProtectedFiles): GuardedShell {
  const { hiddenEnv, log, setAsideIn } = run;
  const env = { DARN_RUN: log.state.runId };
  const sandbox = sandboxOf(run.host.settings, log.state, step);
  return new GuardedShell({ checkout, blobs: log.blobs, protectedFiles, hiddenEnv, env, setAsideIn, sandbox });
}
