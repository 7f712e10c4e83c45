import * as vscode from 'vscode';
import { asSurfaceError, type FailureLesson, type LessonText, oneLine, TEAM_FILE } from '../../core';
import { showWrapped } from '../documents/documents';
import { fileChanges, type MadeFile } from '../documents/files';
import type { Uses } from '../services';
import { setContext, untilChanged } from '../views/redraw';
import { asPlainText } from '../words/screen-text';
import { actionsOn, pageOf } from './page';
import { assertSaved, findLesson, lessonsStamp, store } from './store';

const SCHEME = 'darn-lesson';

export function lessonUri({ id, title }: Pick<FailureLesson, 'id' | 'title'>, use: 'page' | 'edit'): vscode.Uri {
  const name = oneLine(title.replace(/[^\p{L}\p{N}]+/gu, ' '), 40) || 'Lesson';
  return vscode.Uri.from({ scheme: SCHEME, path: use === 'page' ? `/Lesson/${name}` : `/${name}.txt`, query: id });
}

const isPage = ({ path }: vscode.Uri): boolean => path.startsWith('/Lesson/');

/**
 * A lesson as a page to read, or as a file to edit. The editor refuses to save over a file that has changed since it
 * read it. It notices only if both the time and the size differ, so each new text gets a size that no earlier one had.
 */
export function readLesson(_darn: unknown, uri: vscode.Uri): MadeFile {
  const bytes = Buffer.from(textOf(uri));
  const last = versions.get(uri.toString());
  if (last && bytes.equals(last.bytes)) return last;
  const version = {
    bytes,
    size: Math.max(bytes.length, (last?.size ?? 0) + 1),
    mtime: Math.max(Date.now(), (last?.mtime ?? 0) + 1),
    permissions: isPage(uri) ? vscode.FilePermission.Readonly : undefined,
  };
  versions.set(uri.toString(), version);
  return version;
}

const versions = new Map<string, MadeFile>();

export function writeLesson(_darn: unknown, uri: vscode.Uri, bytes: Uint8Array): void {
  try {
    const { team, folder } = findLesson(uri.query) ?? {};
    if (team && folder) assertSaved(folder, TEAM_FILE);
    store.updateLesson(uri.query, parseLesson(new TextDecoder().decode(bytes)), folder);
  } catch (error) {
    const { message, hint } = asSurfaceError(error);
    throw new Error(asPlainText(`${message} ${hint}`), { cause: error });
  }
}

function textOf(uri: vscode.Uri): string {
  const lesson = findLesson(uri.query);
  if (isPage(uri)) return lesson ? pageOf(lesson) : 'This lesson has been deleted.';
  if (!lesson) throw vscode.FileSystemError.FileNotFound(uri);
  const { title, applicableDomains, layout, description } = lesson;
  return `${title}\nDomains: ${applicableDomains.join(', ')}\n\n${layout ?? description}\n`;
}

/** Puts a page's actions above it, and has the editor read its open lessons again when any lesson has changed. */
export function followLessons({ redraw }: Uses<'redraw'>): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  const lenses: vscode.CodeLensProvider = {
    onDidChangeCodeLenses: changed.event,
    provideCodeLenses({ uri }) {
      const lesson = isPage(uri) ? findLesson(uri.query) : undefined;
      return lesson && actionsOn(lesson).map((action) => new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), action));
    },
  };
  const refresh = untilChanged(lessonsStamp, () => {
    const open = vscode.workspace.textDocuments.filter(({ uri }) => uri.scheme === SCHEME);
    fileChanges.fire(open.map(({ uri }) => ({ type: vscode.FileChangeType.Changed, uri })));
    changed.fire();
  });
  return vscode.Disposable.from(
    redraw.onDue(refresh),
    vscode.languages.registerCodeLensProvider({ scheme: SCHEME }, lenses),
  );
}

export async function showLesson(lesson: Pick<FailureLesson, 'id' | 'title'>): Promise<void> {
  await showWrapped(lessonUri(lesson, 'page'), { preview: true });
  setContext('darn.hasReadLesson', true);
}

/** The title, a line of domains that may be left out, then the advice. */
function parseLesson(text: string): LessonText {
  const [title = '', ...lines] = text.trim().split(/\r?\n/);
  const [second = '', ...rest] = lines.join('\n').trim().split('\n');
  const domains = /^domains?\s*:(.*)/i.exec(second)?.[1];
  return {
    title: title.trim(),
    applicableDomains: (domains?.split(',') ?? []).map((domain) => domain.trim()).filter(Boolean),
    description: (domains === undefined ? lines : rest).join('\n').trim(),
  };
}
