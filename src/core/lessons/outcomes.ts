// A lesson's record: first attempts with it against first attempts without it.
import { oneLine, plural } from '../base/text';
import { hashOf, type FailureLesson, type LessonOutcomes, type Tally } from './lesson';

export type Arm = 'given' | 'withheld' | 'uncompared';
type Verdict = 'too-little-data' | 'helps' | 'unclear' | 'rarely-needed' | 'does-not-help';

/** The fewest first attempts, on each side, that make a comparison. */
const MIN_UNITS = 3;
/** Standard errors on each side of the difference. The record is looked at after every unit, so the margin is wide. */
const MARGIN = 2;
/** A lesson is given up when, at best, it prevents less than this share of failures. */
const WORTHWHILE = 0.45;
/** When this many first attempts with a lesson have all failed, it has prevented nothing. */
const HOPELESS = 4;
/** A lesson costs more tokens than it saves if no more than one in this many first attempts fails without it. */
const RARE = 20;

/** Compares the two rates by the Agresti-Caffo interval, which holds for small counts. */
export function verdictOn(lesson: FailureLesson): Verdict {
  const { given, withheld } = outcomesOf(lesson);
  if (given.units >= HOPELESS && given.cameBack === given.units) return 'does-not-help';
  if (Math.min(given.units, withheld.units) < MIN_UNITS) return 'too-little-data';
  const having = estimate(given);
  const lacking = estimate(withheld);
  const benefit = lacking.rate - having.rate;
  const margin = MARGIN * Math.sqrt(having.variance + lacking.variance);
  if (benefit - margin > 0 && rateOf(given) < rateOf(withheld)) return 'helps';
  if (Math.min(given.units, withheld.units) >= RARE && rateOf(withheld) <= 1 / RARE) return 'rarely-needed';
  return benefit + margin < WORTHWHILE * lacking.rate ? 'does-not-help' : 'unclear';
}

const rateOf = ({ units, cameBack }: Tally): number => cameBack / units;

function estimate({ units, cameBack }: Tally): { rate: number; variance: number } {
  const rate = (cameBack + 1) / (units + 2);
  return { rate, variance: (rate * (1 - rate)) / (units + 2) };
}

export interface RecordInWords {
  label: string;
  /** The figures behind the label, in sentences. */
  detail: string;
  /** The same for a list, such as "1/40 failed with, 5/6 without". Empty until there is a first attempt to count. */
  counts: string;
}

export function describeRecord(lesson: FailureLesson): RecordInWords {
  const { given, withheld, uncompared } = outcomesOf(lesson);
  const of = ({ cameBack, units }: Tally): string => `${cameBack} of ${units}`;
  const isCounted = given.units + withheld.units > 0;
  const sentences = [
    lesson.undoneBy && `It was retired when a mend had to undo it. The check said: ${oneLine(lesson.undoneBy, 200)}.`,
    lesson.usageCount ? `Given ${plural(lesson.usageCount, 'time')}.` : 'Not given yet.',
    isCounted && `First attempts that failed: ${of(given)} with it, ${of(withheld)} without it.`,
    uncompared.units > 0 && `Repairs that failed with it: ${of(uncompared)}.`,
    lesson.unproven && 'Its failure was never mended, so it is given only when that failure recurs.',
  ];
  const verdict = verdictOn(lesson);
  const label = lesson.unproven && verdict === 'too-little-data' ? 'unproven' : LABELS[verdict];
  const counts = `${given.cameBack}/${given.units} failed with, ${withheld.cameBack}/${withheld.units} without`;
  return {
    label: lesson.undoneBy ? 'undone by a mend' : label,
    detail: sentences.filter(Boolean).join(' '),
    counts: isCounted ? counts : '',
  };
}

const LABELS: Record<Verdict, string> = {
  'too-little-data': 'too little data',
  helps: 'helps',
  unclear: 'no clear effect yet',
  'rarely-needed': 'rarely needed',
  'does-not-help': 'does not help',
};

/**
 * Whether a first attempt goes without a lesson that suits it. The draw is a hash of `key`, so a resumed run draws the
 * same. A lesson's first few uses are never withheld, or the unit after a failure could miss the lesson made for it.
 */
export function isWithheld(lesson: FailureLesson, key: string, holdout: number): boolean {
  const verdict = verdictOn(lesson);
  if (verdict === 'rarely-needed' && !lesson.pinned && !lesson.edited) return true;
  if (verdict === 'helps' || !((lesson.usageCount + 1) * holdout > 1)) return false;
  return parseInt(hashOf(key, lesson.id), 16) / 2 ** 32 < holdout;
}

export function addOutcome(lesson: FailureLesson, arm: Arm, { units, cameBack }: Tally): void {
  const outcomes = (lesson.outcomes = outcomesOf(lesson));
  outcomes[arm] = { units: outcomes[arm].units + units, cameBack: outcomes[arm].cameBack + cameBack };
  if (!lesson.pinned && verdictOn(lesson) === 'does-not-help') lesson.retired = true;
}

/** For a lesson that was restored or rewritten: the old comparison says nothing about it. */
export function restartComparison(lesson: FailureLesson): void {
  delete lesson.outcomes;
  delete lesson.retired;
  delete lesson.undoneBy;
}

export function addUse(lesson: FailureLesson): void {
  lesson.usageCount++;
  lesson.lastUsedAt = Date.now();
}

function outcomesOf({ outcomes }: FailureLesson): LessonOutcomes {
  const none = { units: 0, cameBack: 0 };
  return outcomes?.ofFirstAttempts
    ? outcomes
    : { given: none, withheld: none, uncompared: none, ofFirstAttempts: true };
}
