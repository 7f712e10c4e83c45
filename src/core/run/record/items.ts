import { jsonOf } from '../../base/json';
import { remembered } from '../../base/maps';
import type { Blobs } from '../../workspace/checkout/blobs';
import type { UnitId } from './events';
import type { RunState } from './state';

/** What one unit of a `forEach` is about. */
export interface Item {
  line: string;
  /** The line as a path from the workspace, if it names a file there. */
  file?: string;
  /** In a list of findings: its file is there for tests that fail. */
  hasFailingTests?: boolean;
}

const lists = new WeakMap<string[], { read: number; items: Map<string, Item> }>();

/** Items are data, so they are kept whole beside the journal, which has only their names. */
export function keepItems(blobs: Blobs, items: Map<string, Item>): string {
  const hash = blobs.put(JSON.stringify([...items]));
  blobs.flush(hash);
  return hash;
}

/** Nothing for a step with no `forEach`. */
export function itemOf({ steps }: RunState, blobs: Blobs, { step, unit }: UnitId): Item | undefined {
  if (!unit) return undefined;
  const hashes = steps.get(step)?.lists ?? [];
  const known = remembered(lists, hashes, () => ({ read: 0, items: new Map<string, Item>() }));
  for (const hash of hashes.slice(known.read)) {
    for (const [name, item] of JSON.parse(blobs.get(hash).toString()) as [string, Item][]) known.items.set(name, item);
    known.read++;
  }
  return known.items.get(unit) ?? { line: unit, file: unit };
}

/** The value that a name such as `item.location.line` has in a line of JSON. Nothing if it has none. */
export function fieldOf(line: string, name: string): string | undefined {
  let value = jsonOf(line);
  for (const key of name.split('.').slice(1)) {
    const holder = typeof value === 'object' && value !== null && Object.hasOwn(value, key) ? value : undefined;
    value = (holder as Record<string, unknown> | undefined)?.[key];
  }
  return typeof value === 'string' ? value : JSON.stringify(value);
}
