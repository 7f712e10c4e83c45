import { sep } from 'node:path';
import * as vscode from 'vscode';
import {
  describeStatus,
  describeTotals,
  isSurfaceError,
  nameWithInputs,
  placeOf,
  type RunState,
  shortId,
} from '../../core';
import { folderLabel, pathInFolder, realPathOf } from '../folders';
import { type Ability, can } from '../running/abilities';
import type { Uses } from '../services';
import type { Subject } from '../views/tree';
import { asPlainText, clockTime, dotted } from '../words/screen-text';
import { wordsOf } from '../words/wording';
import { pick } from './menu';
import { askModal, notify } from './problems';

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

/** A run reads the disk, and writes no file that has unsaved changes. Resolves to whether to go on. */
export async function offerToSave(workspace: string): Promise<boolean> {
  const unsaved = vscode.workspace.textDocuments.filter(
    ({ isDirty, uri }) => isDirty && realPathOf(uri)?.startsWith(workspace + sep),
  );
  if (unsaved.length === 0) return true;
  const names = unsaved.slice(0, 10).map(({ uri }) => asPlainText(pathInFolder(uri)));
  const detail = `Darn reads files as they are saved, and changes none that has unsaved changes.\n\n${names.join('\n')}`;
  const choice = await askModal('Warning', 'Save your changes first?', detail, 'Save and Run', 'Run Without Saving');
  if (choice === 'Save and Run') await Promise.all(unsaved.map(async (document) => document.save()));
  return choice !== undefined;
}

/** The subject's run as it is now. With no subject, the only run that this can be done with, or the user's choice. */
export async function pickRun(
  darn: Uses<'history'>,
  subject: Subject | undefined,
  ability: Ability,
  verb: string = ability,
  fits = (run: RunState): boolean => can(run, ability),
): Promise<RunState | undefined> {
  if (subject?.run) return darn.history.read(subject.run);
  const runs = (await darn.history.readAll()).filter(fits);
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
