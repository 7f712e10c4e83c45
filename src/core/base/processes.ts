import { execFile } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { promisify } from 'node:util';
import { isWindows } from './platform';

/** The full path of a program on the PATH. Relative entries are passed over: they would lead into the workspace. */
export function findProgram(name: string, path = process.env.PATH ?? ''): string | undefined {
  const files = isAbsolute(name) ? [name] : path.split(delimiter).map((folder) => join(folder, name));
  const endings = isWindows && !/\.(?:exe|cmd|bat)$/i.test(name) ? ['.exe', '.cmd', '.bat'] : [''];
  return files
    .filter((file) => isAbsolute(file))
    .flatMap((file) => endings.map((ending) => file + ending))
    .find(isProgram);
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** Ends the process group that `pid` leads, and while it is running all that descend from it. */
export async function endTree(pid: number, isRunning: boolean): Promise<void> {
  if (!isWindows) killGroups(isRunning ? await groupsBelow(pid) : [pid]);
  else if (isRunning) await outputOf('taskkill', ['/pid', String(pid), '/t', '/f']);
}

export function killGroups(groups: Iterable<number>): void {
  for (const group of groups) {
    try {
      process.kill(-group, 'SIGKILL');
    } catch {
      // It has ended already.
    }
  }
}

/** A leader's process group, and those that its descendants founded, as test runners do for browsers. */
export async function groupsBelow(leader: number): Promise<Set<number>> {
  const table = await outputOf('ps', ['-A', '-o', 'pid=', '-o', 'ppid=', '-o', 'pgid=']);
  const rows = table.split('\n').map((row) => row.trim().split(/\s+/).map(Number));
  const pids = new Set([leader]);
  const groups = new Set([leader]);
  for (const member of pids) {
    for (const [pid, parent, group] of rows) {
      if (pid && group && (parent === member || group === member)) {
        pids.add(pid);
        groups.add(group);
      }
    }
  }
  return groups;
}

async function outputOf(program: string, args: string[]): Promise<string> {
  const result = await promisify(execFile)(program, args, { windowsHide: true, timeout: 5000 }).catch(() => undefined);
  return result?.stdout ?? '';
}

/** `env` without the `hidden` variables, but for those that are `kept`. Windows takes a name in either letter case. */
export function withoutVariables(
  env: NodeJS.ProcessEnv,
  hidden: readonly string[],
  kept: readonly string[] = [],
): NodeJS.ProcessEnv {
  const isAmong = (names: readonly string[], name: string): boolean =>
    names.some((one) => (isWindows ? one.toUpperCase() === name.toUpperCase() : one === name));
  return Object.fromEntries(Object.entries(env).filter(([name]) => !isAmong(hidden, name) || isAmong(kept, name)));
}

/** A git hook that starts Darn passes these on, and they would point every git command at the hook's own repository. */
export const GIT_PLACE_VARIABLES = ['GIT_DIR', 'GIT_WORK_TREE', 'GIT_INDEX_FILE', 'GIT_PREFIX', 'GIT_COMMON_DIR'];
