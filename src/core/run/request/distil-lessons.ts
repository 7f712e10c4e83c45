import type { LLMCallFn } from '../../base/agent';
import { SurfaceError } from '../../base/errors';
import { splitModel } from '../../base/settings';
import { getFailureLessonStore } from '../../lessons/store';
import { readGate } from '../../providers/gate-state';
import { assertWithinCaps } from '../../providers/ledger';
import type { RunEvent } from '../record/events';
import { listRunIds, readRun, runFolder, RunReader } from '../record/history';
import { appendLater } from '../record/journal';
import type { RunState } from '../record/state';
import { isWorthAsking, shouldDistilAfter, wholeText } from '../learning/distilling';
import { type Host, type HostOptions, resolveHost } from './host';
import { asking, type Ledger, withPool } from './lone-call';

export interface DistilLessonsOptions extends HostOptions {
  /** The run that has just ended. A surface names every run, and leaves it to this call whether to spend anything. */
  runId?: string;
  /** Told why a call gave no lesson. Its failures stay pending. */
  onMiss?: (reason: string) => void;
}

/**
 * Turns the workspace's pending failures into lessons, and resolves to how many are new. With `runId` it uses that run's
 * model, ledger and caps, and does nothing unless the run may distil and a model is up.
 */
export async function distilLessons({ runId, onMiss, ...options }: DistilLessonsOptions = {}): Promise<number> {
  const host = resolveHost(options);
  const { settings, workspace, signal } = host;
  const reader = runId === undefined ? undefined : new RunReader(runFolder(workspace, runId));
  const run = await reader?.readInSlices();
  if (run && !shouldDistilAfter(run, settings)) return 0;
  const model = (await modelsFor(host, run)).find((id) => readGate(splitModel(id).provider)?.state !== 'stopped');
  if (!model && run) return 0;
  if (!model) {
    throw new SurfaceError('provider_unavailable', 'No model is configured whose provider is not stopped.', {
      hint: 'Choose a model, or retry its provider (Gate view, or `darn gate`).',
    });
  }
  const ledger: Ledger = {
    beforeCall() {
      const now = reader?.read();
      if (now) assertWithinCaps(now.usage, { ...settings, ...now.job.caps });
    },
    onCall: (call) =>
      reader && appendLater(reader.folder, { type: 'called', ...call, at: Date.now() } satisfies RunEvent),
  };
  return withPool(host, ledger, (send) => {
    const callLLM: LLMCallFn = async (prompt, { temperature } = {}) =>
      wholeText(await send(model, { ...asking(prompt), temperature }));
    return getFailureLessonStore().extractLessons(callLLM, { workspace, signal, onMiss, only: run && isWorthAsking });
  });
}

/** A run's own models have seen its work already, and may be the only ones, as a chat's model is. */
async function modelsFor({ settings, workspace, chooseModels }: Host, run: RunState | undefined): Promise<string[]> {
  const own = run ? modelsCalledIn(run) : [];
  if (own.length > 0) return own;
  if (run || settings.models.length > 0) return settings.models;
  const last = listRunIds(workspace).length > 0 ? modelsCalledIn(readRun(workspace)) : [];
  return last.length > 0 ? last : ((await chooseModels?.()) ?? []);
}

/** The last one that was called comes first, since the run may have given up on the others. */
function modelsCalledIn({ steps }: RunState): string[] {
  const attempts = [...steps.values()].flatMap(({ units }) => [...units.values()].flatMap(({ attempts }) => attempts));
  return [...new Set(attempts.flatMap(({ model }) => model ?? []).reverse())];
}
