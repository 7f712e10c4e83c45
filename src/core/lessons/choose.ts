// Which lessons a prompt is given. For most tasks, none.
import picomatch from 'picomatch';
import { isOwn, type FailureLesson } from './lesson';
import { verdictOn } from './outcomes';
import { keywords, tidy, titleKey } from './words';

const THRESHOLD = 4;
const MAX_GIVEN = 3;
/** About 200 tokens. A longer lesson is given only alone. */
const MAX_CHARS = 800;
/** A prompt says what it wants at the start; a long text after that would share words with every lesson. */
const MAX_QUERY_CHARS = 1500;

/** What lessons are chosen for. */
export interface LessonTask {
  /** What is asked, without the text of the file that it is asked about. */
  text: string;
  /** A hash of the step's agent, prompt and check. */
  step?: string;
  check?: string;
  /** The file of a `forEach` unit. */
  file?: string;
  /** The failure that the attempt is to mend. */
  failure?: { signature: string; lines: string };
  /** The prompt is the same whatever is broken, as in Fix Failing Tests, and so says little about the task. */
  isGeneric?: boolean;
  /** Has the last word on each lesson that suits the task. One that it refuses leaves its place empty. */
  admit?: (lesson: FailureLesson) => boolean;
}

/** The lessons that suit a task, the best first. `domains` are the workspace's. */
export function chooseForTask(
  lessons: FailureLesson[],
  task: LessonTask,
  place: { workspace: string; domains: string[] },
): FailureLesson[] {
  const text = `${task.failure?.lines ?? ''}\n${task.text.slice(0, MAX_QUERY_CHARS)}`;
  const query: Query = {
    ...task,
    ...place,
    words: keywords(text),
    complaint: keywords(task.failure?.lines ?? ''),
    paths: [...(task.file ? [task.file] : []), ...(text.match(PATH) ?? []).slice(0, 20)],
  };
  const suiting = lessons.filter((lesson) => scoreOf(lesson, query) >= THRESHOLD);
  const suited = oneOfEachTitle(suiting, place.workspace)
    .map((lesson) => ({ lesson, score: scoreOf(lesson, query) + (verdictOn(lesson) === 'helps' ? 2 : 0) }))
    .sort((a, b) => b.score - a.score || b.lesson.createdAt - a.lesson.createdAt);
  const chosen: FailureLesson[] = [];
  let chars = 0;
  for (const { lesson } of suited) {
    const size = lesson.title.length + lesson.description.length;
    if (chosen.length === MAX_GIVEN || (chosen.length > 0 && chars + size > MAX_CHARS)) continue;
    chosen.push(lesson);
    chars += size;
  }
  return chosen.filter((lesson) => task.admit?.(lesson) ?? true);
}

/** Of lessons with one title, one holds: what the user wrote for this workspace, else the team's, else any other. */
function oneOfEachTitle(lessons: FailureLesson[], workspace: string): FailureLesson[] {
  const rank = (lesson: FailureLesson): number => {
    if (lesson.team) return 1;
    return lesson.edited && isOwn(lesson, workspace) ? 2 : 0;
  };
  const best = new Map<string, number>();
  for (const lesson of lessons.filter(rank)) {
    best.set(titleKey(lesson.title), Math.max(rank(lesson), best.get(titleKey(lesson.title)) ?? 0));
  }
  return lessons.filter((lesson) => rank(lesson) === (best.get(titleKey(lesson.title)) ?? 0));
}

interface Query extends LessonTask {
  workspace: string;
  domains: string[];
  words: Set<string>;
  complaint: Set<string>;
  paths: string[];
}

const PATH = /(?<![\w@./-])[\w@-][\w@./-]{0,200}\.[a-z]\w{0,5}\b/gi;

/** docs/lessons.md has these points as a table. */
function scoreOf(lesson: FailureLesson, query: Query): number {
  if (query.failure && lesson.signatures?.includes(query.failure.signature)) return 100;
  const isOtherDomain = lesson.applicableDomains.length > 0 && !hasDomain(lesson, query.domains);
  const pin = lesson.pinned && !isOtherDomain ? THRESHOLD + 1 : 0;
  if (lesson.unproven && !pin) {
    // A failure that a program reported has no signature, and is known by its words.
    return query.failure && !lesson.signatures?.length ? wordPoints(lesson, query.complaint) : 0;
  }
  const points = stepPoints(lesson, query) + pathPoints(lesson, query) + wordPoints(lesson, query.words);
  return pin + (isOtherDomain && !isOwn(lesson, query.workspace) ? points / 2 : points);
}

function stepPoints({ steps, checks, goals }: FailureLesson, { step, check, words, isGeneric }: Query): number {
  const isSameStep = step !== undefined && steps?.includes(step);
  const isSameCheck = check !== undefined && checks?.includes(check);
  const isLikeGoal = goals?.some((goal) => isMostlyIn(goal.split(' '), words));
  if (isSameStep || (isLikeGoal && (isSameCheck || !checks?.length))) return isGeneric ? 2 : 4;
  if (isSameCheck) return 2;
  return isLikeGoal ? 1 : 0;
}

/** Paths that a person gave say where the lesson holds. Learnt ones only say where it was met. */
function pathPoints(lesson: FailureLesson, { paths }: Query): number {
  if (!paths.some((path) => preparedOf(lesson).isAbout(path))) return 0;
  return lesson.steps?.length ? 1 : 4;
}

function wordPoints(lesson: FailureLesson, query: Set<string>): number {
  const { title, words } = preparedOf(lesson);
  const shared = words.filter((word) => query.has(word)).length;
  const isOnTopic = isMostlyIn(title, query) || (shared > 1 && 3 * shared >= Math.min(words.length, query.size));
  if (!isOnTopic) return Math.min(shared, 1);
  // A learnt lesson is about one check, which a task on the same topic may not have to pass.
  return lesson.checks?.length ? 2 : 4;
}

const isMostlyIn = (words: string[], query: Set<string>): boolean =>
  2 * words.filter((word) => query.has(word)).length > words.length;

interface Prepared {
  from: unknown[];
  title: string[];
  words: string[];
  isAbout: (path: string) => boolean;
}

/** A run chooses among the same lessons for each of its units. */
const prepared = new WeakMap<FailureLesson, Prepared>();

function preparedOf(lesson: FailureLesson): Prepared {
  const { title, description, paths } = lesson;
  const known = prepared.get(lesson);
  const from = [title, description, paths];
  if (known?.from.every((part, index) => part === from[index])) return known;
  const globs = paths?.filter(Boolean).flatMap((glob) => [glob, `${glob.replace(/\/$/, '')}/**`]) ?? [];
  const fresh = {
    from,
    title: [...keywords(title)],
    words: [...keywords(`${title} ${description}`)],
    isAbout: picomatch(globs, { dot: true, nonegate: true, noextglob: true }),
  };
  prepared.set(lesson, fresh);
  return fresh;
}

/** For a caller that names no task: the newest lessons with one of `tags`, or the newest of all if none has one. */
export function chooseByDomain(lessons: FailureLesson[], tags: string[]): FailureLesson[] {
  const newestFirst = lessons.toReversed().sort((a, b) => b.createdAt - a.createdAt);
  const matching = newestFirst.filter((lesson) => hasDomain(lesson, tags));
  return (matching.length > 0 ? matching : newestFirst).slice(0, MAX_GIVEN);
}

function hasDomain({ applicableDomains }: FailureLesson, tags: string[]): boolean {
  return applicableDomains.some((domain) => tags.some((tag) => tag.trim().toLowerCase() === domain.toLowerCase()));
}

/**
 * Each lesson is one line of a list, so its text cannot pass for another part of the prompt. The heading speaks of the
 * answer, since a small model takes one about lessons for more of the text that it was asked to work on.
 */
export function formatLessons(lessons: FailureLesson[]): string {
  if (lessons.length === 0) return '';
  const lines = lessons.map(tidy).map(({ title, description }) => `- ${title}: ${description}`);
  return ['Your answer must also keep to these rules:', ...lines].join('\n');
}
