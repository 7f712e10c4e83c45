import { setImmediate as nextTurn } from 'node:timers/promises';
import { errnoOf } from '../core';
import type { Outcome } from './outcome';
import { escapeSteering, type Line, paint, paintError, render } from './style';

/** All that a command writes passes through here. Results go to standard output; progress and errors do not. */
export class Terminal {
  /** Whether progress can be redrawn in place. */
  readonly isLive: boolean;
  /** Whether somebody is there to answer. */
  readonly canAsk: boolean;
  /** Why standard output could not be written, if it could not. */
  private lost?: string;

  constructor(
    readonly isJson: boolean,
    /** Aborts when the user asks the command to stop. */
    readonly signal: AbortSignal,
  ) {
    const { CI = '', TERM } = process.env;
    const isWatched = !isJson && process.stderr.isTTY === true && /^(0|false|)$/i.test(CI);
    this.isLive = isWatched && TERM !== 'dumb' && process.stderr.rows > 0;
    this.canAsk = isWatched && process.stdin.isTTY === true;
    // A reader that has gone, such as `head`, is no reason to end a run.
    process.stdout.on('error', (error) => errnoOf(error) !== 'EPIPE' && (this.lost ??= errnoOf(error)));
    process.stderr.on('error', () => {});
  }

  /** Tells a person what is happening. */
  say(...lines: Line[]): void {
    if (!this.isJson) write(process.stderr, lines);
  }

  /** Tells a program what is happening. */
  emit(event: object): void {
    if (this.isJson)
      process.stdout.write(`${escapeSteering(JSON.stringify(event)).replace(/#(?=\[|vso\[)/g, '\\u0023')}\n`);
  }

  /** Tells either of something that did not stop the command. */
  warn(text: string): void {
    this.emit({ type: 'notice', text, at: Date.now() });
    this.say(paint('yellow', text));
  }

  /** Waits for the last byte to be taken, however slow the reader. Gives the command's error, or one for a lost result. */
  async finish({ result, error, lines = [] }: Outcome): Promise<Outcome['error']> {
    if (result ?? error) this.emit({ type: 'end', result, error });
    if (!this.isJson) write(process.stdout, lines);
    if (error) this.say(paintError(error), error.hint);
    const streams = [process.stdout, process.stderr];
    await Promise.all(streams.map((stream) => new Promise((flushed) => stream.write('', flushed))));
    await nextTurn();
    if (!this.lost || error) return error;
    const message = `The result could not be written to standard output (${this.lost}).`;
    const hint = '`darn show` gives the result of a run again.';
    await new Promise((flushed) => process.stderr.write(`${message}\n${hint}\n`, flushed));
    return { code: 'path_not_allowed', message, hint, retryable: false };
  }
}

export function textFor(stream: NodeJS.WriteStream, lines: Line[]): string {
  const inColour = stream.isTTY === true && !process.env.NO_COLOR && stream.hasColors();
  const text = lines.map((line) => render(line, inColour)).join('\n');
  return process.env.GITHUB_ACTIONS || process.env.TF_BUILD ? withoutRunnerCommands(text) : text;
}

/** A CI runner obeys a line that begins as `::error::` does, and `##[error]` anywhere, in JSON too. */
function withoutRunnerCommands(text: string): string {
  return text.replace(/^([^\S\n]*):(?=:)/gm, '$1: ').replace(/##(?=\[|vso\[)/g, '## ');
}

function write(stream: NodeJS.WriteStream, lines: Line[]): void {
  if (lines.length > 0) stream.write(`${textFor(stream, lines)}\n`);
}
