import { printable } from '../../core';
import type { Status } from '../words/attempts';

/** The report as data. A string can only become a text node, so nothing in a run needs escaping. */
export type Part = string | { tag: string; attributes: Attributes; children: Part[] };

/**
 * `data-key` ties an element to the one drawn before. `data-action` makes it send that request when clicked.
 * A name that starts with `--` is a CSS property, since the security policy forbids `style`.
 */
type Attributes = Record<string, string | number | undefined>;
export type Child = Part | false | undefined | Child[];

const MAX_CHARACTERS = 2000;
const FIRST_LINES = 50;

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

/** What the reader has chosen to see. */
export interface Viewing {
  /** Only this step's units. */
  step?: string;
  /** Labels of the units being read. They stay, whatever else pushes in ahead of them. */
  opened: Set<string>;
  /** How often Show More was clicked under each list, by its title. */
  extended: Map<string, number>;
}

/** The items of a list that are shown, and the way to the others. Each Show More makes it ten times as long. */
export function cut<T>(
  { extended }: Viewing,
  title: string,
  items: T[],
  atFirst: number,
): { shown: T[]; more: Part | false } {
  const most = atFirst * 10 ** (extended.get(title) ?? 0);
  const link = action('extend', title, items.length > 10 * most ? 'Show More' : 'Show All');
  const more = items.length > most && muted(`${(items.length - most).toLocaleString('en-US')} more. `, link);
  return { shown: items.slice(0, most), more };
}

/** As much of a list as the reader has asked for. */
export function bullets<T>(
  viewing: Viewing,
  title: string,
  items: T[],
  atFirst: number,
  draw: (item: T) => Child,
): Child {
  const { shown, more } = cut(viewing, title, items, atFirst);
  return [
    part(
      'ul',
      {},
      shown.map((item) => part('li', {}, draw(item))),
    ),
    more,
  ];
}

/** A section that is one list, if there is anything on it. */
export function listSection<T>(viewing: Viewing, title: string, items: T[], draw: (item: T) => Child): Part | false {
  return items.length > 0 && section(title, bullets(viewing, title, items, FIRST_LINES, draw));
}

/** A link that sends a request to the panel. */
export function action(name: string, key: string, text: string, label?: string): Part {
  return part('button.link', { 'data-action': name, 'data-key': key, 'aria-label': label }, text);
}

/** A link that runs one of Darn's commands on a part of the run. */
export function commandLink(command: string, subject: object, text: string, label?: string): Part {
  return action('command', JSON.stringify([command, subject]), text, label);
}

export const muted = (...children: Child[]): Part => part('p.muted', {}, children);
export const remark = (text: string | false | undefined): Part | false => !!text && part('span.remark', {}, text);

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
