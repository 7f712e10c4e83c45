import { relative } from 'node:path';
import {
  asOnDisk,
  describeLevels,
  describeStatus,
  folderWithRuns,
  formatCost,
  inputsOf,
  isSurfaceError,
  listRuns,
  oneLine,
  orProblem,
  placeOf,
  progressOf,
  readRun,
} from '../../core';
import type { Outcome } from '../outcome';
import { type Line, paint, paintStatus, table } from '../style';

const HEADING = ['Run', 'Status', 'Done', 'Cost', 'Name', 'Work'];

export async function runs({ limit }: { limit: number }): Promise<Outcome> {
  const around = folderWithRuns(process.cwd());
  const found = listRuns(around).slice(0, limit);
  const rows = await Promise.all(
    found.map(({ workspace, runId }) => rowOf(workspace, runId, relative(around, workspace))),
  );
  const cells = rows.map((row) => row.cells);
  return {
    result: { runs: rows.map(({ facts }) => facts) },
    lines: rows.length > 0 ? table(cells, HEADING) : ['This folder has no run yet.'],
  };
}

/** `folder` is the package that the run was made in, if any. */
async function rowOf(workspace: string, runId: string, folder: string): Promise<{ facts: object; cells: Line[] }> {
  const recorded = orProblem(() => readRun(workspace, runId));
  if (isSurfaceError(recorded)) {
    const { message: name } = recorded;
    return { facts: { runId, name, status: 'unreadable' }, cells: [runId, 'unreadable', '', '', name] };
  }
  const state = recorded.undone ? await asOnDisk(recorded) : recorded;
  const { name, status, undone, startedAt, usage } = state;
  const inputs = inputsOf(state);
  const work = placeOf(state);
  const levels = describeLevels([...state.steps.values()]);
  const units = progressOf(state);
  const cells = [
    runId,
    undone ? paint('dim', 'undone') : paintStatus(status, describeStatus(state)),
    `${units.done}/${units.total}`,
    formatCost(usage.costUsd),
    oneLine(name) + (inputs && ` (${inputs})`) + (folder && ` (in ${folder})`),
    work,
  ];
  return { facts: { runId, name, inputs, work, status, levels, undone, startedAt, units, usage, folder }, cells };
}
