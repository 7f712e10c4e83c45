import { MAX_ROUNDS, NEVER_AT_REST } from '../check/final-check';
import { AttemptFailed } from '../../base/failure';
import { listed, plural } from '../../base/text';
import { verdictOf } from '../../verdict/verdict';
import { type FileChange, netChanges, pathsOf, UNKEPT } from '../../workspace/checkout/changes';
import { CODE, isTest } from '../../workspace/protect/protection';
import type { Ruling } from '../check/judge-work';
import type { RunStep, UnitId, UnitOutcome } from '../record/events';
import { forJournal } from '../record/verdicts';
import type { Run } from '../run';
import { endedBy, type Ending } from '../unit/ending';
import { judgeGiven } from './judge-given';

/** What work that is already in the workspace is judged against. */
export interface Base {
  name: string;
  /** A name for the run. */
  title?: string;
  /** The changes that lead from it to the workspace. Their bytes go into the run's blobs. */
  findChanges: (run: Run) => Promise<FileChange[]>;
  /** Whether those are journalled as the run's own, so that they can be reviewed and undone. */
  isUndoable?: boolean;
}

/** Stands in for the schedule: one unit, whose work somebody else has done, and which never lands or repairs. */
export async function verifyStep(run: Run, base: Base | undefined): Promise<void> {
  const { log } = run;
  const step = log.state.job.pipeline.steps[0] as RunStep;
  const id = { step: step.id, unit: '' };
  log.emit({ type: 'step-started', step: step.id, units: [''], passedOver: [] });
  log.emit({ type: 'unit-started', ...id });
  log.emit({ type: 'attempt-started', ...id, number: 0 });
  const seen = { changes: [] as FileChange[] };
  const { outcome, interruption } = await judgeAtRest(run, step, id, base, seen).then<Ending, Ending>(
    (judged) => ({ outcome: judged }),
    (error: unknown) =>
      error instanceof AttemptFailed ? { outcome: { status: 'failed', failure: error.failure } } : endedBy(error, log),
  );
  if (base?.isUndoable) log.record(seen.changes, [id]);
  log.emit({ type: 'attempt-ended', ...id, failure: outcome.failure });
  log.emit({ type: 'unit-ended', ...id, ...outcome });
  log.emit({ type: 'step-ended', step: step.id, reason: interruption?.message });
  if (interruption) throw interruption;
}

/** A verdict is of one moment, so it is made again if the files have moved on. */
async function judgeAtRest(
  run: Run,
  step: RunStep,
  id: UnitId,
  base: Base | undefined,
  seen: { changes: FileChange[] },
): Promise<UnitOutcome> {
  const { log } = run;
  const { watch } = run.checkouts;
  for (let round = 1; round <= MAX_ROUNDS; round++) {
    const old = new Set((await watch.refresh()).entries.keys());
    const mark = watch.history.length;
    const changes = (await base?.findChanges(run))?.filter(isKept);
    seen.changes = changes ?? [];
    const count = netChanges(seen.changes).length;
    // Doing nothing makes nothing worse, but it neither passes a check nor proves anything.
    if (base && count === 0 && step.expect === 'no-worse' && !step.prove) return nothingChanged(base);
    const ruling = await judgeGiven(run, step, id, changes);

    await watch.refresh();
    // A new file that is no code is most often a log, or this command's own output.
    const made = new Set(pathsOf(seen.changes.filter(({ before }) => before === null)));
    const matters = (path: string): boolean =>
      CODE.test(path) || isTest(path) || (base && old.has(path) && !made.has(path)) === true;
    const moved = [...new Set(watch.history.slice(mark))].filter(matters);
    if (moved.length === 0)
      return outcomeOf(ruling, base ? `Judged ${plural(count, 'changed file')} against ${base.name}.` : '');
    log.notice(`${listed(moved)} changed while the work was being judged.`);
  }

  return {
    status: 'failed',
    failure: { category: 'unknown', message: NEVER_AT_REST },
    hint: 'Verify when they are at rest.',
  };
}

/** A file that is too large to keep stays as it is on both sides. */
function isKept({ before, after }: FileChange): boolean {
  return ![before, after].some((hash) => hash?.startsWith(UNKEPT));
}

function nothingChanged({ name }: Base): UnitOutcome {
  const output = `Nothing has changed since ${name}, so nothing was checked. To judge commits, name the branch or commit that they follow, as in --base main or --base HEAD~1.`;
  return { status: 'done', unchanged: true, output, verdict: verdictOf('unchecked') };
}

function outcomeOf({ failure, testEdits, oldTestsPass, ...ruling }: Ruling, output: string): UnitOutcome {
  const verdict = forJournal(ruling.verdict, undefined);
  if (!failure) return { status: 'done', output, verdict, testEdits, oldTestsPass };
  const hint =
    failure.command === undefined && verdict.weakened.length > 0
      ? 'If that is meant, accept each test by its name or its file, as in --accept test/old.test.js.'
      : 'Mend the work, and verify it again. Your files are as they were.';
  return { status: 'failed', failure, verdict, hint };
}
