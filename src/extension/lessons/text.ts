import * as vscode from 'vscode';
import { asSurfaceError, type FailureLesson, type LessonText, oneLine, TEAM_FILE } from '../../core';
import { actionsOn, pageOf } from './page';
import { assertSaved, findLesson, lessonsStamp, store } from './store';
import { asPlainText } from '../words/screen-text';

const SCHEME = 'darn-lesson';
const POLL_MS = 500;

export function lessonUri({ id, title }: Pick<FailureLesson, 'id' | 'title'>, use: 'page' | 'edit'): vscode.Uri {
  const name = oneLine(title.replace(/[^\p{L}\p{N}]+/gu, ' '), 40) || 'Lesson';
  return vscode.Uri.from({ scheme: SCHEME, path: use === 'page' ? `/Lesson/${name}` : `/${name}.txt`, query: id });
}

const isPage = ({ path }: vscode.Uri): boolean => path.startsWith('/Lesson/');

export const readLesson = (uri: vscode.Uri): Uint8Array => Buffer.from(versionOf(uri).text);

export function statLesson(uri: vscode.Uri): vscode.FileStat {
  const { mtime, size } = versionOf(uri);
  const permissions = isPage(uri) ? vscode.FilePermission.Readonly : undefined;
  return { type: vscode.FileType.File, ctime: 0, mtime, size, permissions };
}

export function writeLesson(uri: vscode.Uri, bytes: Uint8Array): void {
  try {
    const { team, folder } = findLesson(uri.query) ?? {};
    if (team && folder) assertSaved(folder, TEAM_FILE);
    store.updateLesson(uri.query, parseLesson(new TextDecoder().decode(bytes)), folder);
  } catch (error) {
    const { message, hint } = asSurfaceError(error);
    throw new Error(asPlainText(`${message} ${hint}`), { cause: error });
  }
}

interface Version {
  text: string;
  mtime: number;
  size: number;
}

const versions = new Map<string, Version>();

/**
 * The editor refuses to save over a file that has changed since it read it, and offers to compare the two. It notices
 * only if both the time and the size differ, so each new text gets a size that no earlier one had.
 */
function versionOf(uri: vscode.Uri): Version {
  const text = textOf(uri);
  const last = versions.get(uri.toString());
  if (text === undefined) throw vscode.FileSystemError.FileNotFound(uri);
  if (last?.text === text) return last;
  const size = Math.max(Buffer.byteLength(text), (last?.size ?? 0) + 1);
  const version = { text, size, mtime: Math.max(Date.now(), (last?.mtime ?? 0) + 1) };
  versions.set(uri.toString(), version);
  return version;
}

function textOf(uri: vscode.Uri): string | undefined {
  const lesson = findLesson(uri.query);
  if (isPage(uri)) return lesson ? pageOf(lesson) : 'This lesson has been deleted.';
  if (!lesson) return undefined;
  const { title, applicableDomains, layout, description } = lesson;
  return `${title}\nDomains: ${applicableDomains.join(', ')}\n\n${layout ?? description}\n`;
}

let poll: NodeJS.Timeout | undefined;

/** From its first call on, puts a page's actions above it, and reports each open tab whose lesson has changed. */
export function keepFresh(onChange: (uri: vscode.Uri) => void): void {
  if (poll) return;
  const lenses = new vscode.EventEmitter<void>();
  vscode.languages.registerCodeLensProvider(
    { scheme: SCHEME },
    {
      onDidChangeCodeLenses: lenses.event,
      provideCodeLenses({ uri }) {
        const lesson = isPage(uri) ? findLesson(uri.query) : undefined;
        return lesson && actionsOn(lesson).map((action) => new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), action));
      },
    },
  );
  let seen: string | undefined;
  poll = setInterval(() => {
    const open = vscode.workspace.textDocuments.filter(({ uri }) => uri.scheme === SCHEME);
    if (open.length === 0 || seen === (seen = lessonsStamp())) return;
    for (const document of open) if (textOf(document.uri) !== document.getText()) onChange(document.uri);
    lenses.fire();
  }, POLL_MS).unref();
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
