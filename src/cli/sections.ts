import { clipMiddle, type Entry, oneLine, printable, type Section } from '../core';
import { indent, type Line, paint, paintStatus, table } from './style';

/** How much is shown: the items of a list, and the characters of each text. */
export interface Extent {
  items: number;
  chars: number;
}

const CELL_CHARS = 120;

/** The sections of a run's outline, each after an empty line. A table is shown whole. */
export function sectionLines(sections: Section[], { items, chars }: Extent): Line[] {
  return sections.flatMap((section) => {
    if ('rows' in section) {
      const rows = section.rows.map((cells) => cells.map((cell) => paintStatus(oneLine(printable(cell), CELL_CHARS))));
      return ['', ...table(rows, section.columns)];
    }
    const { title, entries } = section;
    const shown = entries.slice(0, items).flatMap((entry) => entryLines(entry, chars, '  '));
    if (entries.length > items) shown.push(paint('dim', `  … and ${entries.length - items} more (darn show --full)`));
    return ['', paint('bold', title), ...shown];
  });
}

export function quoted(text: string, chars: number, margin: string): Line {
  return paint('dim', indent(clipMiddle(printable(text), chars), `${margin}  │ `));
}

function entryLines({ text, remark, quote, entries = [] }: Entry, chars: number, margin: string): Line[] {
  return [
    [indent(clipMiddle(printable(text), chars), margin), remark ? [': ', paintStatus(remark)] : ''],
    ...(quote?.trim() ? [quoted(quote, chars, margin)] : []),
    ...entries.flatMap((entry) => entryLines(entry, chars, `${margin}  `)),
  ];
}
