// Secrets that take many lines, where no single line shows what it is.
import { isSecretPath } from './secret-files';

/** A stretch of a text, up to but without `end`. */
export interface Span {
  start: number;
  end: number;
}

const KEY_EDGE = /-----(BEGIN|END) [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g;
const BASE64 = /(?<=\\[nr]|[^A-Za-z0-9+/\\]|^)[A-Za-z0-9+/]+={0,2}/g;
/** How far a key may reach from one edge when the other has been cut off. */
const KEY_CHARS = 32_000;

/** The lines of private keys, whatever a log has put before, after or between them. */
export function* keyLines(text: string): Generator<Span> {
  if (!text.includes('PRIVATE KEY')) return;
  let from = 0;
  let isOpen = false;
  for (const { 0: edge, 1: kind, index } of text.matchAll(KEY_EDGE)) {
    if (kind === 'END') yield* linesBetween(text, isOpen ? from : Math.max(from, index - KEY_CHARS), index, true);
    else if (isOpen) yield* linesBetween(text, from, Math.min(index, from + KEY_CHARS), false);
    from = index + edge.length;
    isOpen = kind === 'BEGIN';
  }
  if (isOpen) yield* linesBetween(text, from, from + KEY_CHARS, false);
}

/** Takes only what looks encoded, so that code which merely mentions an edge is left alone. */
function linesBetween(text: string, from: number, to: number, isClosed: boolean): Span[] {
  const words = [...text.slice(from, to).matchAll(BASE64)].map(({ 0: word, index }) => ({
    start: from + index,
    end: from + index + word.length,
    isKey: word.length >= 20 && looksEncoded(word),
  }));
  const lines = words.filter(({ isKey }) => isKey);
  const last = lines.at(-1);
  if (!last || !isClosed) return lines;
  // The last line may be too short to tell. It stands between the same characters as the one before it.
  const frameOf = ({ start, end }: Span): string => text.charAt(start - 1) + text.charAt(end);
  const short = words.find(
    (word) => word.start > last.end && (word.end - word.start) % 4 === 0 && frameOf(word) === frameOf(last),
  );
  return short ? [...lines, short] : lines;
}

/** Capitals, small letters and digits take turns in it far more often than in a name. */
export function looksEncoded(word: string): boolean {
  if (!/[a-z]/.test(word) || !/[A-Z]/.test(word)) return false;
  return word.length >= 60 || (word.match(/[a-z]+|[A-Z]+|\d+/g)?.length ?? 0) >= 0.4 * word.length;
}

const DIFF_HEADER = /^diff --(?:git|cc) (.*)/m;
/** After the gap in a command's long output, nothing says whose lines follow. */
const GAP = /^\[… \d+ bytes left out …\]$/;

/** The changed lines of secret files, in what git prints as a diff. */
export function* secretHunks(text: string): Generator<Span> {
  if (!DIFF_HEADER.test(text)) return;
  let state: 'plain' | 'header' | 'gap' | 'hunk' = 'plain';
  for (const { 0: line, index } of text.matchAll(/[^\r\n]+/g)) {
    const paths = DIFF_HEADER.exec(line)?.[1]?.split(/"? "?|"$/);
    const hasSign = /^[-+ @\\]/.test(line);
    if (paths) state = paths.some(isSecretPath) ? 'header' : 'plain';
    else if (GAP.test(line)) state = 'gap';
    else if (state === 'hunk' && !hasSign) state = 'plain';
    else if (state === 'hunk' || state === 'gap' || (state === 'header' && line.startsWith('@@'))) {
      state = 'hunk';
      if (line.length > 1) yield { start: index + Number(hasSign), end: index + line.length };
    }
  }
}
