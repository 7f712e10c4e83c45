import * as vscode from 'vscode';
import {
  distilLessons as distil,
  type FailureLesson,
  type LessonChanges,
  listed,
  marksOf,
  oneLine,
  plural,
  projectDomains,
  searchAmong,
  TEAM_FILE,
} from '../../core';
import { askText, objectionTo } from '../dialogs/asking';
import { type Entry, showMenu } from '../dialogs/menu';
import { confirm, MANAGE_MODELS, notify } from '../dialogs/problems';
import { withProgress } from '../dialogs/progress';
import { showWrapped } from '../documents/documents';
import { pickWorkspace, workspaces } from '../folders';
import { actionsOn, isProved } from '../lessons/page';
import {
  assertSaved,
  findLesson,
  folderNameOf,
  type OpenLesson,
  openLessons,
  store,
  withdrawnLessons,
} from '../lessons/store';
import { lessonUri, showLesson } from '../lessons/text';
import { hostFor } from '../running/host';
import type { Uses } from '../services';
import type { Subject } from '../views/tree';
import { dotted } from '../words/screen-text';

export async function searchLessons(): Promise<void> {
  const lesson = await pickLesson(undefined, 'Search lessons: all the words, anywhere in a lesson');
  if (lesson) await showLesson(lesson);
}

/** With no folder open, the lesson is given in all. */
export async function addLesson(): Promise<void> {
  const isScoped = workspaces().length > 0;
  const workspace = isScoped ? await pickWorkspace() : undefined;
  if (isScoped && !workspace) return;
  const title = await askText({ title: 'Add Lesson', prompt: 'A short title.' });
  const description =
    title && (await askText({ title: 'Add Lesson', prompt: 'What goes wrong, and how to avoid it.' }));
  if (!title || !description) return;
  const applicableDomains = workspace ? projectDomains(workspace) : [];
  const draft = { title, description, applicableDomains };
  const add = (changes = {}): Promise<string | undefined> =>
    objectionTo(() => store.addLesson({ ...draft, ...changes }, workspace));
  // What was typed is kept, and the part that will not do is asked for again.
  const objection = await add();
  if (objection) {
    const field = objection.includes('description') ? 'description' : 'title';
    const check = (text: string): Promise<string | undefined> => add({ [field]: text });
    await askText({ title: 'Add Lesson', prompt: objection, value: draft[field], check });
  }
}

export async function editLesson(_darn: unknown, subject?: Subject): Promise<void> {
  const lesson = await pickLesson(subject, 'Edit which lesson?');
  if (lesson) await showWrapped(lessonUri(lesson, 'edit'), { preview: false });
}

export async function deleteLesson(_darn: unknown, subject?: Subject): Promise<void> {
  const lesson = await pickLesson(subject, 'Delete which lesson?');
  if (!lesson) return;
  const { id, title, team, withdrawn, folder } = lesson;
  const isTeams = team && !withdrawn;
  const question = `Delete ${isTeams ? "the team's" : 'the'} lesson "${oneLine(title, 80)}"?`;
  const detail = isTeams
    ? `It is taken out of ${TEAM_FILE}, and is gone for everyone once you commit that. Disabling it affects only you.`
    : 'Its record goes with it. Disabling a lesson keeps both.';
  if (!(await confirm(question, detail, 'Delete'))) return;
  if (isTeams && folder) assertSaved(folder, TEAM_FILE);
  store.deleteLesson(id, folder);
}

export const pinLesson = changing('Pin', { pinned: true });
export const unpinLesson = changing('Unpin', { pinned: false });
export const disableLesson = changing('Disable', { disabled: true });
export const enableLesson = changing('Enable', { disabled: false, retired: false });
export const restoreLesson = changing('Restore', { disabled: false });
export const shareLesson = changing('Share', { shared: true });
export const unshareLesson = changing('Stop Sharing', { shared: false });

export async function moveLessonToAgents(_darn: unknown, subject?: Subject): Promise<void> {
  const lesson = await pickLesson(subject, 'Move which lesson to AGENTS.md?', ({ moved }) => !moved);
  if (!lesson) return;
  const detail = `Its record is "${store.describeRecord(lesson).label}". Every agent that reads AGENTS.md will be told it, on every task.`;
  if (!isProved(lesson) && !(await confirm('Move a lesson that has not proved itself?', detail, 'Move'))) return;
  const workspace = await pickWorkspace(folderNameOf(lesson) ? vscode.Uri.file(lesson.folder ?? '') : undefined);
  if (!workspace) return;
  assertSaved(workspace, 'AGENTS.md');
  await vscode.window.showTextDocument(vscode.Uri.file(store.moveToAgentsFile(lesson.id, workspace)));
}

export async function distilLessons(darn: Uses<'secrets' | 'lifetime'>): Promise<void> {
  const workspace = await pickWorkspace();
  if (!workspace) return;
  const pending = (): number => store.getPendingFailures(workspace).length;
  if (pending() === 0) return notify('Information', 'No failure is waiting to be distilled.');
  const reasons = new Set<string>();
  const count = await withProgress(darn, `Distilling ${plural(pending(), 'failure')}`, (signal) =>
    distil({ ...hostFor(darn, workspace), signal, onMiss: (reason) => reasons.add(reason) }),
  );
  if (count === undefined) return;
  const outcome = `Distilled ${plural(count, 'new lesson')}.`;
  if (pending() === 0) return notify('Information', outcome);
  const left = `${plural(pending(), 'failure')} could not be distilled.`;
  notify('Warning', [outcome, left, ...reasons].join(' '), [MANAGE_MODELS]);
}

export async function clearLessons(): Promise<void> {
  const { totalLessons, totalFailures } = store.getStats();
  const detail = `This forgets ${plural(totalLessons, 'lesson')} and ${plural(totalFailures, 'failed run')}, of every workspace. It cannot be undone.`;
  if (!(await confirm('Clear all lessons?', detail, 'Clear'))) return;
  store.clear();
  for (const notice of store.takeNotices()) notify('Warning', notice);
}

export async function exportLessons(): Promise<void> {
  const workspace = await pickWorkspace();
  if (!workspace) return;
  assertSaved(workspace, TEAM_FILE);
  const { path, leftOut } = await store.exportLessons(workspace);
  if (leftOut.length > 0)
    notify('Warning', `Left out, as the file has other advice under the title: ${listed(leftOut)}.`);
  await vscode.window.showTextDocument(vscode.Uri.file(path));
}

export async function importLessons(): Promise<void> {
  const workspace = await pickWorkspace();
  if (!workspace) return;
  const options = {
    title: 'Import Lessons',
    defaultUri: vscode.Uri.file(workspace),
    filters: { YAML: ['yaml', 'yml'] },
  };
  const [file] = (await vscode.window.showOpenDialog(options)) ?? [];
  if (!file) return;
  const { count, added } = await store.importLessons(workspace, file.fsPath);
  notify('Information', `Imported ${plural(count, 'lesson')}: ${added} new.`);
}

function changing(verb: string, changes: LessonChanges): (_darn: unknown, subject?: Subject) => Promise<void> {
  return async (_darn, subject) => {
    const lesson = await pickLesson(subject, `${verb} which lesson?`, (one) =>
      actionsOn(one).some(({ title }) => title === verb),
    );
    if (lesson) store.updateLesson(lesson.id, changes, lesson.folder);
  };
}

async function pickLesson(
  subject: Subject | undefined,
  placeholder: string,
  fits: (lesson: FailureLesson) => boolean = () => true,
): Promise<OpenLesson | undefined> {
  if (subject?.lesson) return findLesson(subject.lesson.id) ?? store.getLesson(subject.lesson.id);
  const lessons = [...withdrawnLessons(), ...openLessons()].filter(fits);
  if (lessons.length === 0) return void notify('Information', 'There is no such lesson yet.');
  // The editor's own filter wants the words in order and in one field, so the rows are chosen here.
  const entries = (words: string): Entry<OpenLesson>[] =>
    searchAmong(lessons, words).map((lesson) => ({
      label: lesson.title,
      description: dotted(folderNameOf(lesson), ...marksOf(lesson), ...lesson.applicableDomains),
      detail: lesson.description,
      value: lesson,
    }));
  return showMenu({ placeholder, entries });
}
