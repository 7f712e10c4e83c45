import type { RunState } from '../../core';
import type { Uses } from '../services';

type Fate = 'merged' | 'discarded';

/** What the user has done here with the branches of a backlog, by their names. */
export function fatesOf({ workspaceState }: Uses<'workspaceState'>, { runId }: RunState): Map<string, Fate> {
  return new Map(workspaceState.get<[string, Fate][]>(`branches ${runId}`));
}

export async function noteFate(
  darn: Uses<'workspaceState' | 'redraw'>,
  run: RunState,
  branch: string,
  fate: Fate,
): Promise<void> {
  await darn.workspaceState.update(`branches ${run.runId}`, [...fatesOf(darn, run).set(branch, fate)]);
  darn.redraw.soon();
}
