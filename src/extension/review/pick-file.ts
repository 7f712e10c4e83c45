import * as vscode from 'vscode';
import { kindOfChange, type RecordedChange, type RunState } from '../../core';
import { pick, pickRun } from '../dialogs/asking';
import { folderOf, pathInFolder } from '../folders';
import type { Uses } from '../services';
import type { Subject } from '../views/tree';
import { isReviewInFront } from './diffs';
import { filesInFolder, standingFiles } from './files';
import { versionIn } from './versions';

export interface RunFile {
  run: RunState;
  file: RecordedChange;
}

/**
 * The file that the user means: a row's, a clicked editor's, or the one that fills the tab in front. The cursor of a
 * multi-file diff may be far out of sight, so there, as anywhere else, the user is asked.
 */
export async function pickFile(
  darn: Uses<'history'>,
  target: Subject | vscode.Uri | undefined,
  verb: string,
): Promise<RunFile | undefined> {
  const subject = target instanceof vscode.Uri ? undefined : target;
  if (subject?.run && subject.path) return fileOf(await darn.history.read(subject.run), subject.path);
  const inFront = isReviewInFront() ? undefined : vscode.window.activeTextEditor?.document.uri;
  const shown = await shownBy(darn, target instanceof vscode.Uri ? target : inFront);
  if (shown) return shown;
  const inSight = isReviewInFront() && vscode.window.visibleTextEditors.filter(({ viewColumn }) => !viewColumn);
  const reviewed = (inSight || []).map(({ document }) => versionIn(document.uri)?.run).find(Boolean);
  const fits = (run: RunState): boolean => run.status !== 'running' && filesInFolder(run).length > 0;
  const run = await pickRun(darn, reviewed ? { run: reviewed } : subject, `${verb} a file of`, fits);
  if (!run) return undefined;
  const choices = standingFiles(run.changes)
    .sort((a, b) => (a.path < b.path ? -1 : 1))
    .map((file) => ({ label: file.path, description: kindOfChange(file), value: { run, file } }));
  return pick(choices, `Choose the file to ${verb}`);
}

/** The change that a version from a journal belongs to or, for a real file, the newest that stands. */
export async function shownBy({ history }: Uses<'history'>, uri: vscode.Uri | undefined): Promise<RunFile | undefined> {
  const version = versionIn(uri);
  if (version) return fileOf(await history.read(version.run), version.path);
  const folder = uri?.scheme === 'file' && vscode.workspace.getWorkspaceFolder(uri);
  if (!folder) return undefined;
  for (const ref of history.list().filter(({ workspace }) => folderOf(workspace)?.index === folder.index)) {
    const run = await history.read(ref).catch(() => undefined);
    const found = run && !run.job.branch && fileOf(run, pathInFolder(uri));
    if (found) return found;
  }
  return undefined;
}

function fileOf(run: RunState, path: string): RunFile | undefined {
  const [file] = standingFiles(run.changes.filter((change) => change.path === path));
  return file && { run, file };
}
