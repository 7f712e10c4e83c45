import type { AgentName } from '../../core/hooks/agents';
import { hookStatus, type HookStatus, installHooks, uninstallHooks } from '../../core/hooks/install';
import type { Outcome } from '../outcome';

export function status(): Outcome {
  const hooks = hookStatus(process.cwd());
  return { result: { hooks }, lines: hooks.map((one) => `${one.agent.padEnd(9)}${describe(one)}`) };
}

export async function change(verb: 'install' | 'uninstall', agents: AgentName[]): Promise<Outcome> {
  const lines = await (verb === 'install' ? installHooks : uninstallHooks)(process.cwd(), agents);
  return { ...status(), lines };
}

function describe({ agent, title, file, state, isInUse }: HookStatus): string {
  if (state === 'installed') return `${title} is hooked, in ${file}.`;
  if (state === 'broken') return `${title} has hooks that do not work. Mend them: darn hooks install ${agent}`;
  return `${title} is ${isInUse ? 'in use, and ' : ''}not hooked.`;
}
