import * as vscode from 'vscode';
import {
  attentionByFile,
  commitsOnBranch,
  inReadingOrder,
  listed,
  nameWithInputs,
  plural,
  type RunState,
} from '../../core';
import { confirm, pickRun } from '../dialogs/asking';
import { assertTrusted, folderLabel } from '../folders';
import { paragraphs } from '../words/screen-text';
import { notify } from '../dialogs/problems';
import { openDiff, openDiffs } from '../review/diffs';
import { canReapply, filesInFolder, filesToReview, standingFiles } from '../review/files';
import { pickFile, shownBy } from '../review/pick-file';
import { foresee, leftAlone, putBack, reapply } from '../review/put-back';
import type { Uses } from '../services';
import type { Subject } from '../views/tree';

type Target = Subject | vscode.Uri;
type PuttingBack = Uses<'log' | 'redraw' | 'history' | 'kept' | 'runner'>;

/** Opens the changes of a run, a unit or a file. What was put back is shown only if nothing stands. */
export async function reviewChanges(darn: Uses<'history'>, target?: Target): Promise<void> {
  const shown = target instanceof vscode.Uri && (await shownBy(darn, target));
  if (shown) return openDiff(shown.run, shown.file);
  const subject = target instanceof vscode.Uri ? undefined : target;
  const run = await pickRun(darn, subject, 'review', ({ changes }) => changes.length > 0);
  if (!run) return;
  const files = inReadingOrder(filesToReview(subject?.unit?.changes ?? run.changes), attentionByFile(run));
  const stands = files.filter(({ reverted }) => !reverted);
  if (files.length === 0) return notify('Information', 'Its files ended as they began.');
  await openDiffs(run, stands.length > 0 ? stands : files);
}

export async function keepFile(darn: Uses<'redraw' | 'history' | 'kept'>, target?: Target): Promise<void> {
  const picked = await pickFile(darn, target, 'keep');
  if (picked) await darn.kept.add(picked.run, [picked.file]);
  darn.redraw.soon();
}

export async function keepAllFiles(darn: Uses<'redraw' | 'history' | 'kept'>, subject?: Subject): Promise<void> {
  const waits = (run: RunState): boolean => filesInFolder(run).some((file) => !darn.kept.has(run, file));
  const run = await pickRun(darn, subject, 'keep', (run) => run.status !== 'running' && waits(run));
  if (run) await darn.kept.add(run, standingFiles(run.changes));
  darn.redraw.soon();
}

/** Leaves for review only the files that the checks do not prove. */
export async function keepProvenFiles(darn: Uses<'redraw' | 'history' | 'kept'>, subject?: Subject): Promise<void> {
  const run = await pickRun(darn, subject, 'keep', ({ status }) => status !== 'running');
  if (!run) return;
  const attentions = attentionByFile(run);
  await darn.kept.add(
    run,
    filesInFolder(run).filter(({ path, condition }) => condition === 'after' && attentions.get(path) === 'proven'),
  );
  darn.redraw.soon();
}

export async function revertFile(darn: PuttingBack, target?: Target): Promise<void> {
  assertTrusted();
  const picked = await pickFile(darn, target, 'revert');
  if (picked) await putBack(darn, picked.run, [picked.file.path]);
}

/** Takes a row, or the `paths` that a notification has just named. From the palette, all that was put back of a run. */
export async function reapplyChanges(darn: PuttingBack, subject?: Subject & { paths?: string[] }): Promise<void> {
  assertTrusted();
  const run = await pickRun(darn, subject, 'reapply', canReapply);
  if (run) await reapply(darn, run, subject?.path ? [subject.path] : subject?.paths);
}

/** The dialog counts only the files that will be put back, and names those that will not. */
export async function undoRun(darn: PuttingBack, subject?: Subject): Promise<void> {
  assertTrusted();
  const fits = ({ status, changes }: RunState): boolean => status !== 'running' && standingFiles(changes).length > 0;
  const run = await pickRun(darn, subject, 'undo', fits);
  if (!run) return;
  if (run.status === 'running') return notify('Information', 'Stop the run before you undo it.');
  if (!fits(run)) return notify('Information', 'No change of that run is left to undo.');
  if (run.job.branch) {
    const question = `Take ${plural(commitsOnBranch(run).length, 'commit')} off the branch ${run.job.branch.name}?`;
    const detail =
      "Only Darn's own commits at its tip go, and the branch too if that empties it. Your files are not touched.";
    return (await confirm(question, detail, 'Undo Run')) ? putBack(darn, run) : undefined;
  }
  const { ready, blocked } = foresee(run);
  // Nothing is at stake, and the core gives each file's true cause.
  if (ready.length === 0) return putBack(darn, run);
  const kept = darn.kept.touched(run, ready);
  const rest = ready.map(({ path }) => path).filter((path) => !kept.has(path));
  const everything = kept.size > 0 ? `Undo Kept Files Too (${plural(ready.length, 'file')})` : 'Undo Run';
  const folder = folderLabel(run.workspace);
  const name = `"${nameWithInputs(run)}"${folder ? ` in ${folder}` : ''}`;
  const detail = paragraphs(
    rest.length && listed(rest, 10),
    kept.size && `You kept ${plural(kept.size, 'file')}, which Undo Run leaves: ${listed([...kept])}.`,
    blocked.length && leftAlone(blocked, 10),
    'What its commands did outside these files cannot be undone.',
  );
  const choice = await vscode.window.showWarningMessage(
    rest.length > 0 ? `Undo ${name} and put back ${plural(rest.length, 'file')}?` : `You kept all of ${name}. Undo it?`,
    { modal: true, detail },
    ...(kept.size > 0 && rest.length > 0 ? ['Undo Run', everything] : [everything]),
  );
  if (choice)
    await putBack(darn, run, choice === everything ? undefined : [...rest, ...blocked.map(({ path }) => path)]);
}
