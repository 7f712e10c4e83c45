import type { Row } from './tree';

/** The first `size` items as rows, and the rest under one more row. A row is only made when it can be seen. */
export function paged<T>(items: T[], rowOf: (item: T) => Row, size = 100): Row[] {
  const rows = items.slice(0, size).map(rowOf);
  const rest = items.length - size;
  if (rest <= 0) return rows;
  const children = (): Row[] => (rest <= 100 ? paged(items.slice(size), rowOf) : pages(items, size, rowOf));
  return [...rows, { key: '\0more', label: `${rest.toLocaleString('en-US')} more`, icon: ['ellipsis'], children }];
}

function pages<T>(items: T[], from: number, rowOf: (item: T) => Row): Row[] {
  const size = Math.max(100, Math.ceil(Math.sqrt(items.length)));
  return Array.from({ length: Math.ceil((items.length - from) / size) }, (_, page) => {
    const start = from + page * size;
    const end = Math.min(from + (page + 1) * size, items.length);
    return { key: String(start), label: `${start + 1} to ${end}`, children: () => items.slice(start, end).map(rowOf) };
  });
}
