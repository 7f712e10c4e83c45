import { AttemptFailed, type Failure } from '../../base/failure';
import { Deadline } from '../../base/time';
import type { Caller } from '../../providers/model-client';
import { ModelPool } from '../../providers/model-pool';
import type { ModelRequest, Reply } from '../../providers/provider';
import { confinement } from '../../workers/outside/confinement';
import { type HostOptions, resolveHost } from './host';

const TIMEOUT_MS = 600_000;
const REQUEST: ModelRequest = {
  system: 'Answer exactly as asked.',
  messages: [{ role: 'user', text: 'Say OK.' }],
  maxTokens: 16,
};

/** Sends one tiny request, which is also the probe of a stopped provider. Resolves to what went wrong, if anything. */
export async function testModel(model: string, options: HostOptions = {}): Promise<Failure | undefined> {
  const host = resolveHost(options);
  const pool = new ModelPool(host, host.signal, () => {});
  const deadline = new Deadline(TIMEOUT_MS, host.signal);
  const agentAccess = confinement(host.workspace, host.settings.sandbox);
  const caller: Caller = {
    agentAccess,
    deadline,
    misses: { count: 0 },
    beforeCall() {},
    onCall() {},
    onResend() {},
    onPrune() {},
  };
  try {
    const client = await pool.client(model);
    // What a run would mend by leaving out a parameter is no reason to fail.
    const reply = await client.call(REQUEST, caller, {
      hasFallback: false,
      mayPrune: true,
      mayResend: false,
      mayRefit: true,
    });
    if (!reply) return client.stoppedBy;
    return isAnswer(reply)
      ? undefined
      : { category: 'llm-error', source: 'answer', message: `${model}: its answer was empty.` };
  } catch (error) {
    if (error instanceof AttemptFailed) return error.failure;
    throw error;
  } finally {
    deadline.dispose();
    await pool.close();
  }
}

/** A model that thinks first may use up so few tokens before its first word. */
const isAnswer = ({ text, cutOff }: Reply): boolean => cutOff || text.trim() !== '';
