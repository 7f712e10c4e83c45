import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { markdownReport } from '../../core/report/markdown';
import { printable } from '../../core/report/printable';
import type { RunState } from '../../core/run/state';
import { clipMiddle, oneLine } from '../../core/text';
import { drawReport, type Page } from './page';
import { UNITS_AT_A_TIME, type Viewing } from './units';

interface RunSource {
  state: () => RunState;
  onDidChange: vscode.Event<unknown>;
}

/** Shows a run's report, and keeps it up to date while it is in sight. A run has one panel. */
export function showReport(context: vscode.ExtensionContext, source: RunSource): void {
  const { runId } = source.state();
  const shown = panels.get(runId);
  if (shown) return shown.reveal();
  const media = vscode.Uri.joinPath(context.extensionUri, 'media', 'report');
  const panel = vscode.window.createWebviewPanel(
    'darn.report',
    `Report: ${oneLine(printable(source.state().name), 40)}`,
    vscode.ViewColumn.Active,
    { enableScripts: true, enableFindWidget: true, retainContextWhenHidden: true, localResourceRoots: [media] },
  );
  panel.iconPath = vscode.Uri.joinPath(context.extensionUri, 'media', 'icon.png');
  panel.webview.html = shell(panel.webview, media);
  const report = new LiveReport(panel, source);
  panels.set(runId, panel);
  panel.onDidDispose(() => {
    panels.delete(runId);
    report.dispose();
  });
}

const panels = new Map<string, vscode.WebviewPanel>();

const REDRAW_MS = 250;
const CLOCK_MS = 1000;
const MAX_TEXT = 200_000;

/** What media/report/report.js sends. */
type Request =
  { action: 'draw' | 'export' | 'more' } | { action: 'filter' | 'read' | 'opened' | 'closed'; key: string };

class LiveReport {
  private readonly viewing: Viewing = { limit: UNITS_AT_A_TIME, opened: new Set() };
  private readonly listening: vscode.Disposable;
  private readonly clock: NodeJS.Timeout;
  private redraw?: NodeJS.Timeout;
  private texts: Page['texts'] = new Map();

  constructor(
    private readonly panel: vscode.WebviewPanel,
    private readonly source: RunSource,
  ) {
    this.clock = setInterval(() => source.state().status === 'running' && this.drawSoon(), CLOCK_MS);
    this.listening = vscode.Disposable.from(
      source.onDidChange(() => this.drawSoon()),
      panel.onDidChangeViewState(() => this.drawSoon()),
      panel.webview.onDidReceiveMessage((request: Request) => this.answer(request)),
    );
  }

  dispose(): void {
    clearInterval(this.clock);
    clearTimeout(this.redraw);
    this.listening.dispose();
  }

  private answer(request: Request): unknown {
    const { viewing } = this;
    switch (request.action) {
      case 'export':
        return exportMarkdown(this.source.state());
      case 'read': {
        const text = printable(clipMiddle(this.texts.get(request.key)?.() ?? '', MAX_TEXT));
        return this.panel.webview.postMessage({ key: request.key, text });
      }
      case 'opened':
        return viewing.opened.add(request.key);
      case 'closed':
        return viewing.opened.delete(request.key);
      case 'filter':
        viewing.step = viewing.step === request.key ? undefined : request.key;
        return this.draw();
      case 'more':
        viewing.limit += UNITS_AT_A_TIME;
        return this.draw();
      case 'draw':
        return this.draw();
    }
  }

  private drawSoon(): void {
    if (this.panel.visible) this.redraw ??= setTimeout(() => this.draw(), REDRAW_MS);
  }

  private draw(): void {
    clearTimeout(this.redraw);
    this.redraw = undefined;
    const { parts, texts } = drawReport(this.source.state(), this.viewing, Date.now());
    this.texts = texts;
    void this.panel.webview.postMessage({ parts });
  }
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
