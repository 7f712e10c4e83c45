import { diffArrays } from 'diff';

/** `count` lines from `line`, counted from 0, stand where `old` stood. */
export interface Hunk {
  /** Its place among the run's edits to the file. It stays the same as others are kept or reverted. */
  index: number;
  line: number;
  count: number;
  old: string[];
}

/** A file with more changed lines than this is reviewed whole. */
const MAX_CHANGED_LINES = 2000;

export const linesOf = (text: string): string[] => text.split(/\r?\n/);

/** The edits that lead from `before` to `after`, placed in `after`. */
export function editsBetween(before: string[], after: string[]): Hunk[] {
  const parts = diffArrays(before, after, { maxEditLength: MAX_CHANGED_LINES });
  if (!parts) return [{ index: 0, line: 0, count: after.length, old: before }];
  const edits: Hunk[] = [];
  let line = 0;
  let open: Hunk | undefined;
  for (const { added, removed, value } of parts) {
    if (!added && !removed) open = undefined;
    else {
      if (!open) edits.push((open = { index: edits.length, line, count: 0, old: [] }));
      if (added) open.count += value.length;
      else open.old = open.old.concat(value);
    }
    if (!removed) line += value.length;
  }
  return edits;
}

/** The edits that still stand untouched in `now`, placed there. What the user has typed since is no hunk. */
export function hunksIn(edits: Hunk[], after: string[], now: string[]): Hunk[] {
  return hunksOfMix(edits, after, now) ?? hunksAmongOtherChanges(edits, after, now);
}

/** As `hunksIn`, if `now` is `after` with any of its edits taken back and nothing else changed. */
export function hunksOfMix(edits: Hunk[], after: string[], now: string[]): Hunk[] | undefined {
  const holds = (lines: string[], at: number): boolean => lines.every((line, offset) => now[at + offset] === line);
  // Repeated lines can make more than one reading fit for a while. Each is kept by how far it shifts the rest.
  let readings = new Map<number, Hunk[]>([[0, []]]);
  let from = 0;
  for (const edit of edits) {
    const { line, count, old } = edit;
    const next = new Map<number, Hunk[]>();
    for (const [shift, hunks] of readings) {
      if (!holds(after.slice(from, line), from + shift)) continue;
      if (holds(old, line + shift)) next.set(shift + old.length - count, hunks);
      if (holds(after.slice(line, line + count), line + shift))
        next.set(shift, [...hunks, { ...edit, line: line + shift }]);
    }
    readings = next;
    from = line + count;
  }
  const shift = now.length - after.length;
  return holds(after.slice(from), from + shift) ? readings.get(shift) : undefined;
}

function hunksAmongOtherChanges(edits: Hunk[], after: string[], now: string[]): Hunk[] {
  const others = editsBetween(now, after);
  return edits.flatMap((edit) => {
    // A change that merely touches a hunk may be its own revert, slid along repeated lines.
    const earlier = others.filter(({ line }) => line <= edit.line + edit.count);
    if (earlier.some(({ line, count }) => line + count >= edit.line)) return [];
    return { ...edit, line: earlier.reduce((line, { old, count }) => line + old.length - count, edit.line) };
  });
}
