import { AttemptFailed } from '../../../base/failure';
import { TimedOut } from '../../../base/time';
import { beforeOf, isSameVersion, netEntries, reversed } from '../../../workspace/checkout/changes';
import { holds, WriteRefused } from '../../../workspace/checkout/versions';
import type { Check } from '../../check/check';
import type { WorkDone } from '../../record/events';
import { land } from '../landing/land';
import type { Unit } from '../unit';
import { verify } from '../judging/verify';

/** Lands the best that a failed unit did, if all that judges work finds it better than the base and in nothing worse. */
export async function keepProgress(unit: Unit): Promise<WorkDone | undefined> {
  const { task, attempts, log } = unit;
  const { ruling, current } = attempts;
  const bearing = (check: Check): Check =>
    task.findings ? check : { ...check, expect: 'no-worse', listsFindings: true };
  const settling = { ...unit, task: { ...task, checks: task.checks.map(bearing), settlesForLess: true } };
  try {
    if (!goBackToProgress(unit)) return undefined;
    // The last attempt may have used up its time.
    return await log.inTime(task.step, async (deadline) => {
      attempts.current = { ...current, deadline };
      return land(settling, { output: attempts.answer ?? '', ...(await verify(settling)) });
    });
  } catch (error) {
    if (error instanceof AttemptFailed || error instanceof TimedOut || error instanceof WriteRefused) return undefined;
    throw error;
  } finally {
    attempts.ruling = ruling;
  }
}

/** Gives whether it could. It cannot where the base has moved since, or the user has edited one of the files. */
function goBackToProgress({ attempts: { progress }, checkout }: Unit): boolean {
  if (!progress) return false;
  const made = netEntries(checkout.changes);
  const bases = new Map(made.map((change) => [change.path, beforeOf(change)]));
  const way = netEntries([...reversed(made), ...progress.changes]);
  const isOpen =
    progress.changes.every(
      (change) => !bases.has(change.path) || isSameVersion(bases.get(change.path), beforeOf(change)),
    ) && way.every((change) => holds(checkout.root, change.path, beforeOf(change)));
  if (isOpen) checkout.write(way);
  return isOpen;
}
