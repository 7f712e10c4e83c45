import * as vscode from 'vscode';
import { fenced, type Hunk, kindOfChange, oneLine, plural } from '../../core';
import { REDRAW_MS } from '../views/redraw';
import type { UnderReview } from './under-review';

const HOVER_LINES = 40;

/** Shows what is under review where the user works: a badge on each file, and in it each hunk with Keep and Revert. */
export function showMarks(review: UnderReview): vscode.Disposable {
  return vscode.Disposable.from(
    badges(review),
    tints(review),
    vscode.languages.registerCodeLensProvider(
      { scheme: 'file' },
      {
        onDidChangeCodeLenses: review.onDidChange,
        provideCodeLenses: async (document) =>
          (await review.openHunksOf(document)).flatMap((hunk) => lensesOf(document, hunk)),
      },
    ),
  );
}

function badges(review: UnderReview): vscode.Disposable {
  const changed = new vscode.EventEmitter<undefined>();
  return vscode.Disposable.from(
    changed,
    review.onDidChange(() => changed.fire(undefined)),
    vscode.window.registerFileDecorationProvider({
      onDidChangeFileDecorations: changed.event,
      provideFileDecoration(uri) {
        const reviewed = review.get(uri);
        if (!reviewed) return undefined;
        const tooltip = `To review: ${kindOfChange(reviewed.file)} by Darn in "${oneLine(reviewed.run.name, 40)}"`;
        return { badge: '±', tooltip, color: new vscode.ThemeColor('textLink.foreground'), propagate: true };
      },
    }),
  );
}

function tints(review: UnderReview): vscode.Disposable {
  const tint = (
    colour: string,
    borderWidth: string,
    backgroundColor?: vscode.ThemeColor,
  ): vscode.TextEditorDecorationType =>
    vscode.window.createTextEditorDecorationType({
      isWholeLine: true,
      backgroundColor,
      // High-contrast themes draw no backgrounds, so there is a border too.
      borderColor: new vscode.ThemeColor(colour),
      borderStyle: 'solid',
      borderWidth,
      overviewRulerColor: new vscode.ThemeColor(colour),
      overviewRulerLane: vscode.OverviewRulerLane.Left,
    });
  const written = tint(
    'editorGutter.addedBackground',
    '0 0 0 2px',
    new vscode.ThemeColor('diffEditor.insertedLineBackground'),
  );
  const removed = tint('editorGutter.deletedBackground', '2px 0 0 0');
  const paint = async (editor: vscode.TextEditor): Promise<void> => {
    // A diff's editors have no column, and colours of their own.
    const hunks = editor.viewColumn === undefined ? [] : await review.openHunksOf(editor.document).catch(() => []);
    const spans = (wanted: Hunk[]): vscode.DecorationOptions[] => wanted.map((hunk) => spanOf(editor.document, hunk));
    editor.setDecorations(written, spans(hunks.filter(({ count }) => count > 0)));
    editor.setDecorations(removed, spans(hunks.filter(({ count }) => count === 0)));
  };
  let timer: NodeJS.Timeout | undefined;
  const paintSoon = (): void => {
    clearTimeout(timer);
    timer = setTimeout(() => vscode.window.visibleTextEditors.forEach((editor) => void paint(editor)), REDRAW_MS / 2);
  };
  return vscode.Disposable.from(
    { dispose: () => clearTimeout(timer) },
    written,
    removed,
    review.onDidChange(paintSoon),
    vscode.window.onDidChangeVisibleTextEditors(paintSoon),
    vscode.workspace.onDidChangeTextDocument(({ document }) => review.get(document.uri) && paintSoon()),
  );
}

function spanOf(document: vscode.TextDocument, { line, count, old }: Hunk): vscode.DecorationOptions {
  const range = document.validateRange(
    new vscode.Range(line, 0, line + Math.max(0, count - 1), Number.MAX_SAFE_INTEGER),
  );
  const was = [...old.slice(0, HOVER_LINES), ...(old.length > HOVER_LINES ? ['…'] : [])].join('\n');
  const text = old.length > 0 ? `Before Darn's change:\n\n${fenced(was, document.languageId)}` : 'Darn added this.';
  return { range, hoverMessage: new vscode.MarkdownString(text) };
}

function lensesOf({ uri, lineCount }: vscode.TextDocument, { index, line, count, old }: Hunk): vscode.CodeLens[] {
  const top = Math.min(line, lineCount - 1);
  const lens = (title: string, command: string, ...args: unknown[]): vscode.CodeLens =>
    new vscode.CodeLens(new vscode.Range(top, 0, top, 0), { title, command, arguments: args });
  const what =
    count === 0
      ? `removed ${plural(old.length, 'line')}`
      : `${old.length > 0 ? 'changed' : 'added'} ${plural(count, 'line')}`;
  return [
    lens('$(check) Keep', 'darn.keepHunk', uri, index),
    lens('$(discard) Revert', 'darn.revertHunk', uri, index),
    lens(`Darn ${what}`, 'darn.reviewChanges', uri),
  ];
}
