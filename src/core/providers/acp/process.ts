import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import type { Writable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import type { AnyMessage, Stream } from '@agentclientprotocol/sdk';
import { objectIn } from '../../base/json';
import { isWindows } from '../../base/platform';
import { endTree, groupsBelow, killGroups } from '../../base/processes';
import { messageOf } from '../../base/text';
import { within } from '../../base/time';
import type { Launch } from './launch';

const MAX_MESSAGE_CHARS = 32 * 2 ** 20;
const NOISE_CHARS = 2000;
/** An idle agent may be saving its own state. */
const GRACE_MS = 500;

/**
 * Runs the agent beside a watcher on descriptor 3, which the system closes however Darn dies. Each line that the
 * watcher reads names the file in which to note that death. It then kills all that the agent started.
 */
const SUPERVISOR = `
darn_end() { for child in $(pgrep -P "$1"); do [ "$child" = "$darn_self" ] || (kill -STOP "$child"; darn_end "$child"; kill -9 "$child"); done; }
{
  darn_self=$(exec /bin/sh -c 'echo $PPID') darn_note=/dev/null
  while IFS= read -r line; do darn_note=$line; done
  darn_end $$
  echo >>"$darn_note"
  kill -9 0
} <&3 >/dev/null 2>&1 &
"$@" 3<&-
code=$?
kill -9 $!
wait 2>/dev/null
exit $code`;

/** An agent's process, and the protocol's messages on its standard input and output. */
export class AgentProcess {
  readonly stream: Stream;
  /** Resolves to how it ended. */
  readonly exited: Promise<string>;
  /** The end of what it wrote that was no message. */
  noise = '';
  private readonly child: ChildProcessWithoutNullStreams;
  private isRunning = true;
  private ending?: Promise<void>;

  constructor(launch: Launch) {
    const child = start(launch);
    this.child = child;
    for (const stream of child.stdio) stream?.on('error', () => {});
    child.stderr.setEncoding('utf8').on('data', (text: string) => this.overhear(text));
    this.exited = new Promise<string>((resolve) => {
      child.on('error', (error) => resolve(messageOf(error)));
      child.on('exit', (code, signal) => resolve(signal ? `signal ${signal}` : `exit code ${code}`));
    }).finally(() => (this.isRunning = false));
    this.stream = {
      writable: new WritableStream({ write: (message) => void child.stdin.write(`${JSON.stringify(message)}\n`) }),
      readable: ReadableStream.from(this.messages()),
    };
  }

  noteDeathIn(file = '/dev/null'): void {
    (this.child.stdio[3] as Writable | undefined)?.write(`${file}\n`);
  }

  /** Ends it, and all that it started. */
  end({ isIdle = false } = {}): Promise<void> {
    return (this.ending ??= this.kill(isIdle));
  }

  /** Waits a moment for it to end by itself. */
  settled(): Promise<string | undefined> {
    return within(GRACE_MS, this.exited);
  }

  private async kill(isIdle: boolean): Promise<void> {
    const { child } = this;
    if (child.pid === undefined) return;
    if (isIdle && this.isRunning && !isWindows) {
      // Once it has gone, nothing leads to what it started.
      const groups = await groupsBelow(child.pid);
      child.stdin.end();
      await this.settled();
      killGroups(groups);
    } else await endTree(child.pid, this.isRunning);
    // On Windows that takes taskkill, which may fail. The agent then ends when its input does.
    child.kill('SIGKILL');
    await this.exited;
    for (const stream of child.stdio) stream?.destroy();
  }

  /** The SDK's own reader answers a banner or a log line with an error, which not every agent survives. */
  private async *messages(): AsyncGenerator<AnyMessage, void> {
    let line = '';
    for await (const text of this.child.stdout.setEncoding('utf8') as AsyncIterable<string>) {
      const [first = '', ...others] = text.split('\n');
      line += first;
      for (const next of others) {
        const message = messageIn(line);
        if (message) yield message;
        else this.overhear(`${line}\n`);
        line = next;
      }
      if (line.length > MAX_MESSAGE_CHARS) throw new Error('it wrote a line of over 32 MB');
    }
  }

  private overhear(text: string): void {
    this.noise = (this.noise + stripVTControlCharacters(text)).slice(-NOISE_CHARS);
  }
}

function start({ argv, env, cwd }: Launch): ChildProcessWithoutNullStreams {
  const [program = '', ...args] = argv;
  if (!isWindows) {
    const stdio = ['pipe', 'pipe', 'pipe', 'pipe'] satisfies 'pipe'[];
    return spawn('/bin/sh', ['-c', SUPERVISOR, 'sh', ...argv], { cwd, env, detached: true, stdio });
  }
  // npm installs a program as a batch file, which only cmd.exe can start.
  const line = argv.map((word) => `"${word.replaceAll('"', '""')}"`).join(' ');
  const options = { cwd, env, windowsHide: true };
  return /\.exe$/i.test(program) ? spawn(program, args, options) : spawn(line, { ...options, shell: true });
}

/** A progress mark with no line break may come before it. */
function messageIn(line: string): AnyMessage | undefined {
  const value = objectIn(line.slice(line.indexOf('{')));
  return value?.jsonrpc === '2.0' ? (value as AnyMessage) : undefined;
}
