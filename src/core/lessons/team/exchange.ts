// Export and import only add. Neither changes what is there already.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { SurfaceError } from '../../base/errors';
import { hasRedaction, redact } from '../../base/redact';
import { CUES, type FailureLesson, hashOf, isActive, isOwn, lessonsIn, type Memory, shortId } from '../lesson';
import { create, makeRoom } from '../memory';
import { saveText } from '../save-text';
import { TEXT_FIELDS, tidy, titleKey } from '../words';
import { workspaceKey } from '../workspace-key';
import { editLessonFile, type Fields, fieldsOf } from './edit';
import { takeEntry } from './follow';
import { parseLessonFile, readLessonFile } from './parse';

/** What an import did to the store, or an export to the file. */
export interface Exchanged {
  path: string;
  /** The lessons that the file holds. */
  count: number;
  added: number;
  /** The titles that an export left out, because the file gives other advice under them. */
  leftOut: string[];
}

export function exportTo(memory: Memory, folder: string, name: string): Exchanged {
  const path = resolve(folder, name);
  const workspace = workspaceKey(folder);
  const file = readLessonFile(path);
  const ids = new Set(file.entries.map(({ id }) => id));
  const advice = new Map(file.entries.map(tidy).map(({ title, description }) => [titleKey(title), description]));
  const added: Fields[] = [];
  const leftOut: string[] = [];
  for (const lesson of lessonsIn(memory, workspace).filter((one) => isActive(one) && !one.moved)) {
    const { title, description } = tidy(lesson);
    // A lesson of several workspaces stays in the store, so its entry is another lesson, with another id.
    const id = lesson.team ?? (isOwn(lesson, workspace) ? shortId(lesson.id) : hashOf(lesson.id));
    const there = advice.get(titleKey(title));
    if (there === undefined && !ids.has(id)) {
      added.push({ id: id.replace(/[^\w.-]/g, '-'), ...entryOf(lesson) });
      advice.set(titleKey(title), description);
    } else if (there !== description && !lesson.team) leftOut.push(title);
  }
  const text = editLessonFile(file, { added }) || 'lessons: []\n';
  const { entries } = parseLessonFile(path, text);
  if (text !== file.text) saveText(path, text);
  return { path, count: entries.length, added: added.length, leftOut };
}

function entryOf(lesson: FailureLesson): Fields {
  const text = tidy(lesson);
  const filled = TEXT_FIELDS.filter((field) => text[field].length > 0);
  const fields = fieldsOf(text, filled);
  if (lesson.unproven) fields.unproven = true;
  for (const name of CUES) {
    const cues = lesson[name]?.filter((cue) => !hasRedaction(redact(cue))) ?? [];
    if (cues.length > 0) fields[name] = cues;
  }
  return fields;
}

/** The file's lessons become the user's own, but for those that the workspace has already. */
export function importFrom(memory: Memory, folder: string, name: string): Exchanged {
  const path = resolve(folder, name);
  const workspace = workspaceKey(folder);
  const { entries } = readLessonFile(path);
  if (!existsSync(path)) {
    throw new SurfaceError('not_found', `${path} does not exist.`, {
      hint: 'Export lessons first, or name another file.',
    });
  }
  const known = new Set(lessonsIn(memory, workspace).map(({ description }) => description));
  const fresh = entries.filter((entry) => !known.has(tidy(entry).description));
  for (const entry of fresh) takeEntry(create(memory, entry, workspace), entry);
  // An import makes room at its own workspace's cost, and never at another's.
  if (fresh.length > 0) makeRoom(memory, (lesson) => lesson.workspace === workspace);
  return { path, count: entries.length, added: fresh.length, leftOut: [] };
}
