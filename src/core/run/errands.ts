import { AttemptFailed, type Failure } from '../failure';
import { getFailureLessonStore } from '../lessons/store';
import { readGate } from '../providers/gate-state';
import { assertWithinCaps } from '../providers/ledger';
import type { Caller } from '../providers/line';
import type { ModelRequest } from '../providers/provider';
import { Switchboard } from '../providers/switchboard';
import { splitModel } from '../settings';
import type { LLMCallFn } from '../task';
import { Deadline } from '../time';
import { SurfaceError } from '../errors';
import type { RunEvent } from './events';
import { runFolder, RunReader } from './history';
import { type Host, type HostOptions, resolveHost } from './host';
import { appendLater } from './journal';

// Model calls that belong to no unit. They go through the gate like any other, and are never resent.

const ERRAND_TIMEOUT_MS = 600_000;

type Ledger = Pick<Caller, 'beforeCall' | 'onCall'>;

/** Sends one tiny request, which is also the probe of a stopped provider. Resolves to what went wrong, if anything. */
export async function testModel(model: string, options: HostOptions = {}): Promise<Failure | undefined> {
  const request = { ...asking('Say OK.'), maxTokens: 16 };
  const ledger = { beforeCall() {}, onCall() {} };
  return withSwitchboard(resolveHost(options), ledger, async (send) => {
    try {
      return void (await send(model, request));
    } catch (error) {
      if (error instanceof AttemptFailed) return error.failure;
      throw error;
    }
  });
}

/**
 * Turns the workspace's pending failures into lessons, and resolves to how many are new. With `runId`, as after a run,
 * the calls are entered in that run's ledger and under its caps, and nothing is done if learning is off or no model is up.
 */
export async function distilLessons(options: HostOptions & { runId?: string } = {}): Promise<number> {
  const host = resolveHost(options);
  const { settings, workspace, signal } = host;
  const model = settings.models.find((id) => readGate(splitModel(id).provider)?.state !== 'stopped');
  if (options.runId !== undefined && (!model || !settings.learn)) return 0;
  if (!model) {
    throw new SurfaceError('provider_unavailable', 'No model is configured whose provider is not stopped.', {
      hint: 'Choose a model, or retry its provider (Gate view, or `darn gate`).',
    });
  }
  const reader = options.runId === undefined ? undefined : new RunReader(runFolder(workspace, options.runId));
  const ledger: Ledger = {
    beforeCall() {
      const run = reader?.read();
      if (run) assertWithinCaps(run.usage, { ...settings, ...run.job.caps });
    },
    onCall: (call) =>
      reader && appendLater(reader.folder, { type: 'called', ...call, at: Date.now() } satisfies RunEvent),
  };
  return withSwitchboard(host, ledger, (send) => {
    const callLLM: LLMCallFn = (prompt, { temperature, maxTokens } = {}) =>
      send(model, { ...asking(prompt), temperature, maxTokens });
    return getFailureLessonStore().extractLessons(callLLM, { workspace, signal });
  });
}

async function withSwitchboard<T>(
  host: Host,
  ledger: Ledger,
  use: (send: (model: string, request: ModelRequest) => Promise<string>) => Promise<T>,
): Promise<T> {
  const switchboard = new Switchboard(host, host.signal, () => {});
  const deadline = new Deadline(ERRAND_TIMEOUT_MS, host.signal);
  const caller: Caller = { ...ledger, deadline, misses: { count: 0 }, onResend() {}, onPrune() {} };
  try {
    return await use(async (model, request) => {
      const line = await switchboard.line(model);
      const reply = await line.call(request, caller, { hasFallback: false, mayPrune: true, mayResend: false });
      if (!reply) throw new AttemptFailed(line.stoppedBy as Failure);
      return reply.text;
    });
  } finally {
    deadline.dispose();
    await switchboard.close();
  }
}

function asking(text: string): ModelRequest {
  return { system: 'Answer exactly as asked.', messages: [{ role: 'user', text }] };
}
