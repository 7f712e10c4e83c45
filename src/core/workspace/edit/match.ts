import { distance } from 'fastest-levenshtein';
import { endingOf, indentOf, splitLines, trimLine, withoutEnding } from './lines';

export interface Match {
  start: number;
  end: number;
  /** The new text, indented as the file is. */
  text: string;
}

const MOST_MATCHES = 6;

/** The first few places that `oldText` matches: exactly, else ignoring line endings, else ignoring indentation. */
export function findMatches(file: string, oldText: string, newText: string): Match[] {
  const exact = offsetsOf(file, oldText).map((start) => ({ start, end: start + oldText.length, text: newText }));
  if (exact.length > 0) return exact;
  const loose = ignoringEndings(file, oldText, newText);
  return loose.length > 0 ? loose : ignoringIndentation(file, oldText, newText);
}

/** Every place that `oldText` matches, from the top and without overlaps. Indentation counts. */
export function findAll(file: string, oldText: string, text: string): Match[] {
  return ignoringEndings(file, oldText, text, true);
}

/** The first few, which may overlap, or with `everywhere` all that do not. */
function offsetsOf(text: string, part: string, everywhere = false): number[] {
  const offsets: number[] = [];
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + (everywhere ? part.length : 1))) {
    offsets.push(at);
    if (!everywhere && offsets.length === MOST_MATCHES) break;
  }
  return offsets;
}

function ignoringEndings(file: string, oldText: string, text: string, everywhere = false): Match[] {
  const wanted = oldText.replaceAll('\r\n', '\n');
  const startInFile = withReturnsOf(file);
  const endInFile = withReturnsOf(file);
  const offsets = offsetsOf(file.replaceAll('\r\n', '\n'), wanted, everywhere);
  return offsets.map((at) => ({ start: startInFile(at), end: endInFile(at + wanted.length), text }));
}

/** Turns rising offsets in a file that has lost its carriage returns into offsets in the file. */
function withReturnsOf(file: string): (offset: number) => number {
  let passed = 0;
  let next = file.indexOf('\r\n');
  return (offset) => {
    for (; next >= 0 && next < offset + passed; next = file.indexOf('\r\n', next + 2)) passed++;
    return offset + passed;
  };
}

/** Whole lines only, since ` x = 1` must not match in `max = 1`. */
function ignoringIndentation(file: string, oldText: string, newText: string): Match[] {
  const lines = splitLines(file);
  const oldLines = splitLines(oldText);
  if (!oldLines.some(trimLine)) return [];
  const bare = (some: string[]): string => `\n${some.map(trimLine).join('\n')}\n`;
  const bareFile = bare(lines);
  return offsetsOf(bareFile, bare(oldLines)).map((at) => {
    const first = bareFile.slice(0, at).split('\n').length - 1;
    const found = lines.slice(first, first + oldLines.length);
    const start = lines.slice(0, first).join('').length;
    const region = endingOf(oldText) ? found.join('') : withoutEnding(found.join(''));
    return { start, end: start + region.length, text: reindent(splitLines(newText), oldLines, found) };
  });
}

/** Shifts the new lines as the old ones had to be shifted to fit the file. */
function reindent(newLines: string[], oldLines: string[], found: string[]): string {
  const pairs = oldLines.flatMap((line, n) => (trimLine(line) ? [[indentOf(line), indentOf(found[n] ?? '')]] : []));
  const [[oldFirst = '', fileFirst = ''] = []] = pairs;
  if (oldFirst !== fileFirst && indentOf(newLines.find(trimLine) ?? '') === fileFirst) return newLines.join('');

  const [oldNext = '', fileNext = ''] = pairs.find(([old]) => old !== oldFirst) ?? [];
  const hasStep = pairs.some(([old]) => old !== oldFirst) || fileFirst.includes('\t') !== oldFirst.includes('\t');
  const oldStep = hasStep && oldNext.length - oldFirst.length;
  const fileStep = hasStep && fileNext.length - fileFirst.length;
  const scale = oldStep && fileStep ? Math.abs(fileStep / oldStep) : 1;
  const blank = pairs.find(([, inFile]) => inFile)?.[1]?.charAt(0) ?? ' ';

  const shifted = (line: string, n: number): string => {
    const indent = indentOf(line);
    const twin = found[n];
    if (twin !== undefined && withoutEnding(line) === withoutEnding(oldLines[n] ?? '')) {
      return withoutEnding(twin) + endingOf(line);
    }
    if (!trimLine(line)) return line;
    const isInPlace = newLines.length === oldLines.length && twin?.trim() && indent === indentOf(oldLines[n] ?? '');
    const width = Math.max(0, fileFirst.length + Math.round((indent.length - oldFirst.length) * scale));
    const fitted = isInPlace
      ? indentOf(twin ?? '')
      : (pairs.find(([old]) => old === indent)?.[1] ?? blank.repeat(width));
    return fitted + line.slice(indent.length);
  };
  return newLines.map(shifted).join('');
}

/** The lines of `file` that look most like `oldText`. Similarity only words an error; it never places an edit. */
export function nearestLines(file: string, oldText: string): { first: number; text: string } {
  const brief = (line: string): string => trimLine(line).slice(0, 120);
  const lines = splitLines(file);
  const wanted = splitLines(oldText).slice(0, 20).map(brief);
  const briefs = lines.slice(0, 50_000).map(brief);
  const anchors = [...wanted.entries()].sort(([, a], [, b]) => b.length - a.length).slice(0, 3);
  const likeness = (a: string, b = ''): number =>
    a && b.includes(a) ? 1 : 1 - distance(a, b) / Math.max(a.length, b.length, 1);

  let best = 0;
  let bestScore = -1;
  for (let first = 0; first < briefs.length; first++) {
    const score = anchors.reduce((sum, [n, line]) => sum + likeness(line, briefs[first + n]), 0);
    if (score <= bestScore) continue;
    best = first;
    bestScore = score;
  }
  const first = Math.max(0, best - 2);
  return { first: first + 1, text: lines.slice(first, best + wanted.length + 2).join('') };
}
