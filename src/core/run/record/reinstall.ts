import { hasRedaction, redact } from '../../base/redact';
import { oneLine } from '../../base/text';
import { withDeadline } from '../../base/time';
import type { Blobs } from '../../workspace/checkout/blobs';
import type { FileChange } from '../../workspace/checkout/changes';
import { manifestChanges } from '../../workspace/setup';
import { runCommand } from '../../workspace/shell/commands';
import type { RunError } from './events';
import type { RunState } from './state';

const TIMEOUT_MS = 600_000;

/** Once the user has taken `changes` out or put them in again: runs the run's own `setup`, if they bear on it. */
export async function reinstall(
  { workspace, setups }: RunState,
  changes: FileChange[],
  blobs: Blobs,
): Promise<RunError | undefined> {
  for (const { command, sandbox, hiddenEnv } of manifestChanges(changes, blobs).length > 0 ? setups.values() : []) {
    const failed = (why: string): RunError => ({
      code: 'run_failed',
      message: `The files are done, but the installed packages may not match them. ${why}`,
      hint: `Run \`${command}\` yourself.`,
      retryable: false,
    });
    if (hasRedaction(command))
      return failed('The command that installs them held a secret, which the journal does not keep.');

    const options = {
      cwd: workspace,
      hiddenEnv,
      sandbox: sandbox && { ...sandbox, root: workspace, workspace },
    };
    const { exitCode, output } = await withDeadline(TIMEOUT_MS, undefined, ({ signal }) =>
      runCommand(command, { ...options, signal }),
    );
    if (exitCode !== 0) return failed(oneLine(redact(output).slice(-300), 300));
  }
  return undefined;
}
