import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import { clipMiddle, markdownReport, type Named, oneLine, printable, type RunState, standing } from '../../core';
import type { Uses } from '../services';
import { fatesOf } from '../running/branch-fates';
import { folderLabel } from '../folders';
import { openNamed } from '../documents/open-named';
import { dotted } from '../words/screen-text';
import { drawReport, type Page } from './page';
import { UNITS_AT_A_TIME, type Viewing } from './units';

/** Shows a run's report, and keeps it up to date while it is in sight. A run has one panel. */
export function showReport(darn: Uses<'extensionUri' | 'history' | 'redraw' | 'workspaceState'>, run: RunState): void {
  const { runId } = run;
  const shown = panels.get(runId);
  if (shown) return shown.reveal();
  const media = vscode.Uri.joinPath(darn.extensionUri, 'media', 'report');
  const panel = vscode.window.createWebviewPanel(
    'darn.report',
    `Report: ${dotted(folderLabel(run.workspace), oneLine(printable(run.name), 40))}`,
    vscode.ViewColumn.Active,
    { enableScripts: true, enableFindWidget: true, retainContextWhenHidden: true, localResourceRoots: [media] },
  );
  panel.iconPath = vscode.Uri.joinPath(darn.extensionUri, 'media', 'icon.png');
  panel.webview.html = shell(panel.webview, media);
  const report = new LiveReport(darn, panel, run);
  panels.set(runId, panel);
  panel.onDidDispose(() => {
    panels.delete(runId);
    report.dispose();
  });
}

const panels = new Map<string, vscode.WebviewPanel>();

const MAX_TEXT = 200_000;

/** What media/report/report.js sends. */
type Request =
  | { action: 'draw' | 'export' | 'more' }
  | { action: 'filter' | 'read' | 'opened' | 'closed' | 'extend' | 'retry' | 'ticket' | 'open'; key: string };

class LiveReport {
  private readonly viewing: Viewing = { limit: UNITS_AT_A_TIME, opened: new Set() };
  private readonly listening: vscode.Disposable;
  private drawn?: string;
  private texts: Page['texts'] = new Map();

  constructor(
    private readonly darn: Uses<'history' | 'redraw' | 'workspaceState'>,
    private readonly panel: vscode.WebviewPanel,
    private run: RunState,
  ) {
    this.listening = vscode.Disposable.from(
      darn.redraw.onDue(() => this.follow()),
      panel.onDidChangeViewState(() => darn.redraw.soon()),
      panel.webview.onDidReceiveMessage((request: Request) => this.answer(request)),
    );
  }

  dispose(): void {
    this.listening.dispose();
  }

  private answer(request: Request): unknown {
    const { viewing } = this;
    switch (request.action) {
      case 'export':
        return exportMarkdown(this.run);
      case 'read': {
        const text = printable(clipMiddle(this.texts.get(request.key)?.() ?? '', MAX_TEXT));
        return this.panel.webview.postMessage({ key: request.key, text });
      }
      case 'retry': {
        const [step, cause] = JSON.parse(request.key) as string[];
        const { workspace, runId } = this.run;
        return vscode.commands.executeCommand('darn.retryWithHint', { run: { workspace, runId }, step, cause });
      }
      case 'ticket': {
        const [command, step, name] = JSON.parse(request.key) as string[];
        return vscode.commands.executeCommand(`darn.${command}`, { run: this.run, step, unit: { name } });
      }
      case 'open':
        return openNamed(this.run.workspace, JSON.parse(request.key) as Named);
      case 'opened':
        return viewing.opened.add(request.key);
      case 'closed':
        return viewing.opened.delete(request.key);
      case 'filter':
        viewing.step = viewing.step === request.key ? undefined : request.key;
        return this.draw();
      case 'extend':
        (viewing.extended ??= new Map()).set(request.key, (viewing.extended.get(request.key) ?? 0) + 1);
        return this.draw();
      case 'more':
        viewing.limit += UNITS_AT_A_TIME;
        return this.draw();
      case 'draw':
        return this.draw();
    }
  }

  private follow(): void {
    if (!this.panel.visible) return;
    const known = this.darn.history.peek(this.run);
    if (known && !(known instanceof Error)) this.run = known;
    const hasNewFate = fatesOf(this.darn, this.run).size !== this.viewing.fates?.size;
    if (this.run.status === 'running' || this.drawn !== versionOf(this.run) || hasNewFate) this.draw();
  }

  private draw(): void {
    this.drawn = versionOf(this.run);
    this.viewing.fates = fatesOf(this.darn, this.run);
    const { parts, texts } = drawReport(this.run, this.viewing, Date.now());
    this.texts = texts;
    void this.panel.webview.postMessage({ parts });
  }
}

/** All that can still change once a run has ended. */
function versionOf({ status, updatedAt, usage, changes, undone }: RunState): string {
  return [status, updatedAt, usage.calls, undone, ...standing(changes).map(({ path }) => path)].join();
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
