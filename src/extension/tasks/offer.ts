import * as vscode from 'vscode';
import { oneLine } from '../../core';
import { button, notify } from '../dialogs/problems';
import { commandOf } from './command';

/** Offers to fix what a test or build task failed on. The task's command becomes the check, once the user has seen it. */
export function offerFix(_darn: unknown, task: vscode.Task): void {
  const folder = typeof task.scope === 'object' ? task.scope : vscode.workspace.workspaceFolders?.[0];
  if (!folder) return;
  const turnOff = (): unknown => vscode.workspace.getConfiguration('darn').update('offerOnTaskFailure', false, true);
  notify('Information', `The task "${oneLine(task.name, 60)}" failed.`, [
    button('Fix with Darn', 'darn.fixFailingTests', folder.uri, commandOf(task, folder.uri.fsPath)),
    { title: "Don't Offer Again", act: turnOff },
  ]);
}
