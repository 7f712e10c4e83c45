import { type RecordedChange, standing } from './state';

/** The changes whose outcome an undo has replaced or, if there are none, a rollback. `named` keeps to some files. */
export function replacedIn(changes: readonly RecordedChange[], named?: string[]): RecordedChange[] {
  const wanted = changes.filter(({ path }) => named?.includes(path) ?? true);
  const redone = new Set(standing(wanted).map(({ path }) => path));
  const undone = wanted.filter(({ path, isUndone }) => isUndone && !redone.has(path));
  if (undone.length > 0) return undone;
  const lost = new Map<string, RecordedChange[]>();
  const last = new Map<string, RecordedChange>();
  for (const change of wanted) {
    const { path } = change;
    const earlier = last.get(path);
    last.set(path, change);
    // A guard puts back a command's write by one of its own.
    const isTakeBack =
      earlier?.byCommand && !change.byCommand && change.before === earlier.after && change.after === earlier.before;
    if (isTakeBack) lost.set(path, [earlier]);
    else if (change.reverted && !change.isDismissed) lost.set(path, [...(lost.get(path) ?? []), change]);
    // Work that stands has overtaken them.
    else if (!named) lost.delete(path);
  }
  return [...lost.values()].flat();
}
