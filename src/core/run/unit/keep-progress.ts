import { AttemptFailed } from '../../base/failure';
import { beforeOf, isSameVersion, netEntries, reversed } from '../../workspace/checkout/changes';
import { readVersion } from '../../workspace/checkout/versions';
import type { Check } from '../check/check';
import type { WorkDone } from '../record/events';
import { land } from './land';
import type { Unit } from './unit';
import { verify } from './verify';

/** Lands the best that a failed unit did, if all that judges work finds it better than the base and in nothing worse. */
export async function keepProgress(unit: Unit): Promise<WorkDone | undefined> {
  const { task, attempts, checkout } = unit;
  const { progress, ruling } = attempts;
  if (!progress) return undefined;
  checkout.write(reversed(netEntries(checkout.changes)));
  if (!progress.changes.every((change) => isSameVersion(readVersion(checkout.root, change.path), beforeOf(change))))
    return undefined;
  checkout.write(progress.changes);
  const bearing = (check: Check): Check =>
    task.findings ? check : { ...check, expect: 'no-worse', listsFindings: true };
  const settling = { ...unit, task: { ...task, checks: task.checks.map(bearing), settlesForLess: true } };
  try {
    return await land(settling, { output: attempts.answer ?? '', ...(await verify(settling)) });
  } catch (error) {
    if (!(error instanceof AttemptFailed)) throw error;
    return undefined;
  } finally {
    attempts.ruling = ruling;
  }
}
