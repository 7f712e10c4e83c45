import { styleText } from 'node:util';

export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';

/** Style is kept apart from text until it is written, so no text can bring escape sequences of its own. */
export type Line = string | { style: Style; text: string } | Line[];

/** Control characters but tab and line feed, and the marks that reorder a line. */
const STEERING = /(?![\t\n])[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

export function paint(style: Style | undefined, text: string): Line {
  return style ? { style, text } : text;
}

export function render(line: Line, inColour = false): string {
  if (Array.isArray(line)) return line.map((part) => render(part, inColour)).join('');
  if (typeof line === 'string') return escapeSteering(line.replaceAll('\r\n', '\n'));
  return inColour ? styleText(line.style, render(line.text), { validateStream: false }) : render(line.text);
}

/** Writes each as `\u001b` and the like, which is also what JSON reads back. */
export function escapeSteering(text: string): string {
  return text.replace(STEERING, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Rows with their columns lined up. */
export function table(body: Line[][], heading?: string[]): Line[] {
  const rows = heading ? [heading.map((title) => paint('bold', title)), ...body] : body;
  const widthOf = (cell: Line = ''): number => render(cell).length;
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((most, row) => Math.max(most, widthOf(row[column])), 0),
  );
  return rows.map((row) => {
    const cells = row.slice(0, row.findLastIndex((cell) => widthOf(cell) > 0) + 1);
    const gap = (column: number): string => ' '.repeat((widths[column] ?? 0) - widthOf(cells[column]) + 2);
    return cells.map((cell, column) => (column < cells.length - 1 ? [cell, gap(column)] : cell));
  });
}

export function indent(text: string, prefix = '  '): string {
  return prefix + text.trimEnd().replaceAll('\n', `\n${prefix}`);
}

const STATUS_STYLES: [Style, RegExp][] = [
  ['green', /^(succeeded|done|repaired|healthy|ok)$/],
  ['red', /^(failed|stopped)$/],
  ['yellow', /^(skipped|paused|cancelled|interrupted|waiting|warning|no change)$/],
  ['cyan', /^running$/],
];

export function paintStatus(status: string, text: string = status): Line {
  return paint(STATUS_STYLES.find(([, words]) => words.test(status))?.[0], text);
}

export function paintError({ message, code }: { message: string; code: string }): Line {
  return [paint('red', message), paint('dim', ` [${code}]`)];
}

export function paintDiff(diff: string): Line {
  const styles: Record<string, Style> = { '+': 'green', '-': 'red', '@': 'cyan' };
  const lines = diff.trimEnd().split(/(?<=\n)/);
  return lines.map((line) => paint(/^(\+\+\+|---) /.test(line) ? 'bold' : styles[line.charAt(0)], line));
}
