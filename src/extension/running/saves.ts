import { readFileSync, statSync } from 'node:fs';
import { sep } from 'node:path';
import * as vscode from 'vscode';
import type { Save } from '../../core';
import { realPathOf } from '../folders';

/** How long a write that the editor has announced may take. */
const UNDER_WAY_MS = 5000;
const MAX_KEPT_BYTES = 16 * 2 ** 20;
const KEPT_SAVES = 200;

/** What the user last did to each file in the editor. A run in place must not take that for its own work. */
export class Saves implements vscode.Disposable {
  private readonly saves = new Map<string, Save>();
  private readonly listening = vscode.Disposable.from(
    // A command may end between the write and the news of it, so both ends are noted.
    vscode.workspace.onWillSaveTextDocument(({ document }) => this.note([document.uri], UNDER_WAY_MS)),
    vscode.workspace.onDidSaveTextDocument(({ uri }) => this.note([uri])),
    vscode.workspace.onDidSaveNotebookDocument(({ uri }) => this.note([uri])),
    vscode.workspace.onDidCreateFiles(({ files }) => this.note(files)),
    vscode.workspace.onWillDeleteFiles(({ files }) => this.note(files, UNDER_WAY_MS)),
    vscode.workspace.onWillRenameFiles(({ files }) =>
      this.note(
        files.map(({ oldUri }) => oldUri),
        UNDER_WAY_MS,
      ),
    ),
    vscode.workspace.onDidRenameFiles(({ files }) => this.note(files.map(({ newUri }) => newUri))),
  );

  /** A folder that was moved or deleted counts for all that it held. */
  lastOf(absolutePath: string): Save | undefined {
    const saves: Save[] = [];
    for (let end = absolutePath.length; end > 0; end = absolutePath.lastIndexOf(sep, end - 1)) {
      const save = this.saves.get(absolutePath.slice(0, end));
      if (save) saves.push(save);
    }
    return saves.sort((a, b) => b.at - a.at)[0];
  }

  dispose(): void {
    this.listening.dispose();
  }

  private note(uris: readonly vscode.Uri[], takesMs = 0): void {
    for (const path of uris.flatMap((uri) => realPathOf(uri) ?? [])) {
      const stats = takesMs === 0 ? statSync(path, { throwIfNoEntry: false }) : undefined;
      const bytes = stats?.isFile() && stats.size <= MAX_KEPT_BYTES ? readFileSync(path) : undefined;
      this.saves.delete(path);
      this.saves.set(path, { at: Date.now() + takesMs, bytes });
    }
    for (const oldest of [...this.saves.keys()].slice(0, -KEPT_SAVES)) this.saves.delete(oldest);
  }
}
