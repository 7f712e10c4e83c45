import * as vscode from 'vscode';
import { attentionByFile, commitsOnBranch, inReadingOrder, listed, plural, previewUndo } from '../../core';
import { pickRun } from '../dialogs/asking';
import { titleOf } from '../dialogs/endings';
import { askModal, confirm, notify } from '../dialogs/problems';
import { assertTrusted, isUnsaved } from '../folders';
import { openDiff, openDiffs } from '../review/diffs';
import { filesInFolder, filesToReview, standingFiles } from '../review/files';
import { pickFile, shownBy } from '../review/pick-file';
import { leftAlone, putBack, type PuttingBack, reapply } from '../review/put-back';
import { can } from '../running/abilities';
import type { Uses } from '../services';
import type { Subject } from '../views/tree';
import { paragraphs } from '../words/screen-text';

type Target = Subject | vscode.Uri;

/** Opens the changes of a run, a unit or a file. What was put back is shown only if nothing stands. */
export async function reviewChanges(darn: Uses<'history' | 'underReview'>, target?: Target): Promise<void> {
  const shown = target instanceof vscode.Uri && (await shownBy(darn, target));
  if (shown) return openDiff(shown.run, shown.file);
  const subject = target instanceof vscode.Uri ? undefined : target;
  const run = await pickRun(darn, subject, 'review');
  if (!run) return;
  const files = inReadingOrder(filesToReview(subject?.unit?.changes ?? run.changes), attentionByFile(run));
  const stands = files.filter(({ reverted }) => !reverted);
  if (files.length === 0) return notify('Information', 'Its files ended as they began.');
  await openDiffs(run, stands.length > 0 ? stands : files);
}

export async function keepFile(darn: Uses<'history' | 'kept' | 'underReview'>, target?: Target): Promise<void> {
  const picked = await pickFile(darn, target, 'keep');
  if (picked) await darn.kept.add(picked.run, [picked.file]);
}

export async function keepAllFiles(darn: Uses<'history' | 'kept'>, subject?: Subject): Promise<void> {
  const run = await pickRun(darn, subject, 'revert', 'keep', (one) => darn.kept.waitingIn(one).length > 0);
  if (run) await darn.kept.add(run, standingFiles(run.changes));
}

/** Leaves for review only the files that the checks do not prove. */
export async function keepProvenFiles(darn: Uses<'history' | 'kept'>, subject?: Subject): Promise<void> {
  const run = await pickRun(darn, subject, 'revert', 'keep');
  if (!run) return;
  const attentions = attentionByFile(run);
  await darn.kept.add(
    run,
    filesInFolder(run).filter(({ path, condition }) => condition === 'after' && attentions.get(path) === 'proven'),
  );
}

export async function revertFile(darn: PuttingBack & Uses<'underReview'>, target?: Target): Promise<void> {
  assertTrusted();
  const picked = await pickFile(darn, target, 'revert');
  if (picked) await putBack(darn, picked.run, [picked.file.path]);
}

/** Takes a row, or the `paths` that a notification has just named. From the palette, all that was put back of a run. */
export async function reapplyChanges(darn: PuttingBack, subject?: Subject & { paths?: string[] }): Promise<void> {
  assertTrusted();
  const run = await pickRun(darn, subject, 'reapply');
  if (run) await reapply(darn, run, subject?.path ? [subject.path] : subject?.paths);
}

/** The dialog counts only the files that will be put back, and names those that will not. */
export async function undoRun(darn: PuttingBack, subject?: Subject): Promise<void> {
  assertTrusted();
  const run = await pickRun(darn, subject, 'undo');
  if (!run) return;
  if (run.status === 'running') return notify('Information', 'Stop the run before you undo it.');
  if (!can(run, 'undo')) return notify('Information', 'No change of that run is left to undo.');
  if (run.job.branch) {
    const question = `Take ${plural(commitsOnBranch(run).length, 'commit')} off the branch ${run.job.branch.name}?`;
    const detail =
      "Only Darn's own commits at its tip go, and the branch too if that empties it. Your files are not touched.";
    return (await confirm(question, detail, 'Undo Run')) ? putBack(darn, run) : undefined;
  }
  const { restored, problems } = await previewUndo(run, isUnsaved);
  // Nothing is at stake, so there is nothing to ask.
  if (restored.length === 0) return putBack(darn, run);
  const touched = darn.kept.touchedIn(run);
  const kept = restored.filter((path) => touched.has(path));
  const rest = restored.filter((path) => !touched.has(path));
  const everything = kept.length > 0 && `Undo Kept Files Too (${plural(restored.length, 'file')})`;
  const name = `"${titleOf(run)}"`;
  const question =
    rest.length > 0 ? `Undo ${name} and put back ${plural(rest.length, 'file')}?` : `You kept all of ${name}. Undo it?`;
  const detail = paragraphs(
    listed(rest, 10),
    kept.length && `You kept ${plural(kept.length, 'file')}, which Undo Run leaves: ${listed(kept)}.`,
    problems.length && leftAlone(problems, 10),
    'What its commands did outside these files cannot be undone.',
  );
  const choice = await askModal('Warning', question, detail, rest.length > 0 && 'Undo Run', everything);
  const sparesKept = everything && choice !== everything;
  if (choice) await putBack(darn, run, sparesKept ? [...rest, ...problems.map(({ path }) => path)] : undefined);
}
