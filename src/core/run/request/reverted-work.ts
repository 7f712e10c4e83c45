import { isApproved } from '../../base/approval';
import { listed, plural } from '../../base/text';
import { netChanges, pathsOf } from '../../workspace/checkout/changes';
import { readVersion } from '../../workspace/checkout/versions';
import { type RunError, SINCE_REVERTED, type UnitId } from '../record/events';
import type { RunState } from '../record/state';
import type { Run } from '../run';
import { membersOf } from '../schedule/step-groups';

export interface RevertedWork {
  paths: string[];
  units: UnitId[];
}

/** The finished units whose files are again as they were before the run, by undo, git or hand. */
export function findRevertedWork(state: RunState, root: string): RevertedWork | undefined {
  const finished = [...state.steps.values()]
    .filter(({ step }) => membersOf(state, step).every(({ status }) => status === 'done'))
    .flatMap(({ step, units }) =>
      [...units.values()].filter(({ status }) => status === 'done').map((unit) => ({ step, unit })),
    );
  const theirs = new Set(finished.flatMap(({ unit }) => unit.changes.filter((change) => !change.isDismissed)));
  const isBack = ({ path, before, after }: (typeof state.changes)[number]): boolean =>
    before !== after && (readVersion(root, path)?.hash ?? null) === before;
  const paths = new Set(pathsOf(netChanges(state.changes.filter((change) => theirs.has(change))).filter(isBack)));
  const units = finished.filter(({ unit }) => unit.changes.some(({ path }) => paths.has(path)));
  return units.length > 0
    ? { paths: [...paths], units: units.map(({ step, unit }) => ({ step: step.id, unit: unit.name })) }
    : undefined;
}

/** Says so, and has the work done again or left. With nobody to say which, gives the error that the run ends with. */
export async function settleRevertedWork(
  run: Run,
  work: RevertedWork,
  redo: boolean | undefined,
): Promise<RunError | undefined> {
  const { paths, units } = work;

  const message = `The finished work of ${plural(units.length, 'unit')} ${SINCE_REVERTED}: ${listed(paths)}.`;
  run.log.notice(message);
  if (redo === undefined && !run.host.approve) {
    const hint = 'Resume with --redo to do it again, or with --no-redo to leave it reverted.';
    return { code: 'approval_required', message, hint, retryable: false };
  }
  const request = { kind: 'plan', taskId: units[0]?.step ?? '', text: `${message}\nDo that work again.` } as const;
  redo ??= isApproved(await run.approvals.ask(units[0] as UnitId, request));
  run.log.emit({ type: 'work-reverted', ...work, redo });
  return undefined;
}
