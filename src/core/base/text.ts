import { redact } from './redact';

import { closest, distance } from 'fastest-levenshtein';

/** Shortens text to `max` characters by cutting its middle. More of the end stays, since logs fail at the end. */
export function clipMiddle(text: string, max: number): string {
  if (text.length <= max) return text;
  const mark = (count: number): string => `\n[… ${count} characters left out …]\n`;
  const kept = Math.max(0, Math.floor(max) - mark(text.length).length);
  const head = Math.floor(kept / 3);
  return (text.slice(0, head) + mark(text.length - kept) + text.slice(text.length - (kept - head))).toWellFormed();
}

/** Text as one line of at most `max` characters. A line that is cut is redacted first: half a secret goes unrecognised. */
export function oneLine(text: string, max = 120): string {
  const whole = text.trim().replace(/\s+/g, ' ');
  const line = whole.length > max ? redact(whole.slice(0, max + 2000)) : whole;
  return line.length > max ? `${line.slice(0, max - 1).toWellFormed()}…` : line;
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;
}

/** The first few names, and how many more there are. */
export function listed(names: readonly string[], most = 5): string {
  const more = names.length > most ? ` and ${(names.length - most).toLocaleString('en-US')} more` : '';
  return names.slice(0, most).join(', ') + more;
}

export function formatBytes(bytes: number): string {
  return bytes >= 1e9 ? `${(bytes / 1e9).toFixed(1)} GB` : `${Math.round(bytes / 1e6)} MB`;
}

/** ` Did you mean "x"?` when one of `known` is close to `typed`, else nothing. */
export function didYouMean(typed: string, known: readonly string[]): string {
  if (known.length === 0) return '';
  const word = typed.toLowerCase();
  const lowered = known.map((name) => name.toLowerCase());
  const best = closest(word, lowered);
  const isClose = distance(word, best) <= Math.max(2, Math.floor(best.length / 3));
  return isClose ? ` Did you mean "${known[lowered.indexOf(best)]}"?` : '';
}

/** A Markdown code block that no text inside can close. */
export function fenced(text: string, language = ''): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text.replace(/\n$/, '')}\n${fence}`;
}

/** The source of a regular expression that matches just this text. */
export function literalPattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function errnoOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}
