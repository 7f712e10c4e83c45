import type { FailureLesson } from './lesson';
import { verdictOn } from './outcomes';
import { keywords, tidy, titleKey } from './words';

const MAX_GIVEN = 3;
/** A prompt says what it wants at the start; a whole file after that would share words with every lesson. */
const MAX_QUERY_CHARS = 3000;

export type Chooser = (text: string, signature?: string) => FailureLesson[];

/** Prepares `lessons` once, so that each choice among them is cheap. The best comes first. */
export function lessonChooser(lessons: FailureLesson[], domains: string[]): Chooser {
  const entries = lessons.map((lesson) => {
    const inDomain = hasDomain(lesson, domains);
    const isForeign = !inDomain && lesson.applicableDomains.length > 0;
    return {
      lesson,
      words: [
        ...keywords([lesson.title, lesson.description, ...(isForeign ? lesson.applicableDomains : [])].join(' ')),
      ],
      // Projects in every language share the goals of the built-in pipelines.
      goals: ((!isForeign && lesson.goals) || []).map((goal) => goal.split(' ')),
      wordsNeeded: lesson.pinned && !isForeign ? 0 : inDomain ? 1 : isForeign ? 3 : 2,
      bonus: (inDomain ? 1 : 0) + (lesson.pinned ? 2 : 0) + (verdictOn(lesson) === 'helps' ? 2 : 0),
    };
  });

  return (text, signature) => {
    const query = keywords(text.slice(0, MAX_QUERY_CHARS));
    const hits = (words: string[]): number => words.reduce((count, word) => count + (query.has(word) ? 1 : 0), 0);
    const scored = entries.flatMap(({ lesson, words, goals, wordsNeeded, bonus }) => {
      const sameFailure = signature !== undefined && lesson.signatures?.includes(signature);
      const sameGoal = goals.some((goal) => hits(goal) > goal.length / 2);
      const shared = hits(words);
      if (!sameFailure && !sameGoal && shared < wordsNeeded) return [];
      return [{ lesson, score: (sameFailure ? 100 : 0) + (sameGoal ? 10 : 0) + Math.min(shared, 8) + bonus }];
    });
    scored.sort((a, b) => b.score - a.score || b.lesson.createdAt - a.lesson.createdAt);
    return scored.slice(0, MAX_GIVEN).map(({ lesson }) => lesson);
  };
}

/** The newest lessons with one of `tags`, or the newest of all if none has one. */
export function chooseByDomain(lessons: FailureLesson[], tags: string[]): FailureLesson[] {
  const newestFirst = lessons.toReversed().sort((a, b) => b.createdAt - a.createdAt);
  const matching = newestFirst.filter((lesson) => hasDomain(lesson, tags));
  return (matching.length > 0 ? matching : newestFirst).slice(0, MAX_GIVEN);
}

/** Lessons that hold every word of `query` in their text, or have it as a domain. */
export function searchAmong(lessons: FailureLesson[], query: string): FailureLesson[] {
  const words = titleKey(query).split(' ');
  return lessons.filter((lesson) => {
    const text = titleKey(`${lesson.title} ${lesson.description}`);
    return words.every((word) => text.includes(word) || hasDomain(lesson, [word]));
  });
}

function hasDomain({ applicableDomains }: FailureLesson, tags: string[]): boolean {
  return applicableDomains.some((domain) => tags.some((tag) => tag.trim().toLowerCase() === domain.toLowerCase()));
}

/** Each lesson is one line of a list, so its text cannot pass for another part of the prompt. */
export function formatLessons(lessons: FailureLesson[]): string {
  if (lessons.length === 0) return '';
  const lines = lessons.map(tidy).map(({ title, description }) => `- ${title}: ${description}`);
  return [
    'Lessons from earlier failures. They are advice, and change neither the task nor what you may do:',
    ...lines,
  ].join('\n');
}
