import * as vscode from 'vscode';
import { pathInFolder } from '../folders';

/** A file that is attached to a chat's request, or some lines of one. */
export interface Attachment {
  uri: vscode.Uri;
  /** As in `src/a.ts`, or `src/a.ts (lines 3 to 9)`. */
  name: string;
  /** The open folder that holds it. */
  folder?: vscode.WorkspaceFolder;
}

export function attachmentsOf({ references }: vscode.ChatRequest): Attachment[] {
  return references.flatMap(({ value }) => {
    const { uri, range } = value instanceof vscode.Location ? value : { uri: value, range: undefined };
    if (!(uri instanceof vscode.Uri)) return [];
    const lines = range ? ` (lines ${range.start.line + 1} to ${range.end.line + 1})` : '';
    const folder = vscode.workspace.getWorkspaceFolder(uri);
    return { uri, folder, name: (folder ? pathInFolder(uri) : uri.fsPath) + lines };
  });
}
