import {
  type AttemptState,
  type Failure,
  formatDuration,
  formatUsage,
  leadOf,
  oneLine,
  plural,
  readTranscript,
  type RunState,
  shownStatus,
  type UnitState,
} from '../../core';
import { attemptName, attemptStatus, describeMend } from '../words/attempts';
import { dotted } from '../words/screen-text';
import { inEditorWords } from '../words/wording';
import { icon, muted, type Part, part, remark } from './parts';
import { MAX_ATTEMPTS, MAX_MENDS, metFailure, type ShownUnit } from './units';

/** Long texts by key. One is read and sent only when the reader opens it. */
export type Texts = Map<string, () => string>;

const OPEN_AT_FIRST = 3;
const EVIDENCE: Record<NonNullable<Failure['source']>, string> = {
  check: 'Check output',
  command: 'Command output',
  provider: 'Provider’s reply',
  verdict: 'Verdict',
  'gave-up': 'Reason',
  answer: 'Details',
  guard: 'Details',
};

/** Each unit's attempts in order, so that a repair follows the failure that it answers. Fills in `texts`. */
export function drawUnits(run: RunState, units: ShownUnit[], texts: Texts): Part[] {
  return units.map(({ label, unit }, index) => {
    const { attempts, failure, reason, lessons } = unit;
    const earlier = Math.max(0, attempts.length - MAX_ATTEMPTS);
    const drawn = attempts.slice(earlier).map((attempt, offset) => {
      const key = `${earlier + offset} ${label}`;
      return drawAttempt(run, unit, attempt, (title, read, number = 0) => {
        const textKey = `${title} ${number} ${key}`;
        texts.set(textKey, read);
        const text = part('pre', { tabindex: 0, role: 'region', 'aria-label': title });
        return part('details.text', { 'data-key': textKey }, part('summary', {}, title), text);
      });
    });
    return part(
      'details.unit',
      { 'data-key': label, open: index < OPEN_AT_FIRST && metFailure(unit) ? '' : undefined },
      part('summary', {}, icon(shownStatus(run, unit.status)), label, remark(outcomeOf(unit))),
      earlier > 0 && muted(`${plural(earlier, 'earlier attempt')} left out.`),
      part('ol.attempts', { 'data-key': 'attempts' }, drawn),
      failure && failure.message !== attempts.at(-1)?.failure?.message && drawFailure(failure),
      reason && reason !== failure?.message && part('p', {}, reason),
      lessons.map(({ title }) => muted(`Lesson given: ${title}`)),
    );
  });
}

type Fold = (title: string, read: () => string, number?: number) => Part;

function drawAttempt(run: RunState, unit: UnitState, attempt: AttemptState, fold: Fold): Part {
  const { failure, mends, transcript, model, usage, startedAt, endedAt } = attempt;
  const status = attemptStatus(run, unit, attempt);
  const facts = dotted(
    status === 'done' ? 'succeeded' : status,
    model,
    startedAt && endedAt && formatDuration(endedAt - startedAt),
    usage.calls > 0 && formatUsage(usage),
  );
  const evidence = ({ detail, source = 'answer' }: Failure, number: number): Part | undefined =>
    detail ? fold(EVIDENCE[source], () => detail, number) : undefined;
  const earlier = Math.max(0, mends.length - MAX_MENDS);
  return part(
    'li',
    {},
    part('h3', {}, icon(status), attemptName(attempt), remark(facts)),
    earlier > 0 && muted(`${plural(earlier, 'earlier fault')} left out.`),
    mends
      .slice(earlier)
      .map((mend, offset) => [
        drawFailure(mend.failure, `${mend.strategy}: ${describeMend(mend)}`),
        evidence(mend.failure, earlier + offset),
      ]),
    failure && [drawFailure(failure), evidence(failure, mends.length)],
    transcript && fold('Conversation', () => readTranscript(run, transcript)),
  );
}

function drawFailure(failure: Failure, answer?: string): Part {
  const text = inEditorWords([...new Set([failure.message, leadOf(failure)])].join(' '));
  return part('p.failure', {}, part('span.badge', {}, failure.category), text, remark(answer));
}

function outcomeOf(unit: UnitState): string {
  const { status, failure, attempts, usage } = unit;
  const repairs = attempts.filter(({ strategy }) => strategy).length;
  const mends = attempts.reduce((count, attempt) => count + attempt.mends.length, 0);
  return dotted(
    unit.unchanged && 'no change',
    status === 'done' ? metFailure(unit) && 'repaired' : failure && inEditorWords(oneLine(leadOf(failure), 100)),
    repairs > 0 && plural(repairs, 'repair'),
    mends > 0 && plural(mends, 'provider fault'),
    usage.calls > 0 && formatUsage(usage),
  );
}
