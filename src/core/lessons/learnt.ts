// What Darn itself puts into the memory: failures, and the lessons that a model distils from them.

import { posix } from 'node:path';
import {
  type FailedRunRecord,
  type FailureLesson,
  isDarns,
  isForCheck,
  isMended,
  isOwn,
  lessonsIn,
  type LessonText,
  LIMITS,
  type Memory,
  pendingIn,
} from './lesson';
import { addCues, create, newest, reword, twinOf } from './memory';
import { keywords } from './words';

/** A failure is asked about at most this often in a week. By the next, there may be a better model. */
export const MAX_ASKINGS = 2;
const WEEK_MS = 7 * 24 * 3_600_000;
const MAX_GOAL_WORDS = 20;
const MAX_PATHS_A_FAILURE = 5;

/** What tells one failure from another. */
type Occurrence = Pick<FailedRunRecord, 'workspace' | 'signatures' | 'check' | 'fix'>;

/** Past the cap, the oldest failure that has been distilled goes, or else the oldest of all. */
export function addFailure(memory: Memory, record: FailedRunRecord): void {
  const { failedRuns, distilled } = memory;
  failedRuns.push(structuredClone(record));
  while (failedRuns.length > LIMITS.failedRuns) {
    const oldestDistilled = failedRuns.findIndex(({ id }) => distilled.has(id));
    failedRuns.splice(Math.max(oldestDistilled, 0), 1);
  }
  passOverKnown(memory);
}

/** Takes each pending failure that would teach nothing new as distilled, so that it is not paid for again. */
export function passOverKnown(memory: Memory): void {
  const kindOf = (run: Occurrence): string => [run.workspace, run.check, run.signatures, isMended(run)].join('\n');
  const asked = new Map<string, number>();
  for (const run of memory.failedRuns.filter(({ askedAt = 0 }) => askedAt > Date.now() - WEEK_MS)) {
    asked.set(kindOf(run), (asked.get(kindOf(run)) ?? 0) + (run.missed?.answers ?? 1));
  }
  for (const run of pendingIn(memory).filter(({ evidence, missed }) => evidence && !missed?.answers)) {
    const lesson = lessonOn(memory, run);
    if (lesson) addSource(lesson, run);
    if (lesson || (asked.get(kindOf(run)) ?? 0) >= MAX_ASKINGS) memory.distilled.add(run.id);
  }
}

/** The lesson that says as much about a failure as could be learnt from it. A mend can better a guess, or a retired one. */
export function lessonOn(memory: Memory, run: Occurrence): FailureLesson | undefined {
  const about = lessonsAbout(memory, run);
  return isMended(run) ? about.find(({ unproven, retired }) => !unproven && !retired) : about[0];
}

/** Merges a model's lesson into the one with its title, or into the guess that a mend now replaces. Else it is new. */
export function addDistilled(memory: Memory, id: string, text: LessonText, sources: FailedRunRecord[]): void {
  const example = sources.find(isMended) ?? sources[0];
  if (!example) return;
  const isProven = isMended(example);
  const guess = isProven ? lessonsAbout(memory, example).find(({ unproven }) => unproven) : undefined;
  const known = twinOf(memory, text.title, example.workspace) ?? guess;
  const lesson = known ?? Object.assign(create(memory, text, example.workspace, id), { unproven: true });
  if (mayReword(lesson, example)) {
    const title = lesson === guess ? text.title : lesson.title;
    const { applicableDomains } = text.applicableDomains.length > 0 ? text : lesson;
    reword(lesson, { ...text, title, applicableDomains });
    if (example.evidence) lesson.evidence = example.evidence;
  }
  if (isProven) delete lesson.unproven;
  for (const source of sources) addSource(lesson, source);
}

/** Not a lesson that a person has made theirs, nor with a guess in the place of what a mend has shown. */
function mayReword(lesson: FailureLesson, from: FailedRunRecord): boolean {
  const isShown = !lesson.unproven && lesson.evidence !== undefined;
  return isDarns(lesson) && isOwn(lesson, from.workspace) && (isMended(from) || !isShown);
}

function lessonsAbout(memory: Memory, { workspace, signatures = [], check }: Occurrence): FailureLesson[] {
  if (signatures.length === 0) return [];
  return lessonsIn(memory, workspace).filter(
    (lesson) => isForCheck(lesson, check) && signatures.every((one) => lesson.signatures?.includes(one)),
  );
}

/** The lesson is known from now on by what this failure showed. */
function addSource(lesson: FailureLesson, run: FailedRunRecord): void {
  const { id, signatures, goal, step, check = '', file, fileChanges } = run;
  if (!lesson.sourceIds?.includes(id)) lesson.sourceCount++;
  lesson.sourceIds = newest(lesson.sourceIds, [id]);
  addCues(lesson, { signatures });
  // A person's lesson keeps the reach that they gave it.
  if (lesson.edited && !lesson.steps) return;
  addCues(lesson, { goals: [[...keywords(goal)].slice(0, MAX_GOAL_WORDS).join(' ')], checks: [check] });
  if (!step) return;
  const paths = file ? [file] : fileChanges.slice(0, MAX_PATHS_A_FAILURE).map(({ path }) => path);
  addCues(lesson, { steps: [step], paths: paths.map(filesLike) });
}

/** A glob for the files of a file's kind in its folder. */
function filesLike(path: string): string {
  const literal = (text: string): string => text.replace(/[*?()[\]{}!+@|]/g, '\\$&');
  return posix.join(literal(posix.dirname(path)), `*${literal(posix.extname(path))}`);
}
