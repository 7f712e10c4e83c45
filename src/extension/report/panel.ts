import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { clipMiddle, markdownReport, type Named, oneLine, printable, type RunState } from '../../core';
import { press, runButton } from '../dialogs/problems';
import { openNamed } from '../documents/open-named';
import { folderLabel } from '../folders';
import type { KnownRun } from '../running/history';
import type { Uses } from '../services';
import { dotted } from '../words/screen-text';
import { drawReport, type Page } from './page';
import type { Viewing } from './parts';

const MAX_TEXT = 200_000;
const panels = new Map<string, vscode.WebviewPanel>();

/** What media/report/report.js sends. */
interface Request {
  action: 'draw' | 'export' | 'read' | 'command' | 'open' | 'opened' | 'closed' | 'filter' | 'extend';
  key: string;
}

/** Shows a run's report, and keeps it up to date while it is in sight. A run has one panel. */
export function showReport(darn: Uses<'extensionUri' | 'history' | 'redraw'>, run: KnownRun): void {
  const shown = panels.get(run.runId);
  if (shown) return shown.reveal();
  const panel = openPanel(darn, run);
  const viewing: Viewing = { opened: new Set(), extended: new Map() };
  let texts: Page['texts'] = new Map();

  function draw(): void {
    const known = darn.history.peek(run);
    if (known && !(known instanceof Error)) run = known;
    const page = drawReport(run, viewing, Date.now());
    texts = page.texts;
    void panel.webview.postMessage({ parts: page.parts });
  }

  const answers: Record<Request['action'], (key: string) => unknown> = {
    draw,
    export: () => exportMarkdown(run),
    read: (key) => panel.webview.postMessage({ key, text: printable(clipMiddle(texts.get(key)?.() ?? '', MAX_TEXT)) }),
    command(key) {
      const [name, subject] = JSON.parse(key) as [string, object];
      return press(runButton(run, name, name, subject));
    },
    open: (key) => openNamed(run.workspace, JSON.parse(key) as Named),
    opened: (key) => viewing.opened.add(key),
    closed: (key) => viewing.opened.delete(key),
    filter: (key) => (viewing.step = viewing.step === key ? undefined : key),
    extend: (key) => viewing.extended.set(key, (viewing.extended.get(key) ?? 0) + 1),
  };
  const following = darn.redraw.onDue(() => panel.visible && draw());
  panel.webview.onDidReceiveMessage(({ action, key }: Request) => {
    answers[action](key);
    darn.redraw.soon();
  });
  panels.set(run.runId, panel);
  panel.onDidDispose(() => {
    panels.delete(run.runId);
    following.dispose();
  });
}

function openPanel({ extensionUri }: Uses<'extensionUri'>, { workspace, name }: RunState): vscode.WebviewPanel {
  const media = vscode.Uri.joinPath(extensionUri, 'media', 'report');
  const panel = vscode.window.createWebviewPanel(
    'darn.report',
    `Report: ${dotted(folderLabel(workspace), oneLine(printable(name), 40))}`,
    vscode.ViewColumn.Active,
    { enableScripts: true, enableFindWidget: true, retainContextWhenHidden: true, localResourceRoots: [media] },
  );
  panel.iconPath = vscode.Uri.joinPath(extensionUri, 'media', 'icon.png');
  panel.webview.html = shell(panel.webview, media);
  return panel;
}

async function exportMarkdown(run: RunState): Promise<void> {
  const document = await vscode.workspace.openTextDocument({ language: 'markdown', content: markdownReport(run) });
  await vscode.window.showTextDocument(document);
}

/** The only HTML, and it holds nothing of the run: that arrives as data and becomes text nodes. */
function shell(webview: vscode.Webview, media: vscode.Uri): string {
  const nonce = randomUUID();
  const address = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(media, name)).toString();
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'nonce-${nonce}'; script-src 'nonce-${nonce}'">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Run report</title>
    <link rel="stylesheet" nonce="${nonce}" href="${address('report.css')}">
  </head>
  <body>
    <main></main>
    <script nonce="${nonce}" src="${address('report.js')}"></script>
  </body>
</html>`;
}
