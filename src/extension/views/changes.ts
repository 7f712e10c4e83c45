import { basename, dirname } from 'node:path';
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
import { dotted } from '../words/screen-text';
import { openDiff } from '../review/diffs';
import { describeState, filesToReview } from '../review/files';
import type { Uses } from '../services';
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
  const unreviewed =
    run.status !== 'running' && !run.job.branch ? stands.filter((file) => !darn.kept.has(run, file)) : [];
  const proven = unreviewed.filter(({ path }) => attentions.get(path) === 'proven').length;
  const isShort = files.length <= 10;
  const isOpen = run.status !== 'running' && stands.length > 0;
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
        isOpen && 'undoable',
        unreviewed.length > 0 && 'unreviewed',
        proven > 0 && proven < unreviewed.length && 'partly-proven',
      ),
      run,
      expanded: isShort,
      children: () => paged(files, (file) => fileRow(darn, run, file, attentions.get(file.path))),
    },
  ];
}

function fileRow({ kept }: Uses<'kept'>, run: RunState, file: RecordedChange, attention?: Attention): Row {
  const { path, reverted } = file;
  const isKept = kept.has(run, file);
  const state = describeState(file, isKept);
  const actions = reverted
    ? run.status !== 'running' && !run.job.branch && 'reappliable'
    : isKept
      ? 'revertable'
      : 'revertable keepable';
  return {
    key: path,
    label: basename(path),
    description: dotted(
      state,
      // The checks judged the run's bytes, and no others.
      !reverted && (file.condition ?? 'after') === 'after' && attention && LEVEL_WORDS[attention],
      dirname(path) !== '.' && dirname(path),
    ),
    tooltip: `${path} (${state})`,
    icon: reverted ? ['discard'] : isKept ? ['check', 'testing.iconPassed'] : [vscode.ThemeIcon.File.id],
    kind: dotted('file', run.status !== 'running' && !run.job.branch && actions),
    run,
    path,
    open: () => openDiff(run, file),
  };
}
