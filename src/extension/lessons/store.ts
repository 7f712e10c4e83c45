// The lessons of the open folders, as every screen sees them.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { type FailureLesson, getFailureLessonStore, invalid, TEAM_FILE } from '../../core';
import { folderLabel, isUnsaved, workspaces } from '../folders';

export const store = getFailureLessonStore();
store.trustsWorkspace = () => vscode.workspace.isTrusted;

/** What `read` gives for each open folder, once each. With no folder open, what it gives for all. */
export function inOpenFolders<T extends { id: string }>(read: (workspace?: string) => T[]): T[] {
  const open = workspaces();
  const all = open.length > 0 ? open.flatMap((workspace) => read(workspace)) : read();
  return [...new Map(all.map((item) => [item.id, item])).values()];
}

/** A lesson with the open folder that it was found through. */
export type OpenLesson = FailureLesson & { folder?: string };

export function openLessons(): OpenLesson[] {
  return inOpenFolders((folder) => store.getLessons(folder).map((lesson) => ({ ...lesson, folder })));
}

export function withdrawnLessons(): OpenLesson[] {
  return inOpenFolders((folder) => store.getWithdrawnLessons(folder).map((lesson) => ({ ...lesson, folder })));
}

export function findLesson(id: string): OpenLesson | undefined {
  const isIt = (lesson: FailureLesson): boolean => lesson.id === id;
  return openLessons().find(isIt) ?? withdrawnLessons().find(isIt) ?? store.getLessons().find(isIt);
}

/** Darn does not write a file under the user's unsaved changes. */
export function assertSaved(workspace: string, file: string): void {
  if (!isUnsaved(join(workspace, file))) return;
  throw invalid(`${file} has unsaved changes.`, 'Save it, then try again.');
}

/** The name of a lesson's folder, where several are open and it belongs to one. */
export function folderNameOf({ folder, workspace, shared }: OpenLesson): string | undefined {
  return folder && workspace && !shared ? folderLabel(folder) : undefined;
}

/** Differs whenever the lessons may, whoever changed them. It is much cheaper than reading them. */
export function lessonsStamp(): string {
  const stamps = [store.path, ...workspaces().map((folder) => join(folder, TEAM_FILE))].map((path) => {
    try {
      const { mtimeMs, size, ino } = statSync(path);
      return [path, mtimeMs, size, ino];
    } catch {
      return path;
    }
  });
  return [vscode.workspace.isTrusted, ...stamps].join();
}
