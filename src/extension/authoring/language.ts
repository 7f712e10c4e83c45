import * as vscode from 'vscode';
import { parsePipeline } from '../../core';
import { asMarkdown } from '../words/screen-text';
import { suggest, type Suggestion } from './suggest';

const PIPELINES = { scheme: 'file', pattern: '**/.darn/pipelines/[!.]*.{yaml,yml,json,YAML,YML,JSON}' };
const TYPING_PAUSE_MS = 200;
const KINDS = {
  key: vscode.CompletionItemKind.Property,
  choice: vscode.CompletionItemKind.EnumMember,
  step: vscode.CompletionItemKind.Reference,
  value: vscode.CompletionItemKind.Variable,
};

/** Errors, completion, hover and a Run lens in pipeline files, those already open included. */
export function registerPipelineLanguage(context: vscode.ExtensionContext): void {
  context.subscriptions.push(
    underlineProblems(),
    vscode.languages.registerCompletionItemProvider(PIPELINES, { provideCompletionItems }, '{', '.', '[', ' '),
    vscode.languages.registerHoverProvider(PIPELINES, { provideHover }),
    vscode.languages.registerCodeLensProvider(PIPELINES, { provideCodeLenses }),
  );
}

function underlineProblems(): vscode.Disposable {
  const diagnostics = vscode.languages.createDiagnosticCollection('darn');
  const waiting = new Map<vscode.TextDocument, NodeJS.Timeout>();
  const checkSoon = (document: vscode.TextDocument): void => {
    if (!vscode.languages.match(PIPELINES, document)) return;
    clearTimeout(waiting.get(document));
    const check = (): void => diagnostics.set(document.uri, problemsOf(document));
    waiting.set(document, setTimeout(check, TYPING_PAUSE_MS));
  };
  const forget = (document: vscode.TextDocument): void => {
    clearTimeout(waiting.get(document));
    if (waiting.delete(document)) diagnostics.delete(document.uri);
  };
  vscode.workspace.textDocuments.forEach(checkSoon);
  return vscode.Disposable.from(
    { dispose: () => waiting.forEach(clearTimeout) },
    diagnostics,
    vscode.workspace.onDidOpenTextDocument(checkSoon),
    vscode.workspace.onDidChangeTextDocument(({ document }) => checkSoon(document)),
    vscode.workspace.onDidCloseTextDocument(forget),
  );
}

function problemsOf(document: vscode.TextDocument): vscode.Diagnostic[] {
  return parsePipeline(document.getText()).problems.map(({ line, column, endLine, endColumn, message }) => {
    const range = new vscode.Range(line - 1, column - 1, endLine - 1, endColumn - 1);
    return Object.assign(new vscode.Diagnostic(range, message), { source: 'Darn' });
  });
}

function provideCompletionItems(
  document: vscode.TextDocument,
  position: vscode.Position,
  _token: vscode.CancellationToken,
  { triggerCharacter }: vscode.CompletionContext,
): vscode.CompletionItem[] {
  const { range, suggestions } = suggestAt(document, position);
  const rest = document.lineAt(position).text.slice(range.end.character);
  const isUnquotedJson = document.languageId.startsWith('json') && !rest.startsWith('"');
  // A list that opened on mere indentation would take the next Enter.
  const wanted = suggestions.filter(({ kind }) => triggerCharacter !== ' ' || kind !== 'key');
  return wanted.map(({ word, kind, about }, index) => {
    const isNewKey = kind === 'key' && !/^["']|^\s*:/.test(rest);
    const closing = kind === 'value' && !/^\s*\}/.test(rest) ? '}}' : '';
    const ending = isNewKey ? ': ' : closing;
    return {
      label: word,
      kind: KINDS[kind],
      documentation: about,
      insertText: (isUnquotedJson && kind !== 'value' && !/^(?:true|false)$/.test(word) ? `"${word}"` : word) + ending,
      sortText: String(word === '$schema' ? wanted.length : index).padStart(4, '0'),
      range,
    };
  });
}

function provideHover(document: vscode.TextDocument, position: vscode.Position): vscode.Hover | undefined {
  const { range, suggestions } = suggestAt(document, position);
  const about = suggestions.find(({ word }) => word === document.getText(range))?.about;
  return about ? new vscode.Hover(new vscode.MarkdownString(asMarkdown(about)), range) : undefined;
}

function provideCodeLenses({ uri }: vscode.TextDocument): vscode.CodeLens[] {
  const run = { title: '$(play) Run Pipeline', command: 'darn.runPipeline', arguments: [uri] };
  return [new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), run)];
}

function suggestAt(
  document: vscode.TextDocument,
  position: vscode.Position,
): { range: vscode.Range; suggestions: Suggestion[] } {
  const { start, end, suggestions } = suggest(document.getText(), document.offsetAt(position));
  return { range: new vscode.Range(document.positionAt(start), document.positionAt(end)), suggestions };
}
