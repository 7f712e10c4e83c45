import * as vscode from 'vscode';
import { conditionOf, type Hunk } from '../../core';
import { isSecondClick } from '../dialogs/double-click';
import { notify } from '../dialogs/problems';
import { assertTrusted } from '../folders';
import { putBack, type PuttingBack } from '../review/put-back';
import type { Reviewed } from '../review/under-review';
import type { Uses } from '../services';

type Darn = Uses<'kept' | 'underReview'>;

/** A lens gives the file and the hunk. From the palette it is the hunk at the cursor. */
export async function keepHunk(darn: Darn, uri?: unknown, index?: unknown): Promise<void> {
  const chosen = await chooseHunk(darn, uri, index);
  if (!chosen) return;
  await darn.kept.add(chosen.run, [chosen.file], chosen.hunk.index);
  await settle(darn, chosen);
}

/** It is an edit like any other, so the editor's Undo takes it back. */
export async function revertHunk(darn: Darn & PuttingBack, uri?: unknown, index?: unknown): Promise<void> {
  assertTrusted();
  const chosen = await chooseHunk(darn, uri, index);
  if (!chosen) return;
  const { run, file, document, hunk, standing } = chosen;
  const wasSaved = !document.isDirty;
  if (wasSaved && standing.length === 1 && ['after', 'mixed'].includes(conditionOf(run, file)))
    return putBack(darn, run, [file.path]);
  const edit = new vscode.WorkspaceEdit();
  edit.set(document.uri, [reverting(document, hunk)]);
  if (!(await vscode.workspace.applyEdit(edit))) return notify('Warning', 'The file changed meanwhile. Try again.');
  if (wasSaved) await document.save();
  await settle(darn, chosen);
}

export async function nextHunk({ underReview }: Darn): Promise<void> {
  const active = vscode.window.activeTextEditor;
  const below =
    active && (await underReview.openHunksOf(active.document)).find(({ line }) => line > active.selection.active.line);
  if (below) return goTo(active.document, below);
  const { all } = underReview;
  const from = all.findIndex(({ uri }) => uri.toString() === active?.document.uri.toString()) + 1;
  for (const { uri } of [...all.slice(from), ...all.slice(0, from)]) {
    // A file may be binary, or gone by now.
    const document = await vscode.workspace.openTextDocument(uri).then(undefined, () => undefined);
    const [first] = document ? await underReview.openHunksOf(document) : [];
    if (document && first) return goTo(document, first);
  }
  notify('Information', 'No change is waiting for review.');
}

interface Chosen extends Reviewed {
  document: vscode.TextDocument;
  hunk: Hunk;
  /** All of the run's hunks that are still in the file. */
  standing: Hunk[];
}

async function chooseHunk({ underReview }: Darn, uri: unknown, index: unknown): Promise<Chosen | undefined> {
  const isLens = uri instanceof vscode.Uri && typeof index === 'number';
  // The next hunk's lens may have moved under the pointer.
  if (isLens && isSecondClick(uri.toString())) return undefined;
  const editor = vscode.window.activeTextEditor;
  const document = isLens ? await vscode.workspace.openTextDocument(uri) : editor?.document;
  const reviewed = document && underReview.get(document.uri);
  const standing = reviewed ? await underReview.hunksOf(reviewed, document) : [];
  const cursor = editor?.selection.active.line ?? -1;
  const isAtCursor = ({ line, count }: Hunk): boolean => cursor >= line && cursor < line + Math.max(count, 1);
  const hunk = standing.find((one) => (isLens ? one.index === index : isAtCursor(one)));
  if (reviewed && hunk) return { ...reviewed, document, hunk, standing };
  return void (isLens || notify('Information', "The cursor is in none of Darn's changes."));
}

/** A file whose every hunk is decided counts as kept, if any was. */
async function settle({ kept, underReview }: Darn, { run, file, hunk, standing }: Chosen): Promise<void> {
  const isKept = ({ index }: Hunk): boolean => kept.has(run, file, index);
  if (standing.some(isKept) && standing.every((one) => one === hunk || isKept(one))) await kept.add(run, [file]);
  underReview.refresh();
}

function reverting(document: vscode.TextDocument, { line, count, old }: Hunk): vscode.TextEdit {
  const eol = document.eol === vscode.EndOfLine.CRLF ? '\r\n' : '\n';
  if (line + count < document.lineCount)
    return vscode.TextEdit.replace(new vscode.Range(line, 0, line + count, 0), [...old, ''].join(eol));
  // The last line has no ending, so the one before the hunk is replaced with it.
  const start = line > 0 ? document.lineAt(line - 1).range.end : new vscode.Position(0, 0);
  const range = new vscode.Range(start, document.lineAt(document.lineCount - 1).range.end);
  return vscode.TextEdit.replace(range, (line > 0 ? ['', ...old] : old).join(eol));
}

async function goTo(document: vscode.TextDocument, { line }: Hunk): Promise<void> {
  await vscode.window.showTextDocument(document, { selection: new vscode.Range(line, 0, line, 0) });
}
