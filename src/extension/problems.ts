import * as vscode from 'vscode';
import type { ErrorCode } from '../core/errors';
import { homePath } from '../core/paths';
import type { RunError } from '../core/run/events';
import { asSurfaceError } from '../core/unexpected';
import { SetUpError } from './folders';
import { wordsOf } from './hints';
import { plain } from './plain';

/** One that is a command also serves in chat. */
export type Button = vscode.Command | { title: string; act: () => unknown };

export function button(title: string, command: string, ...args: unknown[]): vscode.Command {
  return { title, command, arguments: args };
}

/** A notification whose text stays text. Nothing waits for it, since it may never be answered. */
export function notify(
  level: 'Information' | 'Warning' | 'Error',
  text: string,
  buttons: (Button | undefined)[] = [],
): void {
  const shown = vscode.window[`show${level}Message`](plain(text), ...buttons.filter((one) => one !== undefined));
  shown.then(
    (chosen) => chosen && press(chosen).catch(showProblem),
    () => {},
  );
}

async function press(chosen: Button): Promise<void> {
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
  if (error instanceof SetUpError) return error.fix;
  const [, path, line] = FILE_AT_LINE.exec(error.message) ?? [];
  if (path) {
    const selection = new vscode.Range(Number(line) - 1, 0, Number(line) - 1, 0);
    return button('Open File', 'vscode.open', vscode.Uri.file(path), { selection });
  }
  if (error.code === 'internal_error')
    return button('Show Details', 'vscode.open', vscode.Uri.file(homePath('logs', 'errors.log')));
  const words = `${error.message} ${error.hint}`;
  return FIXES.find(([code, , sign = '']) => code === error.code && words.includes(sign))?.[1];
}

/** How a pipeline, `config.json` or a lesson file is named when it is refused. */
const FILE_AT_LINE = /^(.+) has [\d,]+ problems?:\n +line (\d+)/;

const CHOOSE_MODELS = button('Choose Models', 'darn.chooseModels');
const SHOW_RUNS = button('Show Runs', 'darn.runs.focus');
const OPEN_SETTINGS = button('Open Settings', 'workbench.action.openSettings', '@ext:darn.darn');

/** The first that fits. Where a code has several causes, a sign in the core's words tells them apart. */
const FIXES: [code: ErrorCode, fix: vscode.Command, sign?: string][] = [
  ['provider_unavailable', button('Set API Key', 'darn.setApiKey'), 'Set API Key'],
  ['provider_unavailable', CHOOSE_MODELS],
  ['budget_exhausted', OPEN_SETTINGS],
  ['dependency_missing', button('Open Terminal', 'workbench.action.terminal.new')],
  ['validation_error', CHOOSE_MODELS, 'provider/model'],
  ['validation_error', OPEN_SETTINGS, 'settings are not valid'],
  ['session_unavailable', SHOW_RUNS, 'in use'],
  ['not_found', SHOW_RUNS, 'darn runs'],
  ['not_found', button('Choose a Pipeline', 'darn.runPipeline'), '.darn/pipelines'],
  ['not_found', button('Give a Test Command', 'darn.fixFailingTests'), '--check'],
];
