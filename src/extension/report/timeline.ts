import { type AttemptState, formatDuration, type Mend, type RunState, shownStatus } from '../../core';
import { attemptName, attemptStatus, describeMend } from '../words/attempts';
import { activeBetween } from '../words/durations';
import { dotted } from '../words/screen-text';
import { icon, type Part, part, remark } from './parts';
import { MAX_ATTEMPTS, MAX_MENDS, type ShownUnit } from './units';

/** Places a stretch of the run on a row. */
type Place = (from: number, to: number) => Record<'--from' | '--length', string>;

const TICKS = [0, 0.25, 0.5, 0.75, 1];
const LEGEND = {
  'bar.done': 'Succeeded',
  'bar.failed': 'Failed',
  'bar.running': 'Running',
  wait: 'Wait',
  switch: 'Model switch',
};

/** A row for each unit, with its attempts, waits and model switches along the run's time. */
export function drawTimeline(run: RunState, units: ShownUnit[], end: number): Part[] {
  const length = Math.max(1, activeBetween(run, run.startedAt, end));
  const share = (ms: number): string => `${((100 * ms) / length).toFixed(2)}%`;
  const place: Place = (from, to) => ({
    '--from': share(activeBetween(run, run.startedAt, from)),
    '--length': share(activeBetween(run, from, Math.min(to, end))),
  });
  const ticks = TICKS.map((tick) => part('span', {}, part('span', {}, tick ? formatDuration(tick * length) : '0')));
  const legend = Object.entries(LEGEND).map(([mark, name]) => part('span', {}, part(`span.${mark}`), name));
  const rows = units
    .toSorted((a, b) => (a.unit.attempts[0]?.startedAt ?? end) - (b.unit.attempts[0]?.startedAt ?? end))
    .map((shown) => drawRow(run, shown, place, end));
  return [
    part('div.axis', { 'aria-hidden': 'true' }, part('div.ticks', {}, ticks)),
    part('ol.timeline', { tabindex: 0, 'aria-label': 'Units' }, rows),
    part('p.legend', { 'aria-hidden': 'true' }, legend),
  ];
}

function drawRow(run: RunState, { label, unit }: ShownUnit, place: Place, end: number): Part {
  const status = shownStatus(run, unit.status);
  const drawAttempt = (attempt: AttemptState): Part[] => {
    const { startedAt = end, failure, mends } = attempt;
    const outcome = attemptStatus(run, unit, attempt);
    const endedAt = attempt.endedAt ?? (attempt === unit.attempts.at(-1) ? end : startedAt);
    const says = dotted(attemptName(attempt), failure?.message ?? outcome);
    const bar = mark(`bar.${outcome}`, says, place(startedAt, endedAt));
    return [bar, ...mends.slice(-MAX_MENDS).map((mend) => drawMend(mend, place))];
  };
  const switches = unit.attempts
    .slice(-MAX_ATTEMPTS)
    .filter(({ strategy }) => strategy === 'switch-model')
    .map(({ startedAt = end, model = 'another model' }) =>
      mark('switch', `Switched to ${model}`, place(startedAt, startedAt)),
    );
  const activity = status === 'running' && unit.activity;
  return part(
    'li',
    { 'data-key': label },
    icon(status),
    part('span.name', { title: activity || label }, label, remark(activity)),
    part('div.track', {}, unit.attempts.slice(-MAX_ATTEMPTS).map(drawAttempt), switches),
    part('span.muted', {}, formatDuration(activeBetween(run, unit.startedAt ?? end, unit.endedAt ?? end))),
  );
}

function drawMend(mend: Mend, place: Place): Part {
  const says = `${mend.failure.message} ${describeMend(mend)}`;
  return mend.strategy === 'retry-tool'
    ? mark('wait', says, place(mend.at, mend.at + mend.waitMs))
    : mark('switch', says, place(mend.at, mend.at));
}

function mark(kind: string, says: string, where: ReturnType<Place>): Part {
  return part(`span.${kind}`, { role: 'img', title: says, ...where });
}
