import { printable } from '../../core';
import type { Status } from '../words/attempts';

/** The report as data. A string can only become a text node, so nothing in a run needs escaping. */
export type Part = string | { tag: string; attributes: Attributes; children: Part[] };

/**
 * `data-key` ties an element to the one drawn before. `data-action` makes it send that request when clicked.
 * A name that starts with `--` is a CSS property, since the security policy forbids `style`.
 */
type Attributes = Record<string, string | number | undefined>;
type Child = Part | false | undefined | Child[];

const MAX_CHARACTERS = 2000;

/** `selector` is a tag and its classes, as in `p.muted`. */
export function part(selector: string, attributes: Attributes = {}, ...children: Child[]): Part {
  const [tag = 'div', ...classes] = selector.split('.');
  return { tag, attributes: { class: classes.join(' ') || undefined, ...attributes }, children: present(children) };
}

export function present(children: Child[]): Part[] {
  return children.flatMap((child) => {
    if (Array.isArray(child)) return present(child);
    if (typeof child !== 'string') return child || [];
    return printable(child.length > MAX_CHARACTERS ? `${child.slice(0, MAX_CHARACTERS)}…` : child);
  });
}

export function section(title: string, ...children: Child[]): Part {
  return part('section', { 'data-key': title, 'aria-label': title }, part('h2', {}, title), children);
}

/** How much of a list is shown. Each Show More makes it ten times as long. */
export const shownOf = (atFirst: number, extended = 0): number => atFirst * 10 ** extended;

/** What a list leaves out, and the way to it. */
export function andMore(title: string, total: number, shown: number): Part | false {
  const more = part(
    'button.link',
    { 'data-action': 'extend', 'data-key': title },
    total > shownOf(shown, 1) ? 'Show More' : 'Show All',
  );
  return total > shown && part('p.muted', {}, `${(total - shown).toLocaleString('en-US')} more. `, more);
}

const RING = 'M8 1.5a6.5 6.5 0 1 0 0 13a6.5 6.5 0 1 0 0-13';
const TICK = 'M5 8.2l2 2l4-4.2';
const CROSS = 'M5.6 5.6l4.8 4.8m0-4.8l-4.8 4.8';
const PAUSE = 'M6.5 5.5v5m3-5v5';

/** Each state has a shape of its own, so that colour is never the only sign. */
const SHAPES: Record<Status, string> = {
  pending: RING,
  running: 'M8 1.5a6.5 6.5 0 1 0 6.5 6.5',
  done: RING + TICK,
  succeeded: RING + TICK,
  failed: RING + CROSS,
  skipped: `${RING}M3.5 12.5l9-9`,
  cancelled: `${RING}M6 6h4v4H6z`,
  paused: RING + PAUSE,
  stopped: RING + PAUSE,
  interrupted: RING + PAUSE,
};

export function icon(status: Status): Part {
  const attributes = { viewBox: '0 0 16 16', role: 'img', 'aria-label': status };
  return part(`svg.icon.${status}`, attributes, part('path', { d: SHAPES[status] }));
}
