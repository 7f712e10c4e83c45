// How any lesson enters the memory, changes and leaves it. `learnt.ts` and `written.ts` have the rules for the two kinds.

import { invalid } from '../base/invalid';
import { redact } from '../base/redact';
import {
  CUES,
  type Cues,
  type FailureLesson,
  isActive,
  isDarns,
  isOwn,
  lessonsIn,
  type LessonText,
  LIMITS,
  type Memory,
  newId,
  appliesIn,
} from './lesson';
import { restartComparison, verdictOn } from './outcomes';
import { textOf, titleKey } from './words';

/** How many cues of each kind, and how many failed runs, a lesson remembers. */
const MAX_CUES = 20;
/** The newest lessons have had no chance to be used, so they are the last of the unproven to go. */
const NEWCOMERS = 20;

export function create(
  memory: Memory,
  text: LessonText,
  workspace: string | undefined,
  id: string = newId('lesson'),
): FailureLesson {
  const now = Date.now();
  const counts = { sourceCount: 0, createdAt: now, lastUsedAt: now, usageCount: 0 };
  const lesson = { id, ...textOf(text), ...(workspace !== undefined && { workspace }), ...counts };
  memory.lessons.push(lesson);
  return lesson;
}

export function reword(lesson: FailureLesson, text: LessonText): void {
  if (text.description !== lesson.description) restartComparison(lesson);
  Object.assign(lesson, textOf(text));
}

export function addCues(lesson: FailureLesson, cues: Cues): void {
  for (const name of CUES) {
    const added = cues[name]?.filter(Boolean).map(redact) ?? [];
    if (added.length > 0) lesson[name] = newest(lesson[name], added);
  }
}

export function newest(old: string[] = [], added: string[]): string[] {
  return [...new Set([...old, ...added])].slice(-MAX_CUES);
}

/** The lesson that has this title already. An undone one keeps its text so that it can be restored, and has no claim. */
export function twinOf(memory: Memory, title: string, workspace: string | undefined): FailureLesson | undefined {
  const key = titleKey(title);
  const twins = lessonsIn(memory, workspace).filter(
    (lesson) => appliesIn(lesson, workspace) && !lesson.undoneBy && titleKey(lesson.title) === key,
  );
  return twins.find((lesson) => isOwn(lesson, workspace)) ?? twins[0];
}

/** Past the cap, drops the least useful of Darn's own lessons. Says whether the rest fit. A team's take no room. */
export function trimLessons(memory: Memory, mayGo: (lesson: FailureLesson) => boolean = () => true): boolean {
  const excess = memory.lessons.filter(({ team }) => !team).length - LIMITS.lessons;
  if (excess <= 0) return true;
  const newcomers = new Set(memory.lessons.slice(-NEWCOMERS));
  const standing = (lesson: FailureLesson): number => {
    if (!isActive(lesson)) return 0;
    if (verdictOn(lesson) === 'helps') return 3;
    return newcomers.has(lesson) ? 2 : 1;
  };
  const leastUsefulFirst = memory.lessons
    .filter((lesson) => isDarns(lesson) && mayGo(lesson))
    .sort((a, b) => standing(a) - standing(b) || a.usageCount - b.usageCount || a.lastUsedAt - b.lastUsedAt);
  const dropped = new Set(leastUsefulFirst.slice(0, excess));
  memory.lessons = memory.lessons.filter((lesson) => !dropped.has(lesson));
  return dropped.size === excess;
}

export function makeRoom(memory: Memory, mayGo?: (lesson: FailureLesson) => boolean): void {
  if (trimLessons(memory, mayGo)) return;
  throw invalid(`The store is full: it holds ${LIMITS.lessons} lessons.`, 'Delete or export some lessons first.');
}
