import * as vscode from 'vscode';
import {
  describeStatus,
  describeTotals,
  isSurfaceError,
  nameWithInputs,
  oneLine,
  placeOf,
  type RunState,
  shortId,
} from '../../core';
import type { Uses } from '../services';
import { folderLabel } from '../folders';
import { clockTime, dotted, asPlainText } from '../words/screen-text';
import { notify } from './problems';
import type { Subject } from '../views/tree';
import { wordsOf } from '../words/wording';

export interface Choice<T> extends vscode.QuickPickItem {
  value: T;
}

/** A quick pick whose items stay text. */
export async function pick<T>(
  choices: Choice<T>[] | Promise<Choice<T>[]>,
  placeHolder: string,
  title?: string,
): Promise<T | undefined> {
  const line = (text?: string): string | undefined => text && asPlainText(oneLine(text, 300));
  const items = Promise.resolve(choices).then((all) =>
    all.map((choice) => ({
      ...choice,
      label: line(choice.label) ?? '',
      description: line(choice.description),
      detail: line(choice.detail),
    })),
  );
  const options = {
    placeHolder,
    title: line(title),
    matchOnDescription: true,
    matchOnDetail: true,
    ignoreFocusOut: true,
  };
  return (await vscode.window.showQuickPick(items, options))?.value;
}

interface Question extends Pick<vscode.InputBoxOptions, 'title' | 'prompt' | 'value' | 'password' | 'placeHolder'> {
  /** Takes an empty answer. */
  optional?: boolean;
  /** Gives any objection to an answer. It is asked only on Enter, so it may be slow and never sees a half-typed one. */
  check?: (text: string) => Promise<string | undefined> | string | undefined;
}

/** An input box that stays open, saying why, until its answer will do. */
export function askText({ optional, check, ...options }: Question): Promise<string | undefined> {
  const box = vscode.window.createInputBox();
  // An input box holds one line, so a longer value comes back whole only if it is left alone.
  const value = options.value?.replace(/\r?\n/g, ' ') ?? '';
  const { title, prompt, password = false, placeHolder: placeholder } = options;
  Object.assign(box, {
    title: title && asPlainText(title),
    prompt: prompt && asPlainText(prompt),
    placeholder,
    password,
    value,
  });
  box.ignoreFocusOut = true;
  const objection = async (text: string): Promise<string | undefined> => {
    if (!text.trim() && !optional) return 'This cannot be empty.';
    return check?.(text);
  };
  return new Promise<string | undefined>((resolve, reject) => {
    const accept = async (): Promise<void> => {
      const text = box.value;
      box.busy = true;
      const message = await objection(text);
      box.busy = false;
      if (text !== box.value) return;
      if (message) box.validationMessage = asPlainText(message);
      else resolve(text === value ? (options.value ?? '') : text);
    };
    box.onDidChangeValue(() => (box.validationMessage = undefined));
    box.onDidAccept(() => accept().catch(reject));
    box.onDidHide(() => resolve(undefined));
    box.show();
  }).finally(() => box.dispose());
}

/** What `attempt` is refused with, as a question's objection to an answer. */
export async function objectionTo(attempt: () => unknown): Promise<string | undefined> {
  try {
    return void (await attempt());
  } catch (error) {
    if (isSurfaceError(error)) return wordsOf(error);
    throw error;
  }
}

export async function confirm(question: string, detail: string, yes: string): Promise<boolean> {
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, yes)) === yes;
}

/** The subject's run as it is now. With no subject, the only run that `fits`, or the user's choice of those that do. */
export async function pickRun(
  darn: Uses<'history'>,
  subject: Subject | undefined,
  verb: string,
  fits: (run: RunState) => boolean,
): Promise<RunState | undefined> {
  if (subject?.run) return darn.history.read(subject.run);
  const read = await Promise.allSettled(darn.history.list().map((ref) => darn.history.read(ref)));
  const runs = read.flatMap((result) => (result.status === 'fulfilled' && fits(result.value) ? [result.value] : []));
  if (runs.length === 0) notify('Information', `There is no run to ${verb}.`);
  if (runs.length <= 1) return runs[0];
  const choices = runs.map((run) => ({
    label: nameWithInputs(run),
    description: dotted(
      folderLabel(run.workspace),
      run.undone ? 'undone' : describeStatus(run),
      placeOf(run),
      clockTime(run.startedAt),
      shortId(run.runId),
    ),
    detail: describeTotals(run),
    value: run,
  }));
  return pick(choices, `Choose the run to ${verb}`);
}
