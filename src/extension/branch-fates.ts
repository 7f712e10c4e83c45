import type { Uses } from './services';

type Fate = 'merged' | 'discarded';

/** What the user has done here with a ticket's branch, which is known by its first commit. */
export function fateOf({ workspaceState }: Uses<'workspaceState'>, commit: string | undefined): Fate | undefined {
  return workspaceState.get(`branch ${commit}`);
}

export async function noteFate(
  darn: Uses<'workspaceState' | 'redraw'>,
  commit: string | undefined,
  fate: Fate,
): Promise<void> {
  await darn.workspaceState.update(`branch ${commit}`, fate);
  darn.redraw.soon();
}
