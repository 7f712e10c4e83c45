import { cp, mkdir, mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { homePath } from '../../core';
import { button, notify } from '../dialogs/problems';
import { folderOf, pickWorkspace } from '../folders';
import type { Uses } from '../services';
import type { Subject } from '../views/tree';

/** With no subject, the last run. */
export async function showReport(darn: Uses<'extensionUri' | 'history' | 'redraw'>, subject?: Subject): Promise<void> {
  const ref = subject?.run ?? darn.history.list()[0];
  if (!ref) return notify('Information', 'There is no run to report on.');
  (await import('../report/panel')).showReport(darn, await darn.history.read(ref));
}

export async function newPipeline(): Promise<void> {
  const workspace = await pickWorkspace();
  const folder = workspace && folderOf(workspace);
  if (folder) await (await import('../authoring/new-pipeline')).newPipeline(folder.uri);
}

export function showLog({ log }: Uses<'log'>): void {
  log.show(true);
}

/** Each time a fresh copy, so that there is always a test to fix and no earlier work is lost. */
export async function openExample({ extensionUri }: Uses<'extensionUri'>): Promise<void> {
  await mkdir(homePath('examples'), { recursive: true, mode: 0o700 });
  const copy = join(await mkdtemp(homePath('examples', 'copy-')), 'darn-example');
  await cp(join(extensionUri.fsPath, 'media', 'example'), copy, { recursive: true });
  const forceNewWindow = vscode.workspace.workspaceFolders !== undefined;
  await vscode.commands.executeCommand('vscode.openFolder', vscode.Uri.file(copy), { forceNewWindow });
}

export async function askBeforeRepairs(): Promise<void> {
  await vscode.workspace.getConfiguration('darn').update('repair.mode', 'prompt', true);
  const change = button('Change', 'workbench.action.openSettings', 'darn.repair.mode');
  notify('Information', 'Darn now asks before each repair.', [change]);
}
