import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Interrupted } from '../../../base/failure';
import { findProgram } from '../../../base/processes';
import { messageOf, oneLine } from '../../../base/text';
import { underBubblewrap } from './bubblewrap';
import { type Bounds, rulesFor } from './rules';
import { underSeatbelt } from './seatbelt';

export interface Sandbox {
  network: boolean;
}

/** A command line, and the variables to add for it. */
export interface Confined {
  argv: string[];
  env: Record<string, string>;
}

const isMac = process.platform === 'darwin';
const PROBE_TIMEOUT_MS = 20_000;
const worksWith = new Set<string>();

/** The command line that runs `argv` inside the sandbox. Throws `dependency_missing` if there is none. */
export function confine(argv: string[], bounds: Bounds & Sandbox): Confined {
  const program = sandboxProgram();
  const { args, temporary } = (isMac ? underSeatbelt : underBubblewrap)(rulesFor(bounds), bounds);
  // Go, npm and uv fail where they cannot write their caches. With an empty one, `uv run` must not try to install.
  const caches = {
    GOCACHE: `${temporary}/go-build`,
    npm_config_cache: `${temporary}/npm`,
    UV_CACHE_DIR: `${temporary}/uv`,
  };
  const env = { TMPDIR: temporary, ...caches, ...(!bounds.network && { UV_NO_SYNC: '1' }) };
  return { argv: [program, ...args, ...argv], env };
}

/** Rejects with `dependency_missing` unless the sandbox works here. Otherwise its failure would pass for a command's. */
export async function assertSandbox(): Promise<void> {
  const program = sandboxProgram();
  if (worksWith.has(program)) return;
  const { args } = (isMac ? underSeatbelt : underBubblewrap)([], { cwd: '/', network: false });
  try {
    await promisify(execFile)(program, [...args, '/bin/sh', '-c', ':'], { timeout: PROBE_TIMEOUT_MS });
    worksWith.add(program);
  } catch (error) {
    throw unavailable(
      `it does not start here (${oneLine((error as { stderr?: string }).stderr || messageOf(error), 200)})`,
      isMac
        ? 'One sandbox cannot start inside another. Run Darn outside any.'
        : 'bubblewrap needs user namespaces. On Ubuntu 24.04, load the AppArmor profile bwrap-userns-restrict. In a container, allow them.',
    );
  }
}

function sandboxProgram(): string {
  if (!isMac && process.platform !== 'linux')
    throw unavailable('this system has none', 'Run Darn on Linux or macOS. On Windows, use WSL 2.');
  const program = findProgram(isMac ? '/usr/bin/sandbox-exec' : 'bwrap');
  if (program) return program;
  throw isMac
    ? unavailable('sandbox-exec was not found', 'It ships with macOS, in /usr/bin.')
    : unavailable('bubblewrap was not found', 'Install it, as with `sudo apt install bubblewrap`, then resume.');
}

function unavailable(why: string, hint: string): Interrupted {
  return new Interrupted('dependency_missing', `A sandbox was asked for, and ${why}.`, { hint });
}
