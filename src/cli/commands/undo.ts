import { resolve } from 'node:path';
import { plural, reapplyRun, undoRun, workspaceAround } from '../../core';
import type { Outcome } from '../outcome';
import { paint } from '../style';

interface Flags {
  file?: string[];
}

export async function undo(runId: string | undefined, flags: Flags): Promise<Outcome> {
  const { error, ...result } = await undoRun(filesOf(runId, flags));
  const { restored, problems, branch } = result;
  if (branch?.name.includes('{{'))
    return { result, lines: [`Deleted ${branch.removed} of the run's branches.`], error };
  if (branch) {
    const fate = branch.isDeleted ? ', and deleted it' : '';
    return { result, lines: [`Took ${plural(branch.removed, 'commit')} off the branch ${branch.name}${fate}.`], error };
  }
  const left = problems.length > 0 ? ` ${plural(problems.length, 'file')} left; it can be undone again.` : '';
  const lines = [
    ...restored.map((path) => [paint('green', 'put back'), `  ${path}`]),
    ...problems.map(({ path, reason }) => [paint('yellow', 'left    '), `  ${path} (${reason})`]),
    restored.length + problems.length === 0
      ? `Run ${result.runId} has no changes to undo.`
      : `Put back ${plural(restored.length, 'file')} of run ${result.runId}.${left} What commands built in ignored folders, or did outside this one, stays. \`darn reapply\` takes this back.`,
  ];
  return { result, lines, error };
}

export async function reapply(runId: string | undefined, flags: Flags): Promise<Outcome> {
  const { error, ...result } = await reapplyRun(filesOf(runId, flags));
  const { reapplied, skipped, keptIn } = result;
  const lines = [
    ...reapplied.map((path) => [paint('green', 'brought back'), `  ${path}`]),
    ...skipped.map((path) => [paint('yellow', 'left        '), `  ${path} (it has been changed since)`]),
    reapplied.length + skipped.length === 0
      ? `Nothing of run ${result.runId} has been put back or undone.`
      : `Brought back ${plural(reapplied.length, 'file')} of run ${result.runId}.`,
    ...(keptIn ? [`The replaced versions of the others are in ${keptIn}.`] : []),
  ];
  return { result, lines, error };
}

function filesOf(runId: string | undefined, { file }: Flags): Parameters<typeof undoRun>[0] {
  return { workspace: workspaceAround(process.cwd(), runId), runId, paths: file?.map((path) => resolve(path)) };
}
