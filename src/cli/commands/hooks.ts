import { type AgentName, hookStatus, type HookStatus, installHooks, uninstallHooks } from '../../core';
import type { Outcome } from '../outcome';

export async function status(): Promise<Outcome> {
  const hooks = await hookStatus(process.cwd());
  return { result: { hooks }, lines: hooks.map((one) => `${one.agent.padEnd(9)}${describe(one)}`) };
}

export async function install(agents: AgentName[]): Promise<Outcome> {
  const lines = await installHooks(process.cwd(), agents);
  return { ...(await status()), lines };
}

export async function uninstall(agents: AgentName[]): Promise<Outcome> {
  const lines = await uninstallHooks(process.cwd(), agents);
  return { ...(await status()), lines };
}

function describe({ agent, title, file, state, isInUse }: HookStatus): string {
  if (state === 'installed') return `${title} is hooked, in ${file}.`;
  if (state === 'broken') return `${title} has hooks that do not work. Mend them: darn hooks install ${agent}`;
  return `${title} is ${isInUse ? 'in use, and ' : ''}not hooked.`;
}
