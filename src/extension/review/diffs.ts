import { basename } from 'node:path';
import * as vscode from 'vscode';
import { conditionOf, oneLine, type RecordedChange, type RunState } from '../../core';
import type { MadeFile } from '../documents/files';
import { fileIn, folderLabel } from '../folders';
import { dotted } from '../words/screen-text';
import { versionOf } from './files';
import { versionIn, versionUri } from './versions';

const REVIEW_TITLE = 'Darn: ';
/** A branch's changes are not in the user's files, so its diff offers no Keep or Revert. */
const BRANCH_TITLE = 'Darn branch: ';

export async function openDiff(run: RunState, file: RecordedChange): Promise<void> {
  const title = `${basename(file.path)} (${titleOf(run)})`;
  await vscode.commands.executeCommand('vscode.diff', ...sidesOf(run, file), title);
}

export async function openDiffs(run: RunState, files: RecordedChange[]): Promise<void> {
  const resources = files.map((file) => {
    const [before, after] = sidesOf(run, file);
    return [fileIn(run.workspace, file.path), file.before ? before : undefined, file.after ? after : undefined];
  });
  const title = (run.job.branch ? BRANCH_TITLE : REVIEW_TITLE) + titleOf(run);
  await vscode.commands.executeCommand('vscode.changes', title, resources);
  // As a preview, it would be replaced by the first file that is opened from it.
  await vscode.commands.executeCommand('workbench.action.keepEditor');
}

/** Whether the tab in front is one of Darn's multi-file diffs. The editor gives their input no type. */
export function isReviewInFront(): boolean {
  const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
  return !!tab?.label.startsWith(REVIEW_TITLE) && !(tab?.input instanceof vscode.TabInputText);
}

export function readVersion(_darn: unknown, uri: vscode.Uri): MadeFile {
  const version = versionIn(uri);
  if (!version) throw vscode.FileSystemError.FileNotFound(uri);
  try {
    return { bytes: versionOf(version.run, version.hash) };
  } catch {
    throw vscode.FileSystemError.Unavailable('Darn no longer keeps the run that this version is from.');
  }
}

/**
 * The right side is the real file, which can be edited and opened, while that holds the run's work and nothing else.
 * Otherwise it comes from the journal, so that a diff never shows another's work as the run's.
 */
function sidesOf(run: RunState, file: RecordedChange): [vscode.Uri, vscode.Uri] {
  const { path, before, after, reverted } = file;
  const isReal = after && !reverted && !run.job.branch && ['after', 'mixed'].includes(conditionOf(run, file));
  return [versionUri(run, path, before), isReal ? fileIn(run.workspace, path) : versionUri(run, path, after)];
}

const titleOf = ({ name, workspace }: RunState): string => dotted(folderLabel(workspace), oneLine(name, 40));
