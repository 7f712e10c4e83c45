import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import { runsFolder } from '../core';

// Every window loads this at start-up, so the build gives it nothing of the core but `runsFolder`.

const POLL_MS = 1000;

/** Calls `then` once an open folder has runs or hooks, whoever made them. */
export function whenRunsExist(then: () => unknown): vscode.Disposable {
  const timer = setInterval(() => {
    if (!vscode.workspace.workspaceFolders?.some(({ uri }) => existsSync(runsFolder(uri.fsPath)))) return;
    clearInterval(timer);
    then();
  }, POLL_MS);
  return { dispose: () => clearInterval(timer) };
}
