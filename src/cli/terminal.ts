import type { Outcome } from './outcome';
import { escapeSteering, type Line, paint, render } from './style';

/** All that a command writes passes through here. Results go to standard output; progress and errors do not. */
export class Terminal {
  /** Whether progress can be redrawn in place. */
  readonly isLive: boolean;
  /** Whether somebody is there to answer. */
  readonly canAsk: boolean;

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
    for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  }

  /** Tells a person what is happening. */
  say(...lines: Line[]): void {
    if (!this.isJson) write(process.stderr, lines);
  }

  /** Tells a program what is happening. */
  emit(event: object): void {
    if (this.isJson) process.stdout.write(`${escapeSteering(JSON.stringify(event))}\n`);
  }

  /** Tells either of something that did not stop the command. */
  warn(text: string): void {
    this.emit({ type: 'notice', text, at: Date.now() });
    this.say(paint('yellow', text));
  }

  /** Resolves once the last byte has been taken, however slow the reader. */
  async finish({ result, error, lines = [] }: Outcome): Promise<void> {
    if (result ?? error) this.emit({ type: 'end', result, error });
    if (!this.isJson) write(process.stdout, lines);
    if (error) this.say([paint('red', error.message), paint('dim', ` [${error.code}]`)], error.hint);
    const streams = [process.stdout, process.stderr];
    await Promise.all(streams.map((stream) => new Promise((flushed) => stream.write('', flushed))));
  }
}

export function textFor(stream: NodeJS.WriteStream, lines: Line[]): string {
  const inColour = stream.isTTY === true && !process.env.NO_COLOR && stream.hasColors();
  return lines.map((line) => render(line, inColour)).join('\n');
}

function write(stream: NodeJS.WriteStream, lines: Line[]): void {
  if (lines.length > 0) stream.write(`${textFor(stream, lines)}\n`);
}
