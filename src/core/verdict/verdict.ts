import { type Level, type Named, nameOf, type Verdict, VERDICT_LISTS, type VerdictList } from '../base/verdict';

export function verdictOf(level: Level, lists: Partial<Verdict> = {}): Verdict {
  return { fixed: [], broken: [], known: [], flaky: [], weakened: [], doubts: [], ...lists, level };
}

/** The verdict with `change` made to each of its lists. */
export function mapLists<From, Item>(
  verdict: Verdict<From>,
  change: (items: From[], list: VerdictList) => Item[],
): Verdict<Item> {
  const lists = VERDICT_LISTS.map((list) => [list, change(verdict[list], list)]);
  return { level: verdict.level, ...Object.fromEntries(lists) } as Verdict<Item>;
}

/** The verdicts of checks that judge the same work. One proof is enough. */
export function ofAllChecks(verdicts: Verdict[]): Verdict {
  const best = (['proven', 'checked'] as const).find((one) => verdicts.some(({ level }) => level === one));
  return united(verdicts, best ?? 'unchecked');
}

/** The verdicts of one piece of work after another. What one knew to fail, another may have mended. */
export function joined(verdicts: Verdict[], level: Level): Verdict {
  const all = united(verdicts, level);
  // Of findings that look alike, one piece may mend some and leave the others.
  const atFirst = union(verdicts.map(({ known, fixed }) => [...known, ...fixed]));
  return { ...all, known: within(all.known, without(atFirst, all.fixed)) };
}

function united(verdicts: Verdict[], level: Level): Verdict {
  return mapLists(verdictOf(level), (_, list) => union(verdicts.map((verdict) => verdict[list])));
}

/** Items that look alike are counted: three of them, less two, leave one. */
export function without<Item extends Named>(items: readonly Item[], others: readonly Named[], keyOf = nameOf): Item[] {
  const left = new Map<string, number>();
  for (const key of others.map(keyOf)) left.set(key, (left.get(key) ?? 0) + 1);
  return items.filter((item) => {
    const count = left.get(keyOf(item)) ?? 0;
    left.set(keyOf(item), count - 1);
    return count <= 0;
  });
}

/** What is in both lists. */
export function within<Item extends Named>(items: readonly Item[], others: readonly Named[]): Item[] {
  return without(items, without(items, others));
}

/** Each item as often as one of the lists has it. */
export function union(lists: Named[][]): Named[] {
  const all = new Map<string, Named>();
  for (const list of lists) {
    const counts = new Map<string, number>();
    for (const item of list) {
      const count = (counts.get(nameOf(item)) ?? 0) + 1;
      counts.set(nameOf(item), count);
      all.set(`${count} ${nameOf(item)}`, item);
    }
  }
  return [...all.values()];
}
