import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { isWindows } from '../../base/platform';
import { endTree, withoutVariables } from '../../base/processes';
import { errnoOf } from '../../base/text';
import { abortable, within } from '../../base/time';
import { BoundedOutput, FirstBytes } from './output';
import type { Bounds } from './sandbox/rules';
import { assertSandbox, confine, type Sandbox } from './sandbox/sandbox';
import { asOneLine, CMD_ENV, lacksProgram, NOT_FOUND_EXIT, onDrive, Unrunnable } from './windows';

export interface CommandOptions {
  cwd: string;
  signal?: AbortSignal;
  /** Environment variables to leave out. */
  hiddenEnv?: readonly string[];
  /** Variables to add or replace. */
  env?: Record<string, string>;
  /** A file to which a line is added if this process dies while the command runs. */
  deathNote?: string;
  /** Also give standard output by itself, whole. */
  keepsStdout?: boolean;
  /** Also give this much of both outputs, as they came. */
  keepsBytes?: number;
  sandbox?: Sandbox & Omit<Bounds, 'cwd'>;
}

export interface CommandResult {
  /** -1 if it was aborted. */
  exitCode: number;
  /** The start and the end of both outputs, for people and models. */
  output: string;
  /** Present if it was asked for and is no more than `MAX_STDOUT_BYTES`. */
  stdout?: Buffer;
  /** Both outputs up to `keepsBytes`, and whether there was more. */
  whole?: string;
  isCut?: boolean;
  /** It printed more than can be kept, or than any command should, and was stopped. */
  isEndless?: boolean;
}

export const MAX_STDOUT_BYTES = 256 * 2 ** 20;
const MAX_OUTPUT_BYTES = 2 * 2 ** 30;

/** Runs `command` in the platform's shell, with no input. Its processes end with it. */
export async function runCommand(command: string, options: CommandOptions): Promise<CommandResult> {
  const { signal, keepsStdout, keepsBytes = 0 } = options;
  if (signal?.aborted) return { exitCode: -1, output: '' };
  if (options.sandbox) await assertSandbox();
  const start = starter(command, options);
  let child: ChildProcess;
  try {
    child = await start();
  } catch (error) {
    return notStarted(error);
  }
  const output = new BoundedOutput();
  for (const stream of [child.stdout, child.stderr]) stream?.on('data', (chunk: Buffer) => output.add(chunk));
  const stdout = new FirstBytes(MAX_STDOUT_BYTES, keepsStdout ? [child.stdout] : []);
  const both = new FirstBytes(keepsBytes, [child.stdout, child.stderr]);
  const closed = new Promise((resolve) => child.once('close', resolve));
  const exited = new Promise<number>((resolve) =>
    child.once('exit', (code, killer) => resolve(code ?? 128 + constants.signals[killer ?? 'SIGKILL'])),
  );

  const flooded = new Promise<'flooded'>((resolve) => {
    const look = (): void => void ((stdout.isCut || output.total > MAX_OUTPUT_BYTES) && resolve('flooded'));
    for (const stream of [child.stdout, child.stderr]) stream?.on('data', look);
  });

  const end = await abortable(Promise.race([exited, flooded]), signal).catch(() => -1);
  const exitCode = end === 'flooded' ? 128 + constants.signals.SIGKILL : end;
  if (child.pid) await endTree(child.pid, end === -1 || end === 'flooded');
  // The last of the output is waited for, but not a daemon that got away with the pipe.
  await within(500, closed);
  await nextTurn();
  for (const stream of child.stdio) stream?.destroy();
  const text = output.text() + (end === 'flooded' ? '\nIt printed too much, and was stopped.' : '');
  const isMissing =
    isWindows && exitCode === 1 && (await lacksProgram(command, text, options.cwd, environment(options)));
  return {
    exitCode: isMissing ? NOT_FOUND_EXIT : exitCode,
    output: text,
    ...((end === 'flooded' || stdout.isCut) && { isEndless: true }),
    ...(keepsStdout && !stdout.isCut && { stdout: stdout.bytes() }),
    ...(keepsBytes > 0 && { whole: both.bytes().toString(), isCut: both.isCut }),
  };
}

/**
 * Runs the command with both outputs on one pipe, which keeps their order, unless they must stay apart. Beside it a watcher waits on our end of
 * standard input, which the system closes however this process dies, and then kills the process group.
 */
const SUPERVISOR = `
darn_note=$1 darn_errors=$2
shift 2
exec 3<&0 </dev/null 4>&2 2>/dev/null
{ read -r _ <&3; echo >>"$darn_note"; kill -9 0; } >/dev/null 4>&- &
"$@" 2>&"$darn_errors" 3<&- 4>&-
code=$?
kill -9 $!
wait
exit $code`;

/** Throws if there is no sandbox to be had. What it returns rejects if the command cannot be started. */
function starter(command: string, options: CommandOptions): () => Promise<ChildProcess> {
  const { cwd, deathNote = '/dev/null', keepsStdout, sandbox } = options;
  const shell = ['/bin/sh', '-c', command];
  const confined = sandbox ? confine(shell, { ...sandbox, cwd }) : { argv: shell, env: {} };
  const env = { ...unfreezing(command), ...environment(options), ...confined.env };
  return async () => {
    const child = isWindows
      ? spawn(asOneLine(command), {
          cwd: await onDrive(cwd),
          env: { ...env, ...CMD_ENV },
          shell: true,
          windowsHide: true,
          stdio: ['ignore', 'pipe', 'pipe'],
        })
      : spawn('/bin/sh', ['-c', SUPERVISOR, 'sh', deathNote, keepsStdout ? '4' : '1', ...confined.argv], {
          cwd,
          env,
          detached: true,
          stdio: ['pipe', 'pipe', keepsStdout ? 'pipe' : 'ignore'],
        });
    await once(child, 'spawn');
    return child;
  };
}

function notStarted(error: unknown): CommandResult {
  if (error instanceof Unrunnable) return { exitCode: 126, output: error.message };
  const isTooLong = errnoOf(error) === 'E2BIG' || errnoOf(error) === 'ENAMETOOLONG';
  const why = isTooLong ? 'it is too long for a command line' : errnoOf(error);
  return { exitCode: isTooLong ? 126 : 127, output: `The command could not be started (${why}).` };
}

export const DEFAULT_ENV = {
  // npm's news of its own updates would make one failure look like two.
  npm_config_update_notifier: 'false',
  // Python would run its cached code for a file that was edited again within a second and kept its size.
  PYTHONDONTWRITEBYTECODE: '1',
};

/** With `CI` set, test runners neither watch for ever nor write new snapshots. */
export function environment({ hiddenEnv = [], env }: Pick<CommandOptions, 'hiddenEnv' | 'env'>): NodeJS.ProcessEnv {
  // The editor sets the last for its extension host. It would turn a project's Electron into plain Node.
  const kept = withoutVariables({ ...process.env, ...env }, [...hiddenEnv, 'ELECTRON_RUN_AS_NODE']);
  return { ...DEFAULT_ENV, ...kept, CI: process.env.CI || '1' };
}

/** Darn's `CI=1` would keep pnpm and Yarn from updating their lock files. npm warns of a setting that is not its own. */
function unfreezing(command: string): NodeJS.ProcessEnv {
  const forPnpm = /\bpnpm\b/.test(command) && {
    npm_config_frozen_lockfile: 'false',
    pnpm_config_frozen_lockfile: 'false',
  };
  return { YARN_ENABLE_IMMUTABLE_INSTALLS: 'false', ...forPnpm };
}
