import * as vscode from 'vscode';

const SCHEME = 'darn';

/** Read-only documents. They are plain text or code, so nothing in them is rendered. */
export class Documents implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly sources = new Map<string, () => string>();
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange: vscode.Event<vscode.Uri> = this.changed.event;
  private readonly registration = vscode.workspace.registerTextDocumentContentProvider(SCHEME, this);

  /** `path` names the tab and picks the language. `key` tells documents of one name apart. */
  uriOf(path: string, key: string, read: () => string): vscode.Uri {
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${path.replace(/^\/+/, '')}`, query: key });
    this.sources.set(uri.toString(), read);
    // The editor keeps the text of a document that was open lately.
    this.changed.fire(uri);
    return uri;
  }

  async show(title: string, text: string, key = ''): Promise<void> {
    const uri = this.uriOf(`${title.replace(/[/\\]/g, '∕')}.txt`, key, () => text);
    await showWrapped(uri, { preview: true });
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.sources.get(uri.toString())?.() ?? 'Open this again from the Darn sidebar.';
  }

  dispose(): void {
    this.registration.dispose();
    this.changed.dispose();
  }
}

/** Opens prose in a language of Darn's own, in which lines wrap and a diff is coloured. */
export async function showWrapped(uri: vscode.Uri, options: vscode.TextDocumentShowOptions): Promise<void> {
  const document = await vscode.workspace.openTextDocument(uri);
  await vscode.window.showTextDocument(await vscode.languages.setTextDocumentLanguage(document, 'darn-text'), options);
}
