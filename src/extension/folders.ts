import { realpathSync } from 'node:fs';
import { basename, relative, sep } from 'node:path';
import * as vscode from 'vscode';
import { invalid, SetUpError, SurfaceError } from '../core';
import { shortNames } from './words/short-names';

export function assertTrusted(): void {
  if (vscode.workspace.isTrusted) return;
  const hint = 'Trust the folder if you know its authors.';
  throw new SetUpError('validation_error', 'Darn runs nothing in an untrusted workspace.', { about: 'trust', hint });
}

/** The real paths of the open folders, which is how runs and lessons name them. */
export function workspaces(): string[] {
  const onDisk = (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) => uri.scheme === 'file');
  return [...new Set(onDisk.flatMap(({ uri }) => realPathOf(uri) ?? []))];
}

/** The folder to work in: the one that holds `uri`, the only one, or the user's choice. */
export async function pickWorkspace(uri?: vscode.Uri): Promise<string | undefined> {
  assertTrusted();
  const folders = vscode.workspace.workspaceFolders ?? [];
  const known = uri ? vscode.workspace.getWorkspaceFolder(uri) : folders[0];
  if (!known) throw noFolder(uri ? 'That file is in no open folder.' : 'No folder is open.');
  const folder = uri || folders.length === 1 ? known : await vscode.window.showWorkspaceFolderPick();
  return folder && (realPathOf(folder.uri) ?? folder.uri.fsPath);
}

/** As `pickWorkspace`, for a caller that cannot be asked. It may name a folder by its path or its name. */
export function namedWorkspace(wanted?: string): string {
  const folders = vscode.workspace.workspaceFolders ?? [];
  const path = wanted && realPathOf(vscode.Uri.file(wanted));
  const [first, second] = folders.filter(({ name, uri }) => !wanted || name === wanted || realPathOf(uri) === path);
  if (first && !second) return realPathOf(first.uri) ?? first.uri.fsPath;
  if (folders.length === 0) throw noFolder('No folder is open.');
  const hint = `Give one of these as the workspace: ${folders.map(({ uri }) => uri.fsPath).join(', ')}.`;
  if (second) throw invalid('Several folders are open.', hint);
  throw new SurfaceError('path_not_allowed', 'That workspace is not an open folder.', { hint });
}

export function folderOf(workspace: string): vscode.WorkspaceFolder | undefined {
  return vscode.workspace.workspaceFolders?.find(({ uri }) => realPathOf(uri) === workspace);
}

/** What the editor calls a folder or, if another goes by that name, as much of its path as tells them apart. */
export function folderName(workspace: string): string {
  const name = folderOf(workspace)?.name ?? basename(workspace);
  const namesakes = workspaces().filter((other) => folderOf(other)?.name === name);
  return (namesakes.length > 1 && shortNames(namesakes).get(workspace)) || name;
}

/** A folder's name, where several are open. */
export function folderLabel(workspace: string): string | undefined {
  return (vscode.workspace.workspaceFolders?.length ?? 0) > 1 ? folderName(workspace) : undefined;
}

/** A workspace's file as the editor knows it, which may be through a link. */
export function fileIn(workspace: string, path: string): vscode.Uri {
  const folders = vscode.workspace.workspaceFolders ?? [];
  const folder = folders.find(({ uri }) => uri.fsPath === workspace) ?? folderOf(workspace);
  return vscode.Uri.joinPath(folder?.uri ?? vscode.Uri.file(workspace), path);
}

/** A file's path in its own folder, with forward slashes. */
export function pathInFolder(uri: vscode.Uri): string {
  const root = vscode.workspace.getWorkspaceFolder(uri)?.uri.fsPath ?? '';
  return relative(root, uri.fsPath).replaceAll(sep, '/') || '.';
}

export function isUnsaved(path: string): boolean {
  return vscode.workspace.textDocuments.some(({ isDirty, uri }) => isDirty && realPathOf(uri) === path);
}

export function realPathOf({ scheme, fsPath }: vscode.Uri): string | undefined {
  try {
    return scheme === 'file' ? realpathSync.native(fsPath) : undefined;
  } catch {
    return undefined;
  }
}

function noFolder(message: string): SetUpError {
  return new SetUpError('validation_error', message, { about: 'folder', hint: 'Darn works inside a folder.' });
}
