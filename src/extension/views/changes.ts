import * as vscode from 'vscode';
import {
  type Attention,
  attentionByFile,
  inReadingOrder,
  LEVEL_WORDS,
  plural,
  type RecordedChange,
  type RunState,
} from '../../core';
import { openDiff } from '../review/diffs';
import { describeState, filesToReview } from '../review/files';
import { can } from '../running/abilities';
import type { Uses } from '../services';
import { dotted } from '../words/screen-text';
import { shortNames } from '../words/short-names';
import { paged } from './pages';
import type { Row } from './tree';

/** A run's Changes row, if it wrote any file. It counts the files that stand changed apart from those that were put back. */
export function changesRows(darn: Uses<'kept'>, run: RunState): Row[] {
  const attentions = attentionByFile(run);
  const files = inReadingOrder(filesToReview(run.changes), attentions);
  if (files.length === 0) return [];
  const stands = files.filter(({ reverted }) => !reverted);
  const kept = stands.filter((file) => darn.kept.has(run, file)).length;
  const reverted = files.length - stands.length;
  const unreviewed = darn.kept.waitingIn(run);
  const proven = unreviewed.filter(({ path }) => attentions.get(path) === 'proven').length;
  const isShort = files.length <= 10;
  return [
    {
      // A new key closes the row once its files would bury the runs below.
      key: `\0changes ${isShort}`,
      label: 'Changes',
      description: dotted(
        plural(stands.length, 'file'),
        run.job.branch && `on ${run.job.branch.name}`,
        kept && `${kept} kept`,
        reverted && `${reverted} put back`,
      ),
      icon: ['diff-multiple'],
      kind: dotted(
        'changes',
        can(run, 'undo') && 'undoable',
        unreviewed.length > 0 && 'unreviewed',
        proven > 0 && proven < unreviewed.length && 'partly-proven',
      ),
      run,
      expanded: isShort,
      children() {
        const names = shortNames(files.map(({ path }) => path));
        return paged(files, (file) => ({
          ...fileRow(darn, run, file, attentions.get(file.path)),
          label: names.get(file.path) ?? '',
        }));
      },
    },
  ];
}

function fileRow(
  { kept }: Uses<'kept'>,
  run: RunState,
  file: RecordedChange,
  attention?: Attention,
): Omit<Row, 'label'> {
  const { path, reverted } = file;
  const isKept = kept.has(run, file);
  const state = describeState(file, isKept);
  const look = lookOf(file, isKept);
  return {
    key: path,
    description: dotted(
      state,
      // The checks judged the run's bytes, and no others.
      !reverted && (file.condition ?? 'after') === 'after' && attention && LEVEL_WORDS[attention],
    ),
    tooltip: `${path} (${state})`,
    icon: look.icon,
    kind: dotted('file', run.status !== 'running' && !run.job.branch && look.kind),
    run,
    path,
    open: () => openDiff(run, file),
  };
}

function lookOf({ reverted }: RecordedChange, isKept: boolean): Pick<Row, 'icon' | 'kind'> {
  if (reverted) return { icon: ['discard'], kind: 'reapply' };
  if (isKept) return { icon: ['check', 'testing.iconPassed'], kind: 'revertable' };
  return { icon: [vscode.ThemeIcon.File.id], kind: 'revertable keepable' };
}
