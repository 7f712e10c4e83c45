import { remembered } from '../../base/maps';

/** Each line with its ending. */
export function splitLines(text: string): string[] {
  return text ? text.split(/(?<=\n)/) : [];
}

export function endingOf(line: string): string {
  return ['\r\n', '\n'].find((ending) => line.endsWith(ending)) ?? '';
}

export function withoutEnding(line: string): string {
  return line.slice(0, line.length - endingOf(line).length);
}

export function indentOf(line: string): string {
  return /^[ \t]*/.exec(line)?.[0] ?? '';
}

/** `trim` would also take byte A0, which in a byte string is half of a letter such as à. */
export function trimLine(line: string): string {
  let end = line.length;
  while (end > 0 && ' \t\r\n'.includes(line.charAt(end - 1))) end--;
  return line.slice(indentOf(line).length, end);
}

/** The ending that most of the text's lines have, or nothing if it has no line break. */
export function usualEnding(text: string): string | undefined {
  const all = text.split('\n').length - 1;
  const crlf = text.split('\r\n').length - 1;
  if (all === 0) return undefined;
  return crlf * 2 > all ? '\r\n' : '\n';
}

/** A line that `old` has too keeps the ending that it had there. Other lines get `usual`. */
export function withEndings(text: string, old: string, usual: string | undefined): string {
  if (!usual) return text;
  if (!old.includes('\r\n') || !/(?<!\r)\n/.test(old)) return text.replace(/\r?\n/g, usual);
  const endings = new Map<string, string[]>();
  for (const line of splitLines(old).reverse()) remembered(endings, withoutEnding(line), () => []).push(endingOf(line));
  return splitLines(text)
    .map((line) => (endingOf(line) ? withoutEnding(line) + (endings.get(withoutEnding(line))?.pop() || usual) : line))
    .join('');
}

export function lineNumberAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

const NUMBER = /^\d+\| ?/gm;

export const numbered = (line: string, number: number): string => `${number}| ${line}`;

/** Whether a model copied the text together with the numbers that it was shown. */
export function isNumbered(text: string): boolean {
  return text.match(NUMBER)?.length === splitLines(text).length && withoutNumbers(text).trim() !== '';
}

export const withoutNumbers = (text: string): string => text.replace(NUMBER, '');
