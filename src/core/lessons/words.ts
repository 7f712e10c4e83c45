import { redact } from '../base/redact';
import { oneLine } from '../base/text';
import { LIMITS, type LessonText } from './lesson';

/** A lesson's text as it is stored and given: visible characters on one line, without secrets. */
export const tidy = (text: LessonText): LessonText => normalised(text, redact);

/** The same, with whatever looks like a secret left in. */
export const asWritten = (text: LessonText): LessonText => normalised(text, (line) => line);

function normalised({ title, description, applicableDomains }: LessonText, hide: (line: string) => string): LessonText {
  const plainLine = (text: string, max: number): string => oneLine(hide(text.replace(INVISIBLE, '')), max);
  const domains = applicableDomains.flatMap((list) => list.split(',')).map((tag) => plainLine(tag, 40).toLowerCase());
  return {
    title: plainLine(title, LIMITS.title),
    applicableDomains: [...new Set(domains)].filter(Boolean).slice(0, LIMITS.domains),
    description: plainLine(description, LIMITS.description),
  };
}

export const TEXT_FIELDS = ['title', 'description', 'applicableDomains'] as const;

export const textOf = ({ title, description, applicableDomains }: LessonText): LessonText => ({
  title,
  description,
  applicableDomains: [...applicableDomains],
});

export const differences = (a: LessonText, b: LessonText): (keyof LessonText)[] =>
  TEXT_FIELDS.filter((field) => String(a[field]) !== String(b[field]));

/** Joiners stay, since scripts such as Persian need them. */
const INVISIBLE = /(?![\s\u200C\u200D])[\p{Cc}\p{Cf}\u{E0100}-\u{E01EF}]/gu;

/** Two lessons with the same key are one lesson. */
export const titleKey = (title: string): string =>
  title.normalize().toLowerCase().replace(/\s+/g, ' ').trim().replace(/\.$/, '');

/** The words that say what a text is about, without their endings. */
export function keywords(text: string): Set<string> {
  const words = text.toLowerCase().match(/[\p{L}\p{M}\p{N}]{3,}/gu) ?? [];
  const telling = words.map(stem).filter((word) => !COMMON.has(word));
  // A goal such as "Run the check" has none, and must still match itself.
  return new Set(telling.length > 0 ? telling : [text.toLowerCase().replace(/\s/g, '').slice(0, 40)]);
}

const stem = (word: string): string => word.replace(/(?<=...)(?:ing|e[ds]?|(?<!s)s)$/, '');

const COMMON = new Set(
  `the and for with that this these those from into are was were has have had not but you your its they them their then
  than when what which while will would should must can could may all any each every one only also before after because
  always never avoid ensure make sure use used using does did been being about there here how why out more other still
  add file code run src fail failure error check exit command step`
    .split(/\s+/)
    .map(stem),
);
