import type { Failure } from '../base/failure';
import type { LessonTask } from './choose';
import { isOnlyTheTask } from './evidence';
import { broadSignature, isAboutTheWork } from './failures';
import type { FailedRunRecord } from './lesson';

/** What a unit is set to do. */
export type UnitBrief = Pick<LessonTask, 'text' | 'check' | 'file' | 'isGeneric'> & { step: string; agent: string };

/** How a unit ended. */
export interface UnitOutcome {
  succeeded: boolean;
  /** The failure of each attempt that failed, in order. */
  failures: Failure[];
  /** The failure that it was set to mend. */
  given?: Failure;
  /** The last repair, and what the repairs changed. */
  fix?: FailedRunRecord['fix'];
  /** An earlier attempt changed files too. */
  triedAnother?: boolean;
  files: { path: string; status: string }[];
}

/** Units that failed in the same way, and the one that stands for them. */
export interface Mistake extends Pick<UnitOutcome, 'failures' | 'fix' | 'files'> {
  /** The first of its signatures. */
  kind: string;
  brief: UnitBrief;
  signatures: string[];
  units: number;
  attempts: number;
}

/** What another unit could learn from this one, if anything. */
export function mistakeOf(brief: UnitBrief, outcome: UnitOutcome): Mistake | undefined {
  const { succeeded, failures, given, fix, triedAnother, files } = outcome;
  // A writer's slip with its tools says nothing about the project.
  const isSlip = ({ source }: Failure): boolean => brief.agent === 'writer' && source === 'answer';
  const telling = failures.filter((failure) => isAboutTheWork(failure) && !isSlip(failure));
  const own = new Map(telling.map((failure) => [broadSignature(failure), failure]));
  // A bug that was only fixed late will not come back. A wrong fix that came first may.
  if (succeeded && given && (own.size > 1 || !triedAnother)) own.delete(broadSignature(given));
  const signatures = [...own.keys()];
  const [kind] = signatures;
  if (!kind) return undefined;
  if (succeeded && (!fix || isOnlyTheTask(fix.diff, brief.text))) return undefined;
  return { kind, brief, failures: [...own.values()], signatures, fix, files, units: 1, attempts: failures.length };
}
