// What Darn keeps about hooks. It is all in the user's own home, so no repository can switch a hook on.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { homePath } from '../base/paths';
import { isWindows } from '../base/platform';
import { runsFolder } from '../run/record/runs-folder';
import type { AgentName } from './agents';

/** The script that every hook calls. Its path stays the same when Darn or Node is updated. */
export function launcherFile(): string {
  return homePath(isWindows ? 'darn-hook.cmd' : 'darn-hook');
}

/** This file says that the user installed an agent's hooks in a workspace. */
export function consentFile(workspace: string, name: AgentName): string {
  return join(runsFolder(workspace), `hooked-${name}`);
}

export function isHooked(workspace: string, name: AgentName): boolean {
  return existsSync(consentFile(workspace, name));
}
