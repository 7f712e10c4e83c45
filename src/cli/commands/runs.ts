import { relative } from 'node:path';
import {
  asOnDisk,
  describeLevels,
  folderWithRuns,
  formatCost,
  inputsOf,
  isSurfaceError,
  listRuns,
  oneLine,
  placeOf,
  progressOf,
  readRun,
  type Usage,
} from '../../core';
import type { Outcome } from '../outcome';
import { paint, paintStatus, table } from '../style';

interface RunRow {
  runId: string;
  name: string;
  inputs?: string;
  /** Its branch, or the first files that it changed. */
  work?: string;
  status: string;
  /** As in `proven`, or `3 checked, 1 not checked`. */
  levels?: string;
  undone?: boolean;
  startedAt?: number;
  units?: ReturnType<typeof progressOf>;
  usage?: Usage;
}

export async function runs(limit: number): Promise<Outcome> {
  const around = folderWithRuns(process.cwd());
  const rows = await Promise.all(
    listRuns(around)
      .slice(0, limit)
      .map(async ({ workspace, runId }) => ({
        ...(await rowOf(workspace, runId)),
        folder: relative(around, workspace) || undefined,
      })),
  );
  const cells = rows.map(({ runId, name, status, levels, undone, units, usage, folder, inputs, work }) => [
    runId,
    undone
      ? paint('dim', 'undone')
      : paintStatus(status, status === 'succeeded' && levels ? `${status} (${levels})` : status),
    units ? `${units.done}/${units.total}` : '',
    usage ? formatCost(usage.costUsd) : '',
    oneLine(name) + (inputs ? ` (${inputs})` : '') + (folder ? ` (in ${folder})` : ''),
    work ?? '',
  ]);
  const heading = ['Run', 'Status', 'Done', 'Cost', 'Name', 'Work'].map((title) => paint('bold', title));
  return {
    result: { runs: rows },
    lines: rows.length > 0 ? table([heading, ...cells]) : ['This folder has no run yet.'],
  };
}

async function rowOf(workspace: string, runId: string): Promise<RunRow> {
  try {
    const recorded = readRun(workspace, runId);
    const state = recorded.undone ? await asOnDisk(recorded) : recorded;
    const { name, status, undone, startedAt, usage } = state;
    return {
      runId,
      name,
      inputs: inputsOf(state) || undefined,
      work: placeOf(state) || undefined,
      status,
      levels: describeLevels([...state.steps.values()]) || undefined,
      undone,
      startedAt,
      units: progressOf(state),
      usage,
    };
  } catch (error) {
    if (!isSurfaceError(error)) throw error;
    return { runId, name: error.message, status: 'unreadable' };
  }
}
