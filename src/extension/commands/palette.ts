import { isResumable, readGates, type RunState } from '../../core';
import { lessonsStamp, openLessons } from '../lessons/store';
import { canFollowUp, canRetry } from '../running/resuming';
import { canReapply, filesInFolder, standingFiles } from '../review/files';
import type { Uses } from '../services';
import { hasBatch, hasRest } from '../running/trials';

/** The palette goes by this many runs. Older ones are reached by their rows. */
const RECENT_RUNS = 10;

/** Gives what there is to act on now, in the words that the manifest's palette tests `darn.can` for. */
export function watchAbilities({ history, kept }: Uses<'history' | 'kept'>): () => string {
  const ofEnded: Record<string, (run: RunState) => boolean> = {
    follow: canFollowUp,
    resume: isResumable,
    retry: canRetry,
    tune: (run) => isResumable(run) && hasBatch(run),
    finish: hasRest,
    undo: ({ changes }) => standingFiles(changes).length > 0,
    revert: (run) => filesInFolder(run).length > 0,
    keep: (run) => filesInFolder(run).some((file) => !kept.has(run, file)),
    reapply: canReapply,
  };
  let lessons = { stamp: '', areThere: false };
  return () => {
    const stamp = lessonsStamp();
    if (stamp !== lessons.stamp) lessons = { stamp, areThere: openLessons().length > 0 };
    const known = history
      .list()
      .slice(0, RECENT_RUNS)
      .map((ref) => history.peek(ref));
    const runs = known.filter((run): run is RunState => !!run && !(run instanceof Error));
    const ended = runs.filter(({ status }) => status !== 'running');
    const words = [
      runs.length > 0 && 'report',
      runs.some(({ changes }) => changes.length > 0) && 'review',
      ...Object.entries(ofEnded).map(([word, fits]) => ended.some(fits) && word),
      lessons.areThere && 'lessons',
      readGates().some(({ state, stoppedModels }) => state !== 'healthy' || stoppedModels) && 'gate',
    ];
    return words.filter(Boolean).join(' ');
  };
}
