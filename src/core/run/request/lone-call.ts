import { AttemptFailed, type Failure } from '../../base/failure';
import { withDeadline } from '../../base/time';
import type { Caller } from '../../providers/model-client';
import { ModelPool } from '../../providers/model-pool';
import type { ModelRequest, Reply } from '../../providers/provider';
import { confinement } from '../../workers/outside/confinement';
import type { Host } from './host';

const TIMEOUT_MS = 600_000;

export type Ledger = Pick<Caller, 'beforeCall' | 'onCall'>;

/** For model calls that belong to no unit. They go through the gate like any other, and are resent only in a form that fits. */
export async function withPool<T>(
  host: Host,
  ledger: Ledger,
  use: (send: (model: string, request: ModelRequest) => Promise<Reply>) => Promise<T>,
): Promise<T> {
  const pool = new ModelPool(host, host.signal, () => {});
  const agentAccess = confinement(host.workspace, host.settings.sandbox);
  const send = (model: string, request: ModelRequest): Promise<Reply> =>
    withDeadline(TIMEOUT_MS, host.signal, async (deadline) => {
      const caller: Caller = { ...ledger, agentAccess, deadline, misses: { count: 0 }, onResend() {}, onPrune() {} };
      const client = await pool.client(model);
      const reply = await client.call(request, caller, {
        hasFallback: false,
        mayPrune: true,
        mayResend: false,
        mayRefit: true,
      });
      if (!reply) throw new AttemptFailed(client.stoppedBy as Failure);
      return reply;
    });
  return use(send).finally(() => pool.close());
}

export function asking(text: string): ModelRequest {
  return { system: 'Answer exactly as asked.', messages: [{ role: 'user', text }] };
}
