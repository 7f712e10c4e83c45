// Edits work on byte strings, which hold one byte a character. Whatever the encoding, bytes that an edit does not
// touch then come through as they were.
import { findSecrets, REDACTION_MARK } from '../../base/redact';
import { Refusal } from './refusal';

/** A file as the model is shown it. */
export interface Masked {
  /** A byte string with a mark in place of each secret. */
  view: string;
  secrets: Secret[];
}

export interface Secret {
  /** Where its mark starts in the view. */
  at: number;
  value: string;
}

export function mask(bytes: Buffer): Masked {
  const raw = bytes.toString('latin1');
  const secrets: Secret[] = [];
  let view = '';
  let from = 0;
  for (const { start, end } of findSecrets(raw)) {
    view += raw.slice(from, start);
    secrets.push({ at: view.length, value: raw.slice(start, end) });
    view += REDACTION_MARK;
    from = end;
  }
  return { view: view + raw.slice(from), secrets };
}

/** Gives each mark in `text` the secret that it stood for in `old`. Refuses where that would be a guess. */
export function unmask(text: string, old: Masked): string {
  const pieces = text.split(REDACTION_MARK);
  if (pieces.length === 1) return text;
  const oldPieces = old.view.split(REDACTION_MARK);
  const byLabel = new Map<string, string | undefined>();
  for (const [n, { value }] of old.secrets.entries()) {
    for (const label of labelsOf(oldPieces[n])) {
      byLabel.set(label, byLabel.has(label) && byLabel.get(label) !== value ? undefined : value);
    }
  }
  const labelled = pieces.map((piece) =>
    labelsOf(piece)
      .map((label) => byLabel.get(label))
      .find(Boolean),
  );
  const isInPlace = ({ value }: Secret, n: number): boolean =>
    labelled[n]
      ? labelled[n] === value
      : old.secrets.length === 1 || lastLines(pieces[n], 1) === lastLines(oldPieces[n], 1);
  const isSameOrder = pieces.length === oldPieces.length && old.secrets.every(isInPlace);
  return pieces.reduce((result, piece, n) => {
    const value = isSameOrder ? old.secrets[n - 1]?.value : labelled[n - 1];
    if (value === undefined) throw strayMark();
    return result + value + piece;
  });
}

export function strayMark(): Refusal {
  return new Refusal(
    'invalid',
    `${REDACTION_MARK} stands for a secret that you cannot see, and cannot be written, copied or moved. ` +
      'Leave it out of new text, and use edit_file on the lines around one that is there.',
  );
}

/** What stands before a mark, with the line above and without. */
function labelsOf(piece: string | undefined): string[] {
  return [`2${lastLines(piece, 2)}`, `1${lastLines(piece, 1)}`];
}

function lastLines(piece = '', count: number): string {
  return piece.slice(-400).split('\n').slice(-count).join('').replace(/\s/g, '');
}

export function toByteString(text: string): string {
  return Buffer.from(text).toString('latin1');
}

export function toText(byteString: string): string {
  return Buffer.from(byteString, 'latin1')
    .toString()
    .replace(/^\ufeff/, '');
}
