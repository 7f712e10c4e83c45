import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { editsBetween, type Host, linesOf, type RunState } from '../../core';
import { fileIn } from '../folders';
import { standingFiles, versionOf } from '../review/files';
import { paragraphs } from '../words/screen-text';
import { lineOf, type Problem, problemsIn, stillWrong } from './problem-lines';
import { filesInTabs, isCurrent, reportedIn } from './reported';

// A language server never says that it has finished, so these wait for it to speak and then to fall silent.
const QUIET_MS = 1500;
/** A file with no problem, before or after, may get no report at all. */
const SILENCE_MS = 5000;
const PATIENCE_MS = 30_000;
const WATCHER_MS = 3000;
const MAX_LINES = 50;

/**
 * Makes the editor's diagnostics the check of Fix Problems: the named problems are gone, and no new error has come.
 * What the editor reports when this is called is what "new" is measured against.
 */
export function inspector(workspace: string, currentRun?: () => RunState | undefined): Host['inspect'] {
  const reports = vscode.languages.getDiagnostics();
  const tabsBefore = filesInTabs();
  return async ({ inputs, changed }, signal) => {
    const named = problemsIn(inputs.problems ?? '');
    const before = reportedIn(workspace, reports);
    const judge = (): { left: Problem[]; added: Problem[] } => stillWrong(named, before, reportedIn(workspace));
    const paths = [...new Set([...named.map(({ path }) => path), ...changed])];
    const uris = paths.map((path) => fileIn(workspace, path)).filter(({ fsPath }) => existsSync(fsPath));
    await analysed(uris, signal, () => changed.length > 0 && judge().left.length > 0);

    const { left, added } = judge();
    // A file that was opened since may always have had its errors. Only those on lines that the run wrote are its doing.
    const tabs = filesInTabs();
    const wasUnseen = (path: string): boolean => {
      const address = fileIn(workspace, path).toString();
      return tabs.has(address) && !tabsBefore.has(address) && !before.some((problem) => problem.path === path);
    };
    const fresh = added.filter((problem) => !wasUnseen(problem.path) || isOnWrittenLine(currentRun?.(), problem));
    const list = (title: string, problems: Problem[]): string | false =>
      problems.length > 0 && [title, ...problems.slice(0, MAX_LINES).map(lineOf)].join('\n');
    return paragraphs(list('These problems are still there:', left), list('These errors are new:', fresh)) || undefined;
  };
}

/** Has the editor look at the files as they are on disk, and waits for its reports. */
async function analysed(uris: vscode.Uri[], signal: AbortSignal, isNewsDue: () => boolean): Promise<void> {
  const unheard = new Set(uris.map(String));
  let heardAt = Date.now();
  const listening = vscode.languages.onDidChangeDiagnostics((event) => {
    heardAt = Date.now();
    for (const uri of event.uris) unheard.delete(uri.toString());
  });
  try {
    const tabs = filesInTabs();
    const documents: vscode.TextDocument[] = [];
    for (const uri of uris) {
      // One that is not text has no diagnostics.
      const document = await vscode.workspace.openTextDocument(uri).then(undefined, () => undefined);
      if (!document) continue;
      documents.push(document);
      const isShown = tabs.has(uri.toString()) && (await isCurrent(document));
      if (!isShown) await vscode.window.showTextDocument(document, { preview: false, preserveFocus: true });
    }
    const startedAt = Date.now();
    const reopened = new Set<vscode.TextDocument>();
    while (Date.now() - startedAt < PATIENCE_MS) {
      await sleep(100, undefined, { signal });
      for (const document of documents) {
        if (await isCurrent(document)) continue;
        heardAt = Date.now();
        if (heardAt - startedAt < WATCHER_MS || reopened.has(document)) continue;
        reopened.add(document);
        await reopen(document);
      }
      const silence = Date.now() - Math.max(heardAt, startedAt);
      if (silence >= (unheard.size > 0 || isNewsDue() ? SILENCE_MS : QUIET_MS)) return;
    }
  } finally {
    listening.dispose();
  }
}

/** Where its file watcher has missed a write, the editor reads the file again only for a new tab. */
async function reopen(document: vscode.TextDocument): Promise<void> {
  const tabs = vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .filter(({ input }) => input instanceof vscode.TabInputText && String(input.uri) === String(document.uri));
  const viewColumn = tabs[0]?.group.viewColumn;
  await vscode.window.tabGroups.close(tabs, true);
  await vscode.window.showTextDocument(document.uri, { viewColumn, preview: false, preserveFocus: true });
}

function isOnWrittenLine(run: RunState | undefined, { path, line }: Problem): boolean {
  const [file] = standingFiles(run?.changes.filter((change) => change.path === path) ?? []);
  if (!run || !file) return false;
  const lines = (hash: string | null): string[] => (hash ? linesOf(versionOf(run, hash).toString('latin1')) : []);
  // The line after an edit counts, since that is where a parser stumbles.
  return editsBetween(lines(file.before), lines(file.after)).some(
    (edit) => line > edit.line && line <= edit.line + edit.count + 1,
  );
}
