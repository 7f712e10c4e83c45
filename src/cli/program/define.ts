import { type Command, InvalidArgumentError } from 'commander';
import { didYouMean } from '../../core';
import type { Outcome } from '../outcome';
import type { Terminal } from '../terminal';

/** What carries a command out. It is called with the command's arguments, then its flags, then the terminal. */
export type Action = (...given: never[]) => Outcome | Promise<Outcome>;

/** Gives commander an action whose code is loaded only when its command is chosen. `afterwards` follows, however it ends. */
export type Act = <Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, Action> & { afterwards?: (terminal: Terminal) => void }>,
  name: Name,
) => (...given: unknown[]) => Promise<void>;

export function define(parent: Command, usage: string, description: string, ...examples: string[]): Command {
  const lines = examples.map((example) => `  darn ${example}`).join('\n');
  return parent.command(usage).description(description).addHelpText('after', `\nExample:\n${lines}`);
}

export const REPORT = [
  '--report <file>',
  'write a report: .md for Markdown, .xml for JUnit, .json for merge (repeatable)',
  repeated,
] as const;

export function withModelFlags(command: Command): Command {
  return command
    .option('-m, --model <provider/model>', 'the model to use; repeat it to add fallbacks', repeatedFilled)
    .option('--max-cost <usd>', 'stop, resumably, once the run has cost this much', dollars)
    .option('--max-tokens <count>', 'stop, resumably, once the run has used this many', wholeNumber)
    .option(
      '--max-requests <count>',
      'stop, resumably, once the run has made this many requests to models',
      wholeNumber,
    );
}

/** For an option that may be given several times. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function namedValue(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const at = text.indexOf('=');
  if (at < 1) throw new InvalidArgumentError('Write it as name=value.');
  return { ...earlier, [text.slice(0, at)]: text.slice(at + 1) };
}

export function wholeNumber(text: string): number {
  if (!/^[1-9]\d{0,14}$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}

function dollars(text: string): number {
  const usd = Number(text.replace(/^\$/, ''));
  if (!(usd > 0 && Number.isFinite(usd))) throw new InvalidArgumentError('Give an amount above 0, such as 2.50.');
  return usd;
}

export function shard(text: string): { index: number; count: number } {
  const [, index, count] = /^(\d+)\/(\d+)$/.exec(text) ?? [];
  if (!count) throw new InvalidArgumentError('Write it as i/n, such as 2/4.');
  return { index: Number(index), count: Number(count) };
}

export function oneOf(...words: string[]): (text: string) => string {
  return (text) => {
    if (words.includes(text)) return text;
    throw new InvalidArgumentError(
      `Use ${words.slice(0, -1).join(', ')} or ${words.at(-1)}.${didYouMean(text, words)}`,
    );
  };
}

export function repeatedFilled(value: string, earlier?: string[]): string[] {
  return repeated(filled(value), earlier);
}

export function filled(text: string): string {
  if (!text.trim()) throw new InvalidArgumentError('It cannot be empty.');
  return text;
}
