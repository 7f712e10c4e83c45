import { SurfaceError } from '../../../base/errors';
import { AttemptFailed, describeFailure, type Failure, rejected } from '../../../base/failure';
import type { Verdict } from '../../../base/verdict';
import { ofAllChecks } from '../../../verdict/verdict';
import {
  changedPaths,
  type FileChange,
  netChanges,
  netEntries,
  pathsOf,
  reversed,
} from '../../../workspace/checkout/changes';
import { Copy } from '../../../workspace/checkout/copy/copy';
import type { Landed, LandingRequest } from '../../../workspace/checkout/landing';
import { type Check, distinct } from '../../check/check';
import { CopyAtFault } from '../../check/comparison';
import { failingInWorkspace } from '../../check/in-workspace';
import { judgeWork } from '../../check/judge-work';
import type { WorkDone } from '../../record/events';
import { commitMessage } from './commit-message';
import { noteProgress, shortfallOf } from '../judging/mending';
import { completesGroup, groupOf } from '../../schedule/step-groups';
import type { Unit } from '../unit';
import { checksOwed, sharesChecks } from '../judging/verify';

/** The unit's work clashed with what had changed meanwhile. Its checkout is now on a fresh base. */
export class Conflict extends AttemptFailed {}

type Parts = Pick<
  Unit,
  'task' | 'attempts' | 'access' | 'checkout' | 'checker' | 'benchIn' | 'slots' | 'checkouts' | 'commits' | 'log'
>;

/** Brings the work of a copy into the workspace, or throws why not. Work in place is there already. On a branch, commits it. */
export async function land(unit: Parts, done: WorkDone): Promise<WorkDone> {
  const { task, attempts, access, checkout: copy, checker, checkouts, slots, commits, log } = unit;
  const { id, step, checks } = task;
  const { deadline } = attempts.current;
  if (!completesGroup(log.state, step)) return done;
  const refusal = commits?.refusalOf(id, changedPaths(copy.changes));
  if (refusal) throw rejected('guard', refusal);
  const isApart = log.state.job.branch?.isPerUnit;
  const commit = async (changes: readonly FileChange[]): Promise<void> => {
    const commands = checks.map(({ command }) => command);
    await commits?.write(id, copy.root, changedPaths(changes), commitMessage(log.state, task, commands));
  };
  if (isApart || !(copy instanceof Copy)) {
    if (commits) await deadline.paused(commit(copy.changes));
    // In place, the next unit must find the base too.
    if (isApart && !(copy instanceof Copy)) copy.write(reversed(netEntries(copy.changes)));
    return done;
  }

  const isShared = [...checks, ...checksOwed(unit)].some(({ namesUnit }) => !namesUnit) && sharesChecks(unit);
  const request = { copy, onWritten: commits && commit, ...mergedChecks(unit) };
  const landing = (): Promise<Landed> => checkouts.land(request);
  access.report(isShared ? 'waiting to be checked with others' : 'landing');
  // No other work may land on new manifests and old packages.
  const needsSetup = checker.setup.isNeededAfter(step, copy.changes);
  if (needsSetup) copy.endTurn ??= await deadline.paused(checkouts.turns.take('alone', log.signal));
  const landed = await deadline.paused(
    isShared && !needsSetup ? slots.together(landing, ({ outcome }) => outcome !== 'landed') : landing(),
  );
  if (landed.outcome !== 'landed') throw await whyNotLanded(unit, copy, landed, isShared);
  copy.markLanded();
  const result = withVerdictOf(landed, done, copy, isShared);
  await deadline.paused(holdInWorkspace(unit, copy, result));
  return result;
}

/** Throws if work that has landed does not hold in the workspace. The checks of a sweep are tried there when the run ends. */
async function holdInWorkspace(unit: Parts, copy: Copy, { verdict }: WorkDone): Promise<void> {
  const {
    task: { id, step, checks },
    checker,
    checkouts,
    log,
  } = unit;
  const failure = await checker.setup.inWorkspace(step, id, copy.changes);
  if (failure) {
    log.notice(describeFailure(failure));
    throw new SurfaceError('run_failed', failure.message, {
      hint: 'It worked in a copy. Remove the cause, then resume.',
    });
  }
  if (step.forEach || verdict?.level !== 'checked' || netChanges(copy.changes).length === 0) return;
  copy.endTurn ??= await checkouts.turns.take('alone', log.signal);
  const differing = await failingInWorkspace(checker, distinct([...checks, ...checksOwed(unit)]), id, verdict.known);
  if (differing) throw new CopyAtFault(differing.check);
}

function withVerdictOf(
  landed: Extract<Landed, { outcome: 'landed' }>,
  done: WorkDone,
  copy: Copy,
  isShared: boolean,
): WorkDone {
  if (!landed.verdict) return done;
  const merged = landed.isAlone ? landed.verdict : shareOf(landed.verdict, pathsOf(copy.changes));
  // Work that was judged alone has had its doubts and its proof settled there.
  const level = isShared || done.verdict?.level === 'unchecked' ? undefined : done.verdict?.level;
  const verdict = ofAllChecks([done.verdict ?? [], merged].flat());
  return { ...done, verdict: { ...verdict, level: level ?? verdict.level } };
}

function mergedChecks(unit: Parts): Pick<LandingRequest<Check>, 'checks' | 'judge' | 'objection'> {
  const { task, checkout, checker } = unit;
  const keptToItself = netChanges(checkout.changes).every(({ path }) => path === task.id.unit || path === task.saveAs);
  return {
    checks({ id: tree, isBehind, isMerged }) {
      const isDue = ({ namesUnit }: Check): boolean => !namesUnit || isMerged || (isBehind && !keptToItself);
      const due = checker.runner.dueOn(tree, [...task.checks.filter(isDue), ...checksOwed(unit)]);
      // That a tree has passed for another unit says nothing of this one's findings.
      return [...task.checks.filter(({ listsFindings }) => listsFindings && sharesChecks(unit)), ...due];
    },
    objection: (verdict) => shortfallOf(task, verdict),
    judge: (checks, merged) => judgeWork(checker, distinct(checks), unit.benchIn(merged)),
  };
}

/** Nothing says which unit of a group mended a test, but a finding goes with its file. */
function shareOf(verdict: Verdict, paths: string[]): Verdict {
  const isOwn = verdict.fixed.some(({ file = '' }) => paths.includes(file));
  return verdict.level === 'proven' && !isOwn ? { ...verdict, level: 'checked' } : verdict;
}

/** Puts the copy on the workspace as it now is, ready for another attempt. */
async function whyNotLanded(
  unit: Parts,
  copy: Copy,
  landed: Exclude<Landed, { outcome: 'landed' }>,
  isShared: boolean,
): Promise<AttemptFailed> {
  const { task, attempts, checkouts, log } = unit;
  const { id, step } = task;
  const { deadline } = attempts.current;
  if (landed.outcome === 'refused') {
    const message = `${landed.path} could not be written, because ${landed.reason}.`;
    return rejected('guard', message);
  }
  if (landed.outcome === 'failed') {
    await deadline.paused(copy.reset(landed.changes));
    const when = isShared ? '' : ' It failed once the work was merged with what had changed meanwhile.';
    const failure: Failure = { ...landed.failure, source: sourceFor(step), message: landed.failure.message + when };
    attempts.rebased({ verdict: landed.verdict, failure, standing: [], output: '' });
    noteProgress(unit, landed.verdict);
    return new AttemptFailed(failure);
  }
  // Nothing else lands while it tries again, or in a large batch it could lose every time.
  copy.endTurn ??= await deadline.paused(checkouts.turns.take('alone', log.signal));
  log.emit({ type: 'changes-discarded', ...id, changes: netChanges(attempts.changes) });
  await deadline.paused(copy.reset(groupOf(step) === undefined ? [] : landed.rest));
  attempts.rebased();
  const message = 'The work clashed with changes that were made meanwhile.';
  return new Conflict({
    category: 'process-error',
    source: 'verdict',
    message,
    detail: `In ${landed.paths.join(', ')}`,
  });
}

function sourceFor(step: Parts['task']['step']): Failure['source'] {
  if (!step.agent) return 'command';
  return step.agent === 'reviewer' ? 'verdict' : 'check';
}
