import * as vscode from 'vscode';
import { saveSetting, type Settings } from '../../core';
import { editorSettings } from '../running/host';

/** `config.json` serves the command line too, but the editor's own setting would hide it. */
export async function save<Key extends 'models' | 'providers'>(key: Key, value: Settings[Key]): Promise<void> {
  const isInEditor = editorSettings()[key] !== undefined;
  if (isInEditor) await vscode.workspace.getConfiguration('darn').update(key, value, true);
  // An empty setting counts as none, so the file's value would show through it.
  if (!isInEditor || Object.keys(value).length === 0) saveSetting(key, value);
}
