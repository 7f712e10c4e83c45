import { plural } from '../../base/text';
import { numbered, splitLines } from '../edit/lines';
import { Refusal } from './refusal';

/** Counted from 1, both ends included. */
export interface LineRange {
  start?: number;
  end?: number;
}

const MAX_LINES = 2000;
const MOST_NUMBERED = 200;
const MAX_CHARS = 40_000;

/**
 * As much of `range` as fits in a tool's answer. A model that asks for a few lines from the middle is aiming at a line
 * of a log, so those are numbered. Others are not: numbers cost tokens, and get copied into rewrites.
 */
export function excerptOf(
  file: string,
  range: LineRange,
): { text: string; start: number; end: number; isLast: boolean } {
  const lines = splitLines(file.replaceAll('\r\n', '\n'));
  const start = Math.max(1, Math.floor(range.start ?? 1));
  if (lines.length === 0) return { text: '[The file is empty.]', start: 1, end: 0, isLast: true };
  const last = Math.min(range.end && range.end > 0 ? range.end : Infinity, lines.length);
  if (!(start <= last)) {
    throw new Refusal(
      'invalid',
      `That range holds no lines. The file has ${plural(lines.length, 'line')}, counted from 1.`,
    );
  }

  const isAimed = start > 1 && (range.end ?? 0) > 0 && last - start < MOST_NUMBERED;
  let text = '';
  let end = start - 1;
  for (const line of lines.slice(start - 1, Math.min(last, start - 1 + MAX_LINES))) {
    if (text && text.length + line.length > MAX_CHARS) break;
    end++;
    text += isAimed ? numbered(line, end) : line;
  }
  const isCut = text.length > MAX_CHARS;
  if (isCut)
    text = `${text.slice(0, MAX_CHARS).toWellFormed()}\n[… the rest of this line is left out. Use search. …]\n`;
  if (start > 1 || end < lines.length) {
    const more = end < lines.length ? ` Read again from line ${end + 1} for more.` : '';
    text += `${text.endsWith('\n') ? '' : '\n'}[… lines ${start}-${end} of ${lines.length}.${more} …]`;
  }
  return { text, start, end: isCut ? start - 1 : end, isLast: end === lines.length && !isCut };
}
