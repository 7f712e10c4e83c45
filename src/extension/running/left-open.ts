import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import type { RunRef } from './history';

/**
 * A window marks each run that it carries out or means to resume. A mark that outlasts the window tells the next one
 * that the run was cut short. Marks are files because the editor's own storage is not written when it crashes.
 * Every window reads them as it starts, so this loads nothing of the core.
 */
export class LeftOpen {
  private readonly folder: string;

  constructor({ globalStorageUri }: Pick<vscode.ExtensionContext, 'globalStorageUri'>) {
    this.folder = join(globalStorageUri.fsPath, 'open-runs');
  }

  has({ runId }: RunRef): boolean {
    return existsSync(join(this.folder, runId));
  }

  mark({ workspace, runId }: RunRef, isOpen: boolean): void {
    try {
      mkdirSync(this.folder, { recursive: true });
      if (isOpen) writeFileSync(join(this.folder, runId), workspace);
      else rmSync(join(this.folder, runId), { force: true });
    } catch {
      // The run loses only its reminder.
    }
  }

  /** The marked runs of the open folders. Another window may still be carrying one out. */
  list(): RunRef[] {
    const folders = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath).filter(existsSync);
    const open = folders.map((folder) => realpathSync.native(folder));
    return (existsSync(this.folder) ? readdirSync(this.folder) : []).flatMap((runId) => {
      try {
        const workspace = readFileSync(join(this.folder, runId), 'utf8');
        return open.includes(workspace) ? { workspace, runId } : [];
      } catch {
        // Its run has just ended in another window.
        return [];
      }
    });
  }
}
