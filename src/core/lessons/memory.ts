// The rules by which lessons and failed runs enter the memory, change and leave it.
import { posix } from 'node:path';
import { SurfaceError } from '../base/errors';
import { redact } from '../base/redact';
import { appliesIn, CUES, isActive, isDarns, isMended, isOwn, lessonsIn, LIMITS, newId, pendingIn } from './lesson';
import type { Cues, FailedRunRecord, FailureLesson, LessonText, Memory } from './lesson';
import { restartComparison, verdictOn } from './outcomes';
import { asWritten, keywords, textOf, tidy, titleKey } from './words';

export type LessonChanges = Partial<LessonText & Pick<FailureLesson, 'pinned' | 'disabled' | 'shared' | 'retired'>>;

/** How many cues of each kind, and how many failed runs, a lesson remembers. */
const MAX_CUES = 20;
const MAX_GOAL_WORDS = 20;
/** The newest lessons have had no chance to be used, so they are the last of the unproven to go. */
const NEWCOMERS = 20;
/** A failure is asked about at most this often in a week. By the next, there may be a better model. */
export const MAX_ASKINGS = 2;
const WEEK_MS = 7 * 24 * 3_600_000;

export function addFailures(memory: Memory, records: FailedRunRecord[]): void {
  const all = [...memory.failedRuns, ...structuredClone(records)];
  const distilledFirst = (run: FailedRunRecord): number => (memory.distilled.has(run.id) ? 0 : 1);
  const excess = Math.max(0, all.length - LIMITS.failedRuns);
  const dropped = new Set(all.toSorted((a, b) => distilledFirst(a) - distilledFirst(b)).slice(0, excess));
  memory.failedRuns = all.filter((run) => !dropped.has(run));
  passOverKnown(memory);
}

/** Takes each pending failure that would teach nothing new as distilled, so that it is not paid for again. */
export function passOverKnown(memory: Memory): void {
  const kindOf = (run: FailedRunRecord): string => [run.workspace, run.check, run.signatures, isMended(run)].join('\n');
  const asked = new Map<string, number>();
  for (const run of memory.failedRuns.filter(({ askedAt = 0 }) => askedAt > Date.now() - WEEK_MS)) {
    asked.set(kindOf(run), (asked.get(kindOf(run)) ?? 0) + (run.missed?.answers ?? 1));
  }
  for (const run of pendingIn(memory).filter(({ evidence, missed }) => evidence && !missed?.answers)) {
    const lesson = lessonOn(memory, run);
    if (lesson) addSources(lesson, [run]);
    if (lesson || (asked.get(kindOf(run)) ?? 0) >= MAX_ASKINGS) memory.distilled.add(run.id);
  }
}

type Occurrence = Pick<FailedRunRecord, 'workspace' | 'signatures' | 'check' | 'fix'>;

/** The lesson that says as much about a failure as could be learnt from it. */
export function lessonOn(memory: Memory, run: Occurrence): FailureLesson | undefined {
  const mayBeBettered = ({ unproven, retired }: FailureLesson): unknown => isMended(run) && (unproven || retired);
  return lessonsIn(memory, run.workspace).find((lesson) => isAbout(lesson, run) && !mayBeBettered(lesson));
}

function isAbout({ signatures = [], checks }: FailureLesson, run: Occurrence): boolean {
  const isSameCheck = !checks?.length || checks.includes(run.check ?? '');
  return isSameCheck && !!run.signatures?.length && run.signatures.every((one) => signatures.includes(one));
}

/**
 * Merges a model's lesson into one with its title, or into the unproven one on its failure. It does not reword one that
 * a person has written, pinned or shared, nor put a guess in the place of what a mend has shown.
 */
export function addDistilled(memory: Memory, id: string, text: LessonText, sources: FailedRunRecord[]): void {
  const mended = sources.find(isMended);
  const example = mended ?? sources[0];
  if (!example) return;
  const { workspace, evidence } = example;
  const guess = mended && lessonsIn(memory, workspace).find((lesson) => lesson.unproven && isAbout(lesson, mended));
  const known = twinOf(memory, text.title, workspace) ?? guess;
  const lesson = known ?? create(memory, text, workspace, id);
  const isBetter = mended || lesson.unproven || !lesson.evidence;
  if (isBetter && isDarns(lesson) && isOwn(lesson, workspace)) {
    reword(lesson, {
      title: lesson === guess ? text.title : lesson.title,
      description: text.description,
      applicableDomains: text.applicableDomains.length > 0 ? text.applicableDomains : lesson.applicableDomains,
    });
    if (evidence) lesson.evidence = evidence;
  }
  if (mended) delete lesson.unproven;
  else if (!known) lesson.unproven = true;
  addSources(lesson, sources);
}

function addSources(lesson: FailureLesson, sources: FailedRunRecord[]): void {
  const ids = sources.map(({ id }) => id);
  lesson.sourceCount += ids.filter((id) => !lesson.sourceIds?.includes(id)).length;
  lesson.sourceIds = newest(lesson.sourceIds, ids);
  // A person's lesson keeps the reach that they gave it.
  if (lesson.edited && !lesson.steps) return addCues(lesson, { signatures: sources.flatMap(signaturesOf) });
  addCues(lesson, {
    signatures: sources.flatMap(signaturesOf),
    goals: sources.map(({ goal }) => [...keywords(goal)].slice(0, MAX_GOAL_WORDS).join(' ')),
    steps: sources.flatMap(({ step }) => step ?? []),
    checks: sources.flatMap(({ check }) => check ?? []),
    paths: sources.flatMap(({ step, file, fileChanges }) =>
      step ? (file ? [file] : fileChanges.slice(0, 5).map(({ path }) => path)).map(filesLike) : [],
    ),
  });
}

const signaturesOf = ({ signatures = [] }: FailedRunRecord): string[] => signatures;

/** A glob for the files of a file's kind in its folder. */
function filesLike(path: string): string {
  const literal = (text: string): string => text.replace(/[*?()[\]{}!+@|]/g, '\\$&');
  return posix.join(literal(posix.dirname(path)), `*${literal(posix.extname(path))}`);
}

export function addWritten(memory: Memory, text: LessonText, workspace: string | undefined): FailureLesson {
  refuseTwin(memory, text.title, workspace);
  const lesson = Object.assign(create(memory, tidy(checked(text)), workspace), { edited: true });
  makeRoom(memory);
  return lesson;
}

/** The lesson's whole text after `changes`, as typed, or nothing if they leave the text alone. */
export function editedText(memory: Memory, lesson: FailureLesson, changes: LessonChanges): LessonText | undefined {
  const { title, description, applicableDomains } = changes;
  if ((title ?? description ?? applicableDomains) === undefined) return undefined;
  if (title && titleKey(title) !== titleKey(lesson.title)) refuseTwin(memory, title, lesson.workspace);
  return checked({
    title: title ?? lesson.title,
    description: description ?? lesson.description,
    applicableDomains: applicableDomains ?? lesson.applicableDomains,
  });
}

export function rewordByHand(lesson: FailureLesson, text: LessonText): void {
  // Whoever rewrites the advice vouches for it.
  if (text.description !== lesson.description) delete lesson.unproven;
  reword(lesson, tidy(text));
  lesson.edited = true;
  delete lesson.layout;
}

export function setFlags(lesson: FailureLesson, changes: LessonChanges): void {
  if (changes.shared === false && lesson.workspace === undefined) {
    throw invalid('This lesson has no workspace to go back to.', 'Disable it, and add it to one workspace.');
  }
  if (changes.disabled === false) {
    delete lesson.moved;
    // A lesson that has left the team's file comes back as the user's own.
    if (lesson.withdrawn) delete lesson.team;
    delete lesson.withdrawn;
  }
  if (changes.retired === false && lesson.retired) restartComparison(lesson);
  for (const flag of ['pinned', 'disabled', 'shared', 'retired'] as const) {
    if (changes[flag]) lesson[flag] = true;
    else if (changes[flag] === false) delete lesson[flag];
  }
}

/** One team's file must not change what other workspaces are told, so what they get is a copy. */
export function copyToShare(memory: Memory, lesson: FailureLesson): FailureLesson {
  const earlier = memory.lessons.find(({ shared, description }) => shared && description === lesson.description);
  const copy = earlier ?? Object.assign(create(memory, lesson, lesson.workspace), { edited: true });
  addCues(copy, lesson);
  return copy;
}

function refuseTwin(memory: Memory, title: string, workspace: string | undefined): void {
  const twin = twinOf(memory, title, workspace);
  if (twin) throw invalid(`Lesson ${twin.id} has this title already.`, 'Edit that lesson, or choose another title.');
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

/** An undone lesson keeps its text, so that it can be restored, and so has no claim on its title. */
function twinOf(memory: Memory, title: string, workspace: string | undefined): FailureLesson | undefined {
  const key = titleKey(title);
  const twins = lessonsIn(memory, workspace).filter(
    (lesson) => appliesIn(lesson, workspace) && !lesson.undoneBy && titleKey(lesson.title) === key,
  );
  return twins.find((lesson) => isOwn(lesson, workspace)) ?? twins[0];
}

export function create(
  memory: Memory,
  text: LessonText,
  workspace: string | undefined,
  id: string = newId('lesson'),
): FailureLesson {
  const now = Date.now();
  const counts = { sourceCount: 0, createdAt: now, lastUsedAt: now, usageCount: 0 };
  const lesson = { id, ...textOf(text), ...(workspace === undefined ? {} : { workspace }), ...counts };
  memory.lessons.push(lesson);
  return lesson;
}

export function reword(lesson: FailureLesson, text: LessonText): void {
  if (text.description !== lesson.description) restartComparison(lesson);
  Object.assign(lesson, textOf(text));
}

export function addCues(lesson: FailureLesson, cues: Cues): void {
  for (const name of CUES) {
    const added = cues[name]?.filter(Boolean).map((cue) => redact(cue)) ?? [];
    if (added.length > 0) lesson[name] = newest(lesson[name], added);
  }
}

const newest = (old: string[] = [], added: string[]): string[] => [...new Set([...old, ...added])].slice(-MAX_CUES);

/** A person's text is refused rather than cut short. */
function checked(draft: LessonText): LessonText {
  const problem = problemWith(draft);
  if (problem) throw invalid(`The lesson ${problem}.`, 'Change it and try again.');
  return draft;
}

export function problemWith(draft: LessonText): string | undefined {
  for (const field of ['title', 'description'] as const) {
    if (draft[field].trim().length > LIMITS[field]) return `has a ${field} of more than ${LIMITS[field]} characters`;
    if (!asWritten(draft)[field]) return `needs a ${field}`;
  }
  const domains = draft.applicableDomains.join(',').split(',');
  return domains.length > LIMITS.domains ? `has more than ${LIMITS.domains} domains` : undefined;
}

const invalid = (message: string, hint: string): SurfaceError =>
  new SurfaceError('validation_error', message, { hint });
