import { formatDuration, inDependencyOrder, type RunState, shownStatus, type StepState } from '../../core';
import { activeBetween } from '../words/durations';
import { dotted } from '../words/screen-text';
import { type Child, cut, icon, type Part, part, type Viewing } from './parts';

const FIRST_STEPS = 100;
const WIDTH = 188;
const HEIGHT = 50;
const COLUMN = 228;
const ROW = 64;

/** The steps from left to right, each joined to those that it needs. Choosing one shows only its units. */
export function drawGraph(run: RunState, viewing: Viewing): Child {
  const { shown, more } = cut(viewing, 'Steps', [...run.steps.values()], FIRST_STEPS);
  const boxes = layOut(shown);
  const width = Math.max(0, ...boxes.map(({ x }) => x)) + WIDTH;
  const height = Math.max(0, ...boxes.map(({ y }) => y)) + HEIGHT;
  const edges = boxes.flatMap((to) => to.after.map((from) => edge(from, to))).join('');
  const canvas = part(
    'div.canvas',
    { '--width': `${WIDTH}px`, '--height': `${HEIGHT}px` },
    part('svg.edges', { width, height, 'aria-hidden': 'true' }, part('path', { d: edges })),
    boxes.map((box) => drawBox(run, box, viewing.step)),
  );
  return [part('div.graph', {}, canvas), more];
}

interface Box {
  state: StepState;
  x: number;
  y: number;
  /** Its needs, less those that another of them implies. */
  after: Box[];
  ancestors: Set<Box>;
}

function layOut(steps: StepState[]): Box[] {
  const boxes = new Map<string, Box>();
  const freeFrom = new Map<number, number>();
  const ordered = inDependencyOrder(steps.map((state) => ({ id: state.step.id, needs: state.needs, state })));
  for (const { id, needs, state } of ordered) {
    const needed = needs.flatMap((need) => boxes.get(need) ?? []);
    const implied = new Set<Box>();
    for (const { ancestors } of needed) ancestors.forEach((box) => implied.add(box));
    const after = needed.filter((box) => !implied.has(box));
    const x = Math.max(0, ...after.map((box) => box.x + COLUMN));
    const y = Math.max(freeFrom.get(x) ?? 0, after.find((box) => box.x === x - COLUMN)?.y ?? 0);
    freeFrom.set(x, y + ROW);
    boxes.set(id, { state, x, y, after, ancestors: new Set([...implied, ...needed]) });
  }
  return [...boxes.values()];
}

/** An edge that passes other columns keeps to the gutter between two rows, so that no box seems to lie on it. */
function edge(from: Box, to: Box): string {
  const gap = COLUMN - WIDTH;
  const bend = (dy: number): string => `c${gap / 2} 0 ${gap / 2} ${dy} ${gap} ${dy}`;
  const start = `M${from.x + WIDTH} ${from.y + HEIGHT / 2}`;
  if (to.x - from.x === COLUMN) return start + bend(to.y - from.y);
  const gutter = from.y === 0 || to.y > from.y ? ROW / 2 : -ROW / 2;
  return `${start}${bend(gutter)}H${to.x - gap}${bend(to.y - from.y - gutter)}`;
}

function drawBox(run: RunState, { state, x, y }: Box, chosen: string | undefined): Part {
  const { step, units, done, needs, reason, error, startedAt, endedAt } = state;
  const status = state.isPaused && state.failed === 0 ? 'paused' : shownStatus(run, state.status);
  const facts = dotted(
    step.agent ?? 'command',
    step.forEach && units.size > 0 ? `${done}/${units.size}` : !startedAt && status,
    startedAt && endedAt && formatDuration(activeBetween(run, startedAt, endedAt)),
  );
  const tip = [step.id, needs.length > 0 && `Needs ${needs.slice(0, 10).join(', ')}`, error?.message ?? reason];
  const attributes = {
    'data-key': step.id,
    'data-action': 'filter',
    'aria-pressed': String(step.id === chosen),
    title: tip.filter(Boolean).join('\n'),
    '--x': `${x}px`,
    '--y': `${y}px`,
  };
  return part(
    `button.step.${status}`,
    attributes,
    icon(status),
    part('span.name', {}, step.id),
    part('span.muted', {}, facts),
  );
}
