import { statSync } from 'node:fs';
import { hostname, uptime } from 'node:os';
import { errnoOf } from './text';

export const isWindows = process.platform === 'win32';

/** A process of another user counts too. */
export function isRunning(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return errnoOf(error) === 'EPERM';
  }
}

/** Tells this process from an earlier one with the same id, as each start of a container has. */
const STARTED = Math.round(performance.timeOrigin).toString(36);

/** Names this process in a file or in a file's name, for `isAlive`. */
export function processMark(): string {
  return `${process.pid} ${machineName()} ${STARTED}`;
}

/** Whether the process that left `mark` in `file` still runs. */
export function isAlive(mark: string, file: string): boolean {
  const [pid, machine, started] = mark.split(' ');
  // A process id means nothing on another machine, or from before this one started.
  if (machine !== machineName() && machine !== hostname()) return false;
  if (Number(pid) === process.pid) return started === STARTED;
  const leftAt = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return leftAt >= Date.now() - (uptime() + 60) * 1000 && isRunning(Number(pid));
}

/** A Mac's host name changes with the network. */
function machineName(): string {
  return process.platform === 'darwin' ? 'mac' : hostname();
}

export function isDiskFull(error: unknown): boolean {
  return ['ENOSPC', 'EDQUOT', 'EFBIG'].includes(errnoOf(error) ?? '');
}
