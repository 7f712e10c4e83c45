import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import { linesOf } from '../../core';
import { folderOf, pathInFolder } from '../folders';
import { isProblem, VERDICT_SOURCE } from '../triggers';
import { type Problem, problemText } from './problem-lines';

type Reports = readonly (readonly [vscode.Uri, readonly vscode.Diagnostic[]])[];

/** The errors and warnings that the editor reports in a folder's files. */
export function reportedIn(workspace: string, reports: Reports = vscode.languages.getDiagnostics()): Problem[] {
  const folder = folderOf(workspace);
  return reports
    .filter(
      ([uri]) => uri.scheme === 'file' && folder && vscode.workspace.getWorkspaceFolder(uri)?.index === folder.index,
    )
    .flatMap(([uri, diagnostics]) =>
      diagnostics
        .filter((one) => isProblem(one) && one.source !== VERDICT_SOURCE)
        .map(({ range, message, source, severity }) => ({
          path: pathInFolder(uri),
          line: range.start.line + 1,
          text: problemText(message, source),
          isError: severity === vscode.DiagnosticSeverity.Error,
        })),
    );
}

/** The addresses of the files that have a tab. Most language servers report only on those. */
export function filesInTabs(): Set<string> {
  const inputs = vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.map(({ input }) => input));
  return new Set(inputs.flatMap((input) => (input instanceof vscode.TabInputText ? input.uri.toString() : [])));
}

/** Whether the editor has taken in what was written to the disk. It never does while a file has unsaved changes. */
export async function isCurrent(document: vscode.TextDocument): Promise<boolean> {
  if (document.isDirty || document.isClosed || !existsSync(document.uri.fsPath)) return true;
  const { encoding, uri } = document;
  const saved = await vscode.workspace.decode(await vscode.workspace.fs.readFile(uri), { encoding });
  return linesOf(saved).join('\n') === linesOf(document.getText()).join('\n');
}
