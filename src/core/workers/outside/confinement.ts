import type { AgentAccess } from '../../providers/agent-access';
import { DEFAULT_ENV } from '../../workspace/shell/commands';
import { assertSandbox, confine } from '../../workspace/shell/sandbox/sandbox';

/** Where an outside agent runs. In a sandbox it keeps the network, without which it could not reach its model. */
export function confinement(workspace: string, isSandboxed = false): AgentAccess {
  if (!isSandboxed) return { env: DEFAULT_ENV };
  return {
    env: DEFAULT_ENV,
    async confine(argv, needs) {
      await assertSandbox();
      return confine(argv, { ...needs, workspace, network: true });
    },
  };
}
