import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { abortable, sleep, SurfaceError } from '../core';
import type { Line } from './style';
import { type Terminal, textFor } from './terminal';

/** Lines that were typed before the question are read and dropped in this time. They are no answer to it. */
const TYPE_AHEAD_MS = 50;

/** One line from the user, or undefined once their input has ended. */
export async function ask(question: Line, signal: AbortSignal): Promise<string | undefined> {
  if (process.stdin.readableEnded) return undefined;
  // The terminal itself edits the line, so Ctrl-C stays a signal.
  const reader = createInterface({ input: process.stdin, terminal: false });
  const ended = once(reader, 'close').then(() => undefined);
  let answer: string | undefined;
  try {
    await sleep(TYPE_AHEAD_MS, signal);
    process.stderr.write(textFor(process.stderr, [[question, ' ']]));
    const typed = once(reader, 'line').then(([line]) => String(line).trim());
    return (answer = await abortable(Promise.race([typed, ended]), signal));
  } finally {
    if (answer === undefined) process.stderr.write('\n');
    reader.close();
  }
}

/** Only a yes agrees. */
export async function confirm(terminal: Terminal, question: string): Promise<boolean> {
  return terminal.canAsk && /^y(es)?$/i.test((await ask(`${question} [y/N]`, terminal.signal)) ?? '');
}

export function notAgreed(what: string): SurfaceError {
  return new SurfaceError('approval_required', `${what} needs your consent.`, { hint: 'Add --yes to give it.' });
}
