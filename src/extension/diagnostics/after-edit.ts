import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { realPathOf } from '../folders';
import { lineOf, type Problem, stillWrong } from './problem-lines';
import { filesInTabs, isCurrent, reportedIn } from './reported';

/** A language server with no news says nothing, so this is what a good edit to an open file costs. */
const PATIENCE_MS = 2000;
/** The editor learns of a write through its file watcher, which may be slow or turned off. */
const RELOAD_MS = 5000;
const QUIET_MS = 300;
const MAX_LINES = 10;

/** The errors that a write, just made, has brought into a file. Language servers report only on files that have a tab. */
export async function problemsAfterEdit(workspace: string, path: string, signal: AbortSignal): Promise<string[]> {
  const tabs = filesInTabs();
  const document = vscode.workspace.textDocuments.find(({ uri }) => tabs.has(String(uri)) && realPathOf(uri) === path);
  if (!document || document.languageId === 'plaintext') return [];
  const { uri } = document;
  const reported = (): Problem[] => reportedIn(workspace, [[uri, vscode.languages.getDiagnostics(uri)]]);
  const before = reported();
  const startedAt = Date.now();
  let heardAt = Infinity;
  const listening = vscode.Disposable.from(
    vscode.languages.onDidChangeDiagnostics(({ uris }) => {
      if (uris.map(String).includes(String(uri))) heardAt = Date.now();
    }),
    // What was said of the old text is no answer.
    vscode.workspace.onDidChangeTextDocument((event) => {
      if (event.document === document && event.contentChanges.length > 0) heardAt = Infinity;
    }),
  );
  try {
    while (!(await isCurrent(document))) {
      if (Date.now() - startedAt > RELOAD_MS) return [];
      await sleep(50, undefined, { signal });
    }
    const deadline = Date.now() + PATIENCE_MS;
    while (Date.now() < Math.min(deadline, heardAt + QUIET_MS)) await sleep(50, undefined, { signal });
  } finally {
    listening.dispose();
  }
  return stillWrong([], before, reported()).added.slice(0, MAX_LINES).map(lineOf);
}
