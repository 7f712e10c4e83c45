import { isUtf8 } from 'node:buffer';
import { REDACTION_MARK } from '../../base/redact';
import { clipMiddle, fenced, oneLine } from '../../base/text';
import { isNumbered, withoutNumbers, lineNumberAt, splitLines, usualEnding, withEndings, withoutEnding } from './lines';
import { mask, strayMark, toByteString, toText, unmask, type Masked } from '../files/mask';
import { findAll, findMatches, nearestLines, type Match } from './match';
import { findPlaceholder } from './placeholder';
import { Refusal } from '../files/refusal';

const BOM = toByteString('\ufeff');

const MOST_PLACES = 5000;

export interface Edit {
  oldText: string;
  newText: string;
  everywhere?: boolean;
}

/** Each edit works on what the one before it left. `where` says which lines they met. */
export function applyEdits(before: Buffer, edits: Edit[]): { bytes: Buffer; where: string } {
  let bytes = before;
  const met = edits.map(({ oldText, newText, everywhere }, index) => {
    try {
      const { line, places, ...result } = applyEdit(bytes, oldText, newText, everywhere);
      bytes = result.bytes;
      return places > 1 ? `in ${places} places from line ${line}` : `at line ${line}`;
    } catch (error) {
      if (!(error instanceof Refusal) || edits.length === 1) throw error;
      throw new Refusal(error.kind, `Edit ${index + 1} failed, so none was made. ${error.message}`);
    }
  });
  return { bytes, where: met.join(', ') };
}

/**
 * `before` with the one match of `oldText` replaced, or with `everywhere` each match. No byte outside a match changes.
 * `line` is that of the first.
 */
export function applyEdit(
  before: Buffer,
  oldText: string,
  newText: string,
  everywhere = false,
): { bytes: Buffer; line: number; places: number } {
  const skipped = before.toString('latin1', 0, BOM.length) === BOM ? BOM.length : 0;
  const typed = (text: string): string => toByteString(skipped ? text.replace(/^\ufeff/, '') : text);
  if (!typed(oldText)) {
    throw new Refusal('invalid', 'old_text is empty. Quote the lines to replace, or use write_file for a whole file.');
  }
  if (!isUtf8(before)) refuseNonAscii(newText);

  const file = mask(before.subarray(skipped));
  const matches = matchesIn(file, typed(oldText), typed(newText), everywhere);
  const inFile = (offset: number): number =>
    file.secrets.reduce((sum, { at, value }) => sum + (at < offset ? value.length - REDACTION_MARK.length : 0), offset);
  const pieces: Buffer[] = [];
  let kept = 0;
  for (const match of matches) {
    const { start, end, text } = replacement(file, match);
    pieces.push(before.subarray(kept, skipped + inFile(start)), Buffer.from(text, 'latin1'));
    kept = skipped + inFile(end);
  }
  const bytes = Buffer.concat([...pieces, before.subarray(kept)]);
  refuseExposure(file, bytes);
  return { bytes, line: lineNumberAt(file.view, matches[0]?.start ?? 0), places: matches.length };
}

/** A match with its new text as the file must hold it: with the file's line endings, and its secrets back in place. */
function replacement(file: Masked, { start: matched, end, text }: Match): Match {
  // A match must not part a carriage return from its line feed.
  const start = file.view.startsWith('\r\n', matched - 1) && matched > 0 ? matched - 1 : matched;
  const old = file.view.slice(start, end);
  refusePlaceholder(toText(old), toText(text));
  const restOfLine = file.view.slice(start, file.view.indexOf('\n', end - 1) + 1);
  const ended = withEndings(text, old, usualEnding(restOfLine) ?? usualEnding(file.view));
  const secrets = file.secrets.filter(({ at }) => at >= start && at < end);
  return { start, end, text: unmask(ended, { view: old, secrets }) };
}

/** `content` as the new bytes of a file, with the BOM, line endings and secrets that the file had. */
export function applyRewrite(before: Buffer | undefined, content: string): Buffer {
  const file = mask(before ?? Buffer.alloc(0));
  const bom = file.view.startsWith(BOM) ? BOM : '';
  const body = bom ? content.replace(/^\ufeff/, '') : content;
  const hasLostBytes = before && body.includes('\ufffd') && !isUtf8(before);
  const typed = hasLostBytes ? withLegacyLines(body, file.view) : toByteString(body);
  const bytes = Buffer.from(unmask(withEndings(bom + typed, file.view, usualEnding(file.view)), file), 'latin1');
  refuseExposure(file, bytes);
  return bytes;
}

export function refusePlaceholder(before: string, after: string): void {
  const line = findPlaceholder(before, after);
  if (line === undefined) return;
  throw new Refusal(
    'invalid',
    `Nothing was written: "${oneLine(line)}" is a placeholder, and the code that it stands for would be lost. ` +
      'Write the code out in full, or use edit_file on just the lines that change.',
  );
}

function matchesIn(file: Masked, oldText: string, newText: string, everywhere: boolean): Match[] {
  const { view, secrets } = file;
  const splitsMark = (offset: number): boolean =>
    secrets.some(({ at }) => offset > at && offset < at + REDACTION_MARK.length);
  const isWhole = ({ start, end }: Match): boolean => !splitsMark(start) && !splitsMark(end);
  const all = everywhere ? findAll(view, oldText, newText).filter(isWhole) : [];
  if (all.length > MOST_PLACES) throw new Refusal('invalid', 'old_text matches in over 5,000 places. Quote more.');
  if (all.length > 0) return all;

  const matches = findMatches(view, oldText, newText).filter(isWhole);
  if (matches.length === 1) return matches;
  if (matches.length === 0 && isNumbered(oldText))
    return matchesIn(file, withoutNumbers(oldText), withoutNumbers(newText), everywhere);
  if (matches.length > 0) {
    const lines = [...new Set(matches.map(({ start }) => lineNumberAt(view, start)))];
    const where = lines.length > 1 ? `lines ${lines.join(', ')}` : `all on line ${lines.join()}`;
    throw new Refusal(
      'invalid',
      `old_text matches in more than one place (${where}). Add the lines around it until only one place matches, or set replace_all.`,
    );
  }
  const nearest = nearestLines(view, oldText);
  const shown = toText(nearest.text).replaceAll('\r\n', '\n');
  const hint = shown.includes('\ufffd') ? ' Keep \ufffd out of old_text: it stands for bytes that are not UTF-8.' : '';
  throw new Refusal(
    'invalid',
    `old_text is not in the file. Copy it exactly.${hint} The nearest lines, from line ${nearest.first}:\n` +
      fenced(clipMiddle(shown, 3000)),
  );
}

/** A line that was shown with U+FFFD and came back unchanged gets its own bytes again. */
function withLegacyLines(content: string, view: string): string {
  const known = new Map<string, string | undefined>();
  for (const line of splitLines(view).map(withoutEnding)) {
    const shown = toText(line);
    known.set(shown, known.has(shown) && known.get(shown) !== line ? undefined : line);
  }
  return content.replace(/[^\r\n]+/g, (line) => known.get(line) ?? refuseNonAscii(line));
}

function refuseNonAscii(text: string): string {
  if (/^\p{ASCII}*$/u.test(text)) return text;
  throw new Refusal(
    'invalid',
    'This file is not in UTF-8, so only ASCII can be added to it. Use edit_file, around the other characters.',
  );
}

/** A secret must not end up where it is no longer recognised, or the next read would show it. */
function refuseExposure(old: Masked, bytes: Buffer): void {
  if (old.secrets.length === 0) return;
  const { view, secrets } = mask(bytes);
  const hidden = new Set(secrets.map(({ value }) => value));
  const isShown = (value: string): boolean => !hidden.has(value) && view.includes(value) && !old.view.includes(value);
  if (old.secrets.some(({ value }) => isShown(value))) throw strayMark();
}
