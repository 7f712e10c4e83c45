import type { Row } from './tree';

const PAGE = 100;

/** The first `size` items as rows, and the rest in pages under one more row. A row is only made when it can be seen. */
export function paged<T>(items: T[], rowOf: (item: T) => Row, size = PAGE): Row[] {
  const rows = items.slice(0, size).map(rowOf);
  const rest = items.length - size;
  if (rest <= 0) return rows;
  const page = (_: unknown, index: number): Row => {
    const start = size + index * PAGE;
    const end = Math.min(start + PAGE, items.length);
    return { key: String(start), label: `${start + 1} to ${end}`, children: () => items.slice(start, end).map(rowOf) };
  };
  const children = (): Row[] =>
    rest <= PAGE ? items.slice(size).map(rowOf) : Array.from({ length: Math.ceil(rest / PAGE) }, page);
  return [...rows, { key: '\0more', label: `${rest.toLocaleString('en-US')} more`, icon: ['ellipsis'], children }];
}
