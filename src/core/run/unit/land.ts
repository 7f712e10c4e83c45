import { AttemptFailed, type Failure } from '../../base/failure';
import { Deadline } from '../../base/time';
import { type FileChange, netChanges, pathsOf } from '../../workspace/checkout/changes';
import { Copy } from '../../workspace/checkout/copy/copy';
import type { LandingRequest, MergedCheck } from '../../workspace/checkout/landing';
import { commitMessage } from './commit-message';
import { otherChecks } from './other-checks';
import { completesGroup, groupOf } from './step-groups';
import type { Unit } from './unit';
import { checkTemplates, namesUnit } from './values';

/** The unit's work clashed with what had changed meanwhile. Its checkout is now on a fresh base. */
export class Conflict extends AttemptFailed {}

/** Brings the work of a copy into the workspace, or throws why not. Work in place is there already. On a branch, commits it. */
export async function land(unit: Unit): Promise<void> {
  const { run, step, checkout: copy, attempt } = unit;
  const { checkouts, log, commits } = run;
  if (!completesGroup(log.state, step)) return;
  const refusal = commits?.refusalOf(pathsOf(netChanges(copy.changes)));
  if (refusal) throw new AttemptFailed({ category: 'process-error', source: 'guard', message: refusal });
  const onWritten =
    commits &&
    ((changes: readonly FileChange[]): Promise<void> =>
      commits.write(unit.id, pathsOf(netChanges(changes)), commitMessage(log.state, unit.id, unit.checks, unit.data)));
  if (!(copy instanceof Copy)) return onWritten && attempt.deadline.paused(onWritten(copy.changes));
  unit.access.report('landing');
  const landed = await attempt.deadline.paused(checkouts.land({ copy, checks: mergedChecks(unit), onWritten }));
  if (landed.outcome === 'landed') return copy.markLanded();
  if (landed.outcome === 'refused') {
    const message = `${landed.path} could not be written, because ${landed.reason}.`;
    throw new AttemptFailed({ category: 'process-error', source: 'guard', message });
  }
  const isReviewer = 'agent' in step && step.agent === 'reviewer';
  const source = isReviewer ? 'verdict' : 'run' in step ? 'command' : 'check';
  if (landed.outcome === 'failed') {
    await attempt.deadline.paused(copy.reset(landed.changes));
    unit.rebased();
    const message = `${landed.failure.message} It failed once the work was merged with what had changed meanwhile.`;
    const failure: Failure = { ...landed.failure, source, message };
    if (unit.check.failed) unit.check.failed.failure = failure;
    throw new AttemptFailed(failure);
  }
  // Nothing else lands while it tries again, or in a large batch it could lose every time.
  copy.endTurn ??= await attempt.deadline.paused(checkouts.turns.take('alone', log.signal));
  log.emit({ type: 'changes-discarded', ...unit.id, changes: netChanges(unit.changes) });
  await attempt.deadline.paused(copy.reset(groupOf(step) === undefined ? [] : landed.rest));
  unit.rebased();
  const message = 'The work clashed with changes that were made meanwhile.';
  throw new Conflict({
    category: 'process-error',
    source: 'verdict',
    message,
    detail: `In ${landed.paths.join(', ')}`,
  });
}

function mergedChecks(unit: Unit): LandingRequest['checks'] {
  const { run, step, id, checkout, saveAs } = unit;
  const { state, blobs } = run.log;
  const templates = checkTemplates(state, step.check);
  const keptToItself = netChanges(checkout.changes).every(({ path }) => path === id.unit || path === saveAs);
  const runOf = (command: string): MergedCheck => ({
    key: command,
    async run(merged) {
      const deadline = new Deadline(unit.timeoutMs, run.log.signal);
      const { passedWith } = unit.check;
      try {
        return await unit.check.run([command], unit.shellIn(merged), deadline.signal);
      } finally {
        unit.check.passedWith = passedWith;
        deadline.dispose();
      }
    },
  });
  return (paths, { isBehind, isMerged }) => {
    const vouches = (template = ''): boolean => namesUnit(template) && keptToItself && !isMerged;
    const own = unit.checks.filter((_, index) => (isBehind || isMerged) && !vouches(templates[index]));
    const others = otherChecks(
      state,
      blobs,
      checkout.root,
      id,
      paths.length > 0 ? pathsOf(netChanges(checkout.changes)) : [],
    );
    return [...own, ...others].map(runOf);
  };
}
