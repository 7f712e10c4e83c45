import { readGates } from '../../core';
import { lessonsStamp, openLessons } from '../lessons/store';
import { abilitiesOf } from '../running/abilities';
import type { Uses } from '../services';
import { untilChanged } from '../views/redraw';
import { dotted } from '../words/screen-text';

const hasLessons = untilChanged(lessonsStamp, () => openLessons().length > 0);

/** What there is to act on now, in the words that the manifest tests `darn.can` for. */
export function abilitiesNow({ history, kept }: Uses<'history' | 'kept'>): string {
  const runs = history.recent();
  return dotted(
    history.list().length > 0 ? 'report' : 'begin',
    ...new Set(runs.flatMap(abilitiesOf)),
    runs.some((run) => kept.waitingIn(run).length > 0) && 'keep',
    hasLessons() && 'lessons',
    readGates().some(({ state, stoppedModels }) => state !== 'healthy' || stoppedModels) && 'gate',
  );
}
