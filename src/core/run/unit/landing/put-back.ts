import { existsSync } from 'node:fs';
import { isAboutFolder, netEntries, pathsOf } from '../../../workspace/checkout/changes';
import { restoreChanges } from '../../../workspace/checkout/restore';
import { restoreStaged } from '../../../workspace/checkout/staged';
import { restoreVanished } from '../../../workspace/checkout/vanished';
import { labelOf, type RunStep, type UnitId } from '../../record/events';
import { type RecordedChange, standing, unitOf, type UnitState, vanishedOf } from '../../record/state';
import type { Run } from '../../run';
import { MAY_HOLD_A_SAVE } from '../work/shell';
import { groupOf, isWriter, membersOf } from '../../schedule/step-groups';

const MOST_NAMED = 20;

export type PutBackNeeds = Pick<Run, 'log' | 'root'> & {
  host: Pick<Run['host'], 'isUnsaved'>;
  checkouts: Pick<Run['checkouts'], 'turns'> & Partial<Pick<Run['checkouts'], 'watch'>>;
  checker: Pick<Run['checker'], 'setup'>;
  /** The changes went with the checkout of a branch that they were made in. */
  areGone?: boolean;
};

/** Takes what an unfinished unit changed out of the workspace, and leaves the user's own edits in. It must have the turn. */
export async function putBack(run: PutBackNeeds, id: UnitId): Promise<void> {
  const { log, host, checkouts } = run;
  const { changes: all = [], staged = [] } = unitOf(log.state, id) ?? {};
  const othersOf = ({ sharedWith = [] }: RecordedChange): UnitId[] =>
    sharedWith.filter(
      (other) => labelOf(other) !== labelOf(id) && ['running', 'done'].includes(unitOf(log.state, other)?.status ?? ''),
    );
  const changes = standing(all).filter((change) => othersOf(change).length === 0);
  for (const change of standing(all).filter((some) => othersOf(some).length > 0 && !isAboutFolder(some))) {
    const others = othersOf(change)
      .map((other) => `"${labelOf(other)}"`)
      .join(' and ');
    log.notice(
      `${change.path} changed while "${labelOf(id)}" ran beside ${others}. It is put back only if all of them fail, or by undo.`,
    );
  }
  const vanished = vanishedOf(log.state, id);
  if (changes.length + staged.length + vanished.length === 0 || !existsSync(run.root)) return;

  const lost = restoreVanished(run.root, log.blobs, vanished).problems;
  const { settled, problems } = run.areGone
    ? { settled: pathsOf(changes), problems: [] }
    : await restoreChanges(run.root, log.blobs, changes, { isUnsaved: host.isUnsaved, merges: true });
  checkouts.watch?.note(pathsOf(changes));
  await restoreStaged(run.root, run.areGone ? [] : staged).catch(() =>
    log.notice(`What "${labelOf(id)}" staged in git could not be unstaged.`),
  );
  const folders = new Set(pathsOf(changes.filter(isAboutFolder)));
  log.emit({
    type: 'files-restored',
    ...id,
    paths: settled.filter((path) => !folders.has(path)),
    folders: settled.filter((path) => folders.has(path)),
  });
  const step = log.state.steps.get(id.step)?.step;
  if (step && !run.areGone) await run.checker.setup.afterRollback(step, id, changes);
  if (!log.state.job.branch && changes.some(({ byCommand }) => byCommand)) log.notice(MAY_HOLD_A_SAVE);
  for (const { path, reason } of [...problems, ...lost.slice(0, MOST_NAMED)])
    log.notice(`${path} was not put back, because ${reason}.`);
}

/**
 * A failed command that replaced nothing keeps the files that it made, such as a log or a report for a later step.
 * Undo and resume remove them.
 */
export function leavesNewFiles({ log }: PutBackNeeds, step: RunStep, id: UnitId): boolean {
  const { changes = [], staged = [] } = unitOf(log.state, id) ?? {};
  if (step.agent || step.check || log.state.job.branch || staged.length > 0) return false;
  const made = netEntries(standing(changes));
  if (made.length === 0 || vanishedOf(log.state, id).length > 0 || made.some(({ before }) => before !== null))
    return false;
  log.notice(`"${labelOf(id)}" failed and replaced nothing, so what it made stays. Undo removes it.`);
  return true;
}

/** Before a resume: puts back whatever a kill left half done, the newest first. */
export async function clearUnfinished(run: PutBackNeeds): Promise<void> {
  const { state, signal } = run.log;
  const steps = [...state.steps.values()].reverse();
  const unfinished = steps.flatMap(({ step, units }) =>
    [...units.values()]
      .filter(
        ({ status, isKept, name, changes, staged }) =>
          status !== 'done' &&
          !isKept &&
          standing(changes).length + staged.length + vanishedOf(state, { step: step.id, unit: name }).length > 0,
      )
      .map((unit) => ({ step: step.id, unit })),
  );
  const openGroups = steps.filter(({ step, status }) => status !== 'done' && groupOf(step) !== undefined);
  if (unfinished.length + openGroups.length === 0) return;
  const endTurn = await run.checkouts.turns.take('alone', signal);
  try {
    const order = new Map(state.changes.map((change, index) => [change, index]));
    const lastOf = ({ changes }: UnitState): number => order.get(changes.at(-1) as RecordedChange) ?? 0;
    for (const { step, unit } of unfinished.sort((a, b) => lastOf(b.unit) - lastOf(a.unit)))
      await putBack(run, { step, unit: unit.name });
    for (const { step } of openGroups) await withdrawGroup(run, step, 'resume');
  } finally {
    endTurn();
  }
}

/** A plan's steps, and a review's revisions, stand or fall together: this puts back those that were done. */
export async function withdrawGroup(
  run: PutBackNeeds,
  step: RunStep,
  then: 'fail' | 'pause' | 'resume',
): Promise<void> {
  const done = membersOf(run.log.state, step).filter((member) => member.status === 'done' && isWriter(member.step));
  for (const member of done.reverse()) {
    const id = { step: member.step.id, unit: '' };
    await putBack(run, id);
    run.log.emit({
      type: 'work-withdrawn',
      ...id,
      then,
      reason: `It was put back, because "${step.id}" did not finish.`,
    });
  }
}
