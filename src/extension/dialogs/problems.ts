import * as vscode from 'vscode';
import { asSurfaceError, type ErrorCode, homePath, type RunError, SetUpError, type Topic } from '../../core';
import type { RunRef } from '../running/history';
import { asPlainText } from '../words/screen-text';
import { wordsOf } from '../words/wording';

/** One that is a command also serves in chat. */
export type Button = vscode.Command | { title: string; act: () => unknown };

export function button(title: string, command: string, ...args: unknown[]): vscode.Command {
  return { title, command, arguments: args };
}

/** A button for one of Darn's commands, on this run. Chat sends its arguments away, so they only name the run. */
export function runButton({ workspace, runId }: RunRef, title: string, name: string, more?: object): vscode.Command {
  return button(title, `darn.${name}`, { run: { workspace, runId }, ...more });
}

/** A dialog with the answers that are there. Resolves to nothing if the user cancels it. */
export async function askModal(
  level: 'Information' | 'Warning',
  question: string,
  detail: string,
  ...answers: (string | false | undefined)[]
): Promise<string | undefined> {
  const offered = answers.filter((answer) => typeof answer === 'string');
  return vscode.window[`show${level}Message`](question, { modal: true, detail }, ...offered);
}

export async function confirm(question: string, detail: string, yes: string): Promise<boolean> {
  return (await askModal('Warning', question, detail, yes)) === yes;
}

/** A notification whose text stays text. Nothing waits for it, since it may never be answered. */
export function notify(
  level: 'Information' | 'Warning' | 'Error',
  text: string,
  buttons: (Button | undefined)[] = [],
): void {
  const shown = vscode.window[`show${level}Message`](asPlainText(text), ...buttons.filter((one) => one !== undefined));
  shown.then(
    (chosen) => chosen && press(chosen).catch(showProblem),
    () => {},
  );
}

export async function press(chosen: Button): Promise<void> {
  const args: unknown[] = ('command' in chosen && chosen.arguments) || [];
  await ('act' in chosen ? chosen.act() : vscode.commands.executeCommand(chosen.command, ...args));
}

/** Shows anything thrown as its envelope's message and hint, with its fix as a button. */
export function showProblem(thrown: unknown): void {
  // As a window closes, the editor rejects whatever still waits for the user.
  if (thrown instanceof Error && thrown.name === 'Canceled') return;
  const error = asSurfaceError(thrown);
  if (error.code !== 'cancelled')
    notify('Error', wordsOf(error), [fixFor(error) ?? button('Show Log', 'darn.showLog')]);
}

/** The command that mends an error, if there is one. */
export function fixFor(error: RunError): vscode.Command | undefined {
  const about = error instanceof SetUpError ? error.about : undefined;
  if (typeof about === 'object') {
    const selection = new vscode.Range(about.line - 1, 0, about.line - 1, 0);
    return button('Open File', 'vscode.open', vscode.Uri.file(about.path), { selection });
  }
  if (error.code !== 'internal_error') return FIXES[about ?? error.code];
  return button('Show Details', 'vscode.open', vscode.Uri.file(homePath('logs', 'errors.log')));
}

export const keyButton = (provider: string): vscode.Command => button('Set API Key', 'darn.setApiKey', { provider });
export const MANAGE_MODELS: vscode.Command = button('Manage Models', 'darn.chooseModels');
const OPEN_SETTINGS = button('Open Settings', 'workbench.action.openSettings', '@ext:darn.darn');

const FIXES: Partial<Record<Topic | ErrorCode, vscode.Command>> = {
  models: MANAGE_MODELS,
  settings: OPEN_SETTINGS,
  pipelines: button('Choose a Pipeline', 'darn.runPipeline'),
  check: button('Give a Test Command', 'darn.fixFailingTests'),
  runs: button('Show Runs', 'darn.runs.focus'),
  trust: button('Manage Workspace Trust', 'workbench.trust.manage'),
  folder: button('Open Folder', 'vscode.openFolder'),
  provider_unavailable: MANAGE_MODELS,
  budget_exhausted: button('Raise the Limit', 'workbench.action.openSettings', '@ext:darn.darn max'),
  dependency_missing: button('Open Terminal', 'workbench.action.terminal.new'),
};
