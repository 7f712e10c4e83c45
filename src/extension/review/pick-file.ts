import * as vscode from 'vscode';
import { kindOfChange, type RecordedChange, type RunState } from '../../core';
import { pickRun } from '../dialogs/asking';
import { pick } from '../dialogs/menu';
import type { Uses } from '../services';
import type { Subject } from '../views/tree';
import { isReviewInFront } from './diffs';
import { standingFiles } from './files';
import { versionIn } from './versions';

type Darn = Uses<'history' | 'underReview'>;

export interface RunFile {
  run: RunState;
  file: RecordedChange;
}

/**
 * The file that the user means: a row's, a clicked editor's, or the one that fills the tab in front. The cursor of a
 * multi-file diff may be far out of sight, so there, as anywhere else, the user is asked.
 */
export async function pickFile(
  darn: Darn,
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
  const run = await pickRun(darn, reviewed ? { run: reviewed } : subject, 'revert', `${verb} a file of`);
  if (!run) return undefined;
  const choices = standingFiles(run.changes)
    .sort((a, b) => (a.path < b.path ? -1 : 1))
    .map((file) => ({ label: file.path, description: kindOfChange(file), value: { run, file } }));
  return pick(choices, `Choose the file to ${verb}`);
}

/** The change that a version from a journal belongs to, or that a real file is under review for. */
export async function shownBy(
  { history, underReview }: Darn,
  uri: vscode.Uri | undefined,
): Promise<RunFile | undefined> {
  const version = versionIn(uri);
  return version ? fileOf(await history.read(version.run), version.path) : uri && underReview.get(uri);
}

function fileOf(run: RunState, path: string): RunFile | undefined {
  const [file] = standingFiles(run.changes.filter((change) => change.path === path));
  return file && { run, file };
}
