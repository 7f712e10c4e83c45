// A team's lesson lives in their file. The store only remembers how it has fared here, and what it last said.
import { resolve } from 'node:path';
import { SurfaceError } from '../../base/errors';
import { invalid } from '../../base/invalid';
import { hasRedaction, redact } from '../../base/redact';
import { CUES, type FailureLesson, hashOf, isOwn, type LessonText, type Memory, TEAM_FILE } from '../lesson';
import { addCues, create, reword } from '../memory';
import { saveText } from '../save-text';
import { differences, tidy } from '../words';
import { workspaceKey } from '../workspace-key';
import { editLessonFile, fieldsOf, type FileEdits } from './edit';
import { type Entry, entryName, parseLessonFile, readLessonFile } from './parse';

/** Makes the memory say what this checkout's file says, and gives any warning. Throws if the file has a mistake. */
export function followTeamFile(memory: Memory, folder: string): string[] {
  const path = resolve(folder, TEAM_FILE);
  const workspace = workspaceKey(folder);
  const { entries } = readLessonFile(path);
  const own = memory.lessons.filter((lesson) => isOwn(lesson, workspace));
  const known = lessonsFor(entries, own);
  for (const lesson of own) if (lesson.team) lesson.withdrawn = true;
  for (const entry of entries) {
    const lesson = known.get(entry) ?? create(memory, entry, workspace, unusedId(memory, workspace, entry));
    takeEntry(lesson, entry);
    lesson.team = entryName(entry);
    delete lesson.withdrawn;
  }
  const hasSecret = entries.some(({ checks = [] }) => checks.some((check) => redact(check) !== check));
  return hasSecret ? [`${path} holds a secret under "checks". Delete it there, and replace the secret.`] : [];
}

/** Finds each entry's lesson by its name, else by its advice or title. The user's own is taken only if it says the same. */
function lessonsFor(entries: Entry[], lessons: FailureLesson[]): Map<Entry, FailureLesson> {
  const found = new Map<Entry, FailureLesson>();
  const free = new Set(lessons);
  const match = (isTeams: boolean, keyOf: (one: LessonText & { team?: string }) => unknown): void => {
    const candidates = [...free].filter(({ team }) => Boolean(team) === isTeams);
    const byKey = new Map(candidates.map((lesson) => [keyOf(lesson), lesson]));
    for (const entry of entries.filter((one) => !found.has(one))) {
      const lesson = byKey.get(keyOf({ ...tidy(entry), team: entryName(entry) }));
      if (lesson && free.delete(lesson)) found.set(entry, lesson);
    }
  };
  match(true, ({ team }) => team);
  match(false, ({ title, description }) => `${title}\n${description}`);
  match(true, ({ description }) => description);
  match(true, ({ title }) => title);
  return found;
}

/** It follows from the entry, so that it is the same each time that the file is read. */
function unusedId({ lessons }: Memory, workspace: string, entry: Entry): string {
  let name = entryName(entry);
  while (lessons.some((lesson) => lesson.workspace === workspace && lesson.id.endsWith(`-${name}`)))
    name = hashOf(name);
  return `lesson-${hashOf(workspace, TEAM_FILE)}-${name}`;
}

export function takeEntry(lesson: FailureLesson, entry: Entry): void {
  reword(lesson, tidy(entry));
  lesson.edited = true;
  lesson.layout = entry.layout && redact(entry.layout);
  // What was learnt here adds to the file's cues. For any other lesson, the file decides.
  if (lesson.sourceCount === 0) for (const name of [...CUES, 'unproven'] as const) delete lesson[name];
  if (lesson.sourceCount === 0 && entry.unproven) lesson.unproven = true;
  addCues(lesson, entry);
}

/** Writes what differs from the lesson's text into its entry. With no `text`, takes the entry out. */
export function changeEntry(folder: string, lesson: FailureLesson, text?: LessonText): void {
  const path = resolve(folder, TEAM_FILE);
  const file = readLessonFile(path);
  const index = file.entries.findIndex((entry) => entryName(entry) === lesson.team);
  const entry = file.entries[index];
  if (!entry) throw new SurfaceError('not_found', `This lesson has left ${path}.`, { hint: 'Restore it first.' });
  const edits: FileEdits = text ? { changed: [index, changedFields(lesson, entry, text)] } : { removed: index };
  const edited = editLessonFile(file, edits);
  const { entries } = parseLessonFile(path, edited);
  saveText(path, edited);
  const written = text && entries[index];
  if (!written) return void (lesson.withdrawn = true);
  takeEntry(lesson, written);
  lesson.team = entryName(written);
}

function changedFields(lesson: FailureLesson, entry: Entry, text: LessonText): ReturnType<typeof fieldsOf> {
  const tidied = tidy(text);
  const changed = differences(tidied, lesson);
  if (changed.some((field) => hasRedaction(String(tidied[field])))) {
    throw invalid(
      `Darn does not write what looks like a secret into ${TEAM_FILE}.`,
      'Leave it out, or edit that file yourself.',
    );
  }
  const fields = fieldsOf({ ...tidied, description: text.description.trim() }, changed);
  return entry.unproven && changed.includes('description') ? { ...fields, unproven: false } : fields;
}
