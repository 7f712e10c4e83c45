import { abortable, EXIT_CODES, exitCodeForError, sleep, SurfaceError } from '../core';
import type { Outcome } from './outcome';
import { runProgram } from './program/program';
import { Terminal } from './terminal';

/** npm passes a Ctrl-C on to a child that has had it already, so two signals this close are one. */
const ECHO_MS = 100;
/** How long a command that was told to stop still waits for its reader. */
const LAST_FLUSH_MS = 10_000;

void main(process.argv.slice(2));

async function main(args: string[]): Promise<void> {
  const flags = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  const terminal = new Terminal(flags.includes('--json'), watchSignals());
  const stray = new Promise<never>((_, reject) => process.on('uncaughtException', reject));
  const outcome = await Promise.race([runProgram(args, terminal), stray]).catch(failed);
  const flushed = terminal.finish(outcome);
  const error = await abortable(flushed, terminal.signal).catch(() =>
    Promise.race([flushed, sleep(LAST_FLUSH_MS).then(quit)]),
  );
  // Idle connections and timers would keep the process for seconds.
  process.exit(error ? exitCodeForError(new SurfaceError(error.code, error.message, error)) : EXIT_CODES.ok);
}

async function failed(error: unknown): Promise<Outcome> {
  return (await import('./failed')).outcomeOf(error);
}

function quit(): never {
  process.exit(EXIT_CODES.cancelled);
}

/** The first signal asks for a clean stop. A second Ctrl-C does not wait for it. */
function watchSignals(): AbortSignal {
  const controller = new AbortController();
  let firstAt = Infinity;
  const stop = (name: NodeJS.Signals): void => {
    if (name !== 'SIGHUP' && Date.now() - firstAt > ECHO_MS) quit();
    firstAt = Math.min(firstAt, Date.now());
    const hint = 'Run the command again when you are ready.';
    controller.abort(new SurfaceError('cancelled', 'The command was cancelled.', { hint, retryable: true }));
  };
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, stop);
  return controller.signal;
}
