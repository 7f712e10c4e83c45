import { serve } from '../../mcp/server';
import type { Outcome } from '../outcome';
import type { Terminal } from '../terminal';
import { readVersion } from '../version';

export async function mcp({ workspace }: { workspace?: string }, { signal }: Terminal): Promise<Outcome> {
  await serve({ workspace, version: readVersion(), signal });
  return {};
}
