import * as vscode from 'vscode';
import type { ErrorCode } from '../core/errors';
import { homePath } from '../core/paths';
import type { RunError } from '../core/run/events';
import { asSurfaceError } from '../core/unexpected';
import { SetUpError } from './folders';
import { plain } from './plain';

export interface Button {
  title: string;
  act: () => unknown;
}

export function button(title: string, command: string, ...args: unknown[]): Button {
  return { title, act: () => vscode.commands.executeCommand(command, ...args) };
}

/** A notification whose text stays text. Nothing waits for it, since it may never be answered. */
export function notify(level: 'Information' | 'Warning' | 'Error', text: string, buttons: Button[] = []): void {
  const shown = vscode.window[`show${level}Message`](plain(text), ...buttons);
  shown.then(
    (chosen) => Promise.resolve().then(chosen?.act).catch(showProblem),
    () => {},
  );
}

/** Shows anything thrown as its envelope's message and hint, with its fix as a button. */
export function showProblem(thrown: unknown): void {
  // As a window closes, the editor rejects whatever still waits for the user.
  if (thrown instanceof Error && thrown.name === 'Canceled') return;
  const error = asSurfaceError(thrown);
  if (error.code !== 'cancelled') notify('Error', wordsOf(error), fixesFor(error));
}

export function wordsOf({ message, hint }: RunError): string {
  return `${message} ${hint}`;
}

export function fixesFor(error: RunError): Button[] {
  if (error instanceof SetUpError) return [button(error.fix.title, error.fix.command)];
  const words = wordsOf(error);
  const file = FILE_AT_LINE.exec(error.message);
  if (file?.[1]) return [openFile(file[1], Number(file[2]))];
  const named = NAMED_FIXES.filter(([sign]) => sign.test(words)).map(([, fix]) => fix);
  return named.length > 0 ? named : [USUAL_FIXES[error.code]?.() ?? button('Show Log', 'darn.showLog')];
}

/** How a pipeline, `config.json` or a lesson file is named when it is refused. */
const FILE_AT_LINE = /^(.+) has [\d,]+ problems?:\n +line (\d+)/;

const CHOOSE_MODELS = button('Choose Models', 'darn.chooseModels');

/** An envelope is in Darn's own words, and its hint names the command or setting that helps. */
const NAMED_FIXES: [RegExp, Button][] = [
  [/Set API Key/, button('Set API Key', 'darn.setApiKey')],
  [/Choose Models|fallback|provider\/model/, CHOOSE_MODELS],
  [
    /max(CostUsd|Tokens)|settings are not valid/,
    button('Open Settings', 'workbench.action.openSettings', '@ext:darn.darn'),
  ],
  [/\.darn\/pipelines/, button('Choose a Pipeline', 'darn.runPipeline')],
  [/--check/, button('Give a Test Command', 'darn.fixFailingTests')],
  [/darn runs|in use by another/, button('Show Runs', 'darn.runs.focus')],
];

const USUAL_FIXES: Partial<Record<ErrorCode, () => Button>> = {
  provider_unavailable: () => CHOOSE_MODELS,
  dependency_missing: () => button('Open Terminal', 'workbench.action.terminal.new'),
  internal_error: () => button('Show Details', 'vscode.open', vscode.Uri.file(homePath('logs', 'errors.log'))),
};

function openFile(path: string, line: number): Button {
  const selection = new vscode.Range(line - 1, 0, line - 1, 0);
  return { title: 'Open File', act: () => vscode.window.showTextDocument(vscode.Uri.file(path), { selection }) };
}
