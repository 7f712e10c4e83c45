// What people do to lessons: write, reword, pin, disable and share them.

import { invalid } from '../base/invalid';
import { withoutEmpty } from '../base/json';
import { type FailureLesson, type LessonText, LIMITS, type Memory } from './lesson';
import { addCues, create, makeRoom, reword, twinOf } from './memory';
import { restartComparison } from './outcomes';
import { asWritten, TEXT_FIELDS, textOf, tidy, titleKey } from './words';

const FLAGS = ['pinned', 'disabled', 'shared', 'retired'] as const;

/** New text for a lesson, and flags to set or, with `false`, to clear. */
export type LessonChanges = Partial<LessonText & Pick<FailureLesson, (typeof FLAGS)[number]>>;

export function addWritten(memory: Memory, text: LessonText, workspace: string | undefined): FailureLesson {
  refuseTwin(memory, text.title, workspace);
  const lesson = create(memory, tidy(checked(text)), workspace);
  lesson.edited = true;
  makeRoom(memory);
  return lesson;
}

/** The lesson's whole text after `changes`, as typed, or nothing if they leave the text alone. */
export function editedText(memory: Memory, lesson: FailureLesson, changes: LessonChanges): LessonText | undefined {
  if (TEXT_FIELDS.every((field) => changes[field] === undefined)) return undefined;
  const text = textOf({ ...lesson, ...withoutEmpty(changes) });
  if (titleKey(text.title) !== titleKey(lesson.title)) refuseTwin(memory, text.title, lesson.workspace);
  return checked(text);
}

export function rewordByHand(lesson: FailureLesson, text: LessonText): void {
  // Whoever rewrites the advice vouches for it.
  if (text.description !== lesson.description) delete lesson.unproven;
  reword(lesson, tidy(text));
  lesson.edited = true;
  delete lesson.layout;
}

export function setFlags(lesson: FailureLesson, changes: LessonChanges): void {
  if (changes.shared === false && lesson.workspace === undefined)
    throw invalid('This lesson has no workspace to go back to.', 'Disable it, and add it to one workspace.');
  if (changes.disabled === false) bringBack(lesson);
  if (changes.retired === false && lesson.retired) restartComparison(lesson);
  for (const flag of FLAGS) {
    if (changes[flag]) lesson[flag] = true;
    if (changes[flag] === false) delete lesson[flag];
  }
}

/** One team's file must not change what other workspaces are told, so what they get is a copy. */
export function copyToShare(memory: Memory, lesson: FailureLesson): FailureLesson {
  const earlier = memory.lessons.find(({ shared, description }) => shared && description === lesson.description);
  const copy = earlier ?? Object.assign(create(memory, lesson, lesson.workspace), { edited: true });
  addCues(copy, lesson);
  return copy;
}

/** What is wrong with a person's text, in words that follow "the lesson". */
export function problemWith(draft: LessonText): string | undefined {
  for (const field of ['title', 'description'] as const) {
    if (draft[field].trim().length > LIMITS[field]) return `has a ${field} of more than ${LIMITS[field]} characters`;
    if (!asWritten(draft)[field]) return `needs a ${field}`;
  }
  const domains = draft.applicableDomains.join(',').split(',');
  return domains.length > LIMITS.domains ? `has more than ${LIMITS.domains} domains` : undefined;
}

/** A lesson that went to AGENTS.md is given again. One that has left the team's file comes back as the user's own. */
function bringBack(lesson: FailureLesson): void {
  delete lesson.moved;
  if (lesson.withdrawn) delete lesson.team;
  delete lesson.withdrawn;
}

function refuseTwin(memory: Memory, title: string, workspace: string | undefined): void {
  const twin = twinOf(memory, title, workspace);
  if (twin) throw invalid(`Lesson ${twin.id} has this title already.`, 'Edit that lesson, or choose another title.');
}

/** A person's text is refused rather than cut short. */
function checked(draft: LessonText): LessonText {
  const problem = problemWith(draft);
  if (problem) throw invalid(`The lesson ${problem}.`, 'Change it and try again.');
  return draft;
}
