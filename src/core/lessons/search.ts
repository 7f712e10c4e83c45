import { isActive, type FailureLesson } from './lesson';
import { verdictOn } from './outcomes';
import { titleKey } from './words';

/**
 * The lessons that hold every word of `query` somewhere: in their text, domains, paths, checks or evidence. Those with
 * the words in their title come first, then those that help, then the most used, then the newest.
 */
export function searchAmong<Lesson extends FailureLesson>(lessons: Lesson[], query: string): Lesson[] {
  const words = titleKey(query).split(' ').filter(Boolean);
  const found = lessons.toReversed().flatMap((lesson) => {
    const { title, description, applicableDomains, paths = [], checks = [], evidence } = lesson;
    const rest = [...applicableDomains, ...paths, ...checks, evidence?.lines, evidence?.diff];
    const places = [rest.join(' '), description, title].map(titleKey);
    const weights = words.map((word) => 1 + places.findLastIndex((place) => place.includes(word)));
    return weights.includes(0) ? [] : [{ lesson, weight: weights.reduce((sum, one) => sum + one, 0) }];
  });
  const standing = (lesson: Lesson): number => (isActive(lesson) ? 1 + Number(verdictOn(lesson) === 'helps') : 0);
  return found
    .sort(
      (a, b) =>
        b.weight - a.weight || standing(b.lesson) - standing(a.lesson) || b.lesson.usageCount - a.lesson.usageCount,
    )
    .map(({ lesson }) => lesson);
}
