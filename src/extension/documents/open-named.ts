import { resolve } from 'node:path';
import * as vscode from 'vscode';
import type { Named } from '../../core';

/** Shows a test, a finding or a doubt in its file. */
export async function openNamed(workspace: string, { file = '', line = 1 }: Named): Promise<void> {
  const place = new vscode.Position(Math.max(0, line - 1), 0);
  const options = { selection: new vscode.Range(place, place), preview: true };
  await vscode.commands.executeCommand('vscode.open', vscode.Uri.file(resolve(workspace, file)), options);
}
