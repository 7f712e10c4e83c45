import { basename } from 'node:path';
import { isSurfaceError, SurfaceError, toErrorEnvelope } from '../../base/errors';
import type { Interrupted } from '../../base/failure';
import { invalid } from '../../base/invalid';
import { pick } from '../../base/pick';
import { maySweep, usesProjectCheck } from '../../pipeline/pipeline';
import { openProvider } from '../../providers/catalog';
import { assertPriced } from '../../providers/prices';
import { type Caps, splitModel } from '../../base/settings';
import { checkFinalTree } from '../check/final-check';
import { RunLog } from '../record/log';
import type { RunError, RunSpec } from '../record/events';
import { newRunFolder } from '../record/history';
import { type Host, type HostOptions, resolveHost } from './host';
import { prepareSpec, type RunRequest } from './spec';
import { Journal, JOURNAL_VERSION } from '../record/journal';
import { startState } from '../record/reducer';
import { pruneRuns } from '../record/retention';
import { endingOf, resultOf, type RunResult } from '../record/result';
import { Run } from '../run';
import { schedule } from '../schedule/schedule';
import type { RunState } from '../record/state';
import { clearKilledRuns } from './killed-runs';
import { learnSecrets } from './known-secrets';
import { branchFor, openBranch } from './open-branch';
import { Sweep, type SweepOptions } from '../schedule/sweep';

export type RunOptions = RunRequest & SweepOptions & HostOptions;

type Perform = (run: Run) => Promise<void>;

/** Rejects with a `SurfaceError` if the run cannot start. Once it has, the result says how it ended. */
export async function runPipeline(options: RunOptions): Promise<RunResult> {
  const given = resolveHost(options);
  const job = prepareSpec(options, given);
  const branch = await branchFor(given.workspace, job, options);
  return runSpec({ ...job, branch }, options);
}

/** Carries out a job that has been checked. `perform` stands in for its schedule. */
export async function runSpec(
  spec: RunSpec,
  options: SweepOptions & HostOptions,
  perform?: Perform,
): Promise<RunResult> {
  const job = { ...spec, caps: capsOf(options) };
  const sweep = new Sweep({ limit: options.limit, maxFailures: options.maxFailures });
  assertHasBatch(job, options);
  const host = await hostFor(resolveHost(options), job);
  const { workspace } = host;
  const folder = newRunFolder(workspace);
  const started = { type: 'run-started', version: JOURNAL_VERSION, runId: basename(folder), workspace, job } as const;
  const state = startState({ ...started, at: Date.now() });
  const branch = await openBranch(state);
  const journal = new Journal(folder);
  try {
    const run = new Run(host, new RunLog(journal, state, host.onEvent), sweep, branch);
    return await carryOut(
      run,
      async () => {
        run.log.emit(started);
        if (!job.branch && !job.verifies) await clearKilledRuns(run);
        await pruneRuns(workspace);
      },
      perform,
    );
  } finally {
    journal.close();
  }
}

/** `begin` gives the error to end with, if it has left a question open. */
export async function carryOut(run: Run, begin: () => Promise<RunError | void>, perform?: Perform): Promise<RunResult> {
  const { log } = run;
  const { state } = log;
  let open: RunError | undefined;
  try {
    open = (await begin()) ?? undefined;
    await run.commits?.start();
    if (!perform && !state.job.check && !state.job.inspected && state.job.pipeline.steps.some(usesProjectCheck)) {
      log.notice('No test command was found for this project, so nothing checks the work.');
    }
  } catch (error) {
    log.abort(error);
  }
  try {
    await (perform ?? schedule)(run);
    if (!perform && endingOf(state, undefined, open).status === 'succeeded') await checkFinalTree(run);
  } catch (error) {
    open = toErrorEnvelope(isSurfaceError(error) ? error : log.abort(error)).error;
  } finally {
    await run.close();
  }
  const abort = log.signal.aborted ? toErrorEnvelope(log.signal.reason as Interrupted).error : undefined;
  const unpublished = await run.commits?.close(!endingOf(state, abort, open).error || state.job.shard !== undefined);
  const ending = endingOf(state, abort, unpublished ?? open);
  const resumeAt = ending.error?.code === 'provider_unavailable' ? resetTime(state) : undefined;
  log.emit({ type: 'run-ended', ...ending, resumeAt, commit: run.commits?.published });
  return resultOf(state);
}

export function assertHasBatch({ pipeline }: RunSpec, { limit }: SweepOptions): void {
  if (limit === undefined || pipeline.steps.some(maySweep)) return;
  throw invalid(`"${pipeline.name}" has no forEach step, so it takes no limit.`, 'Leave that out.');
}

export function capsOf({ settings = {} }: HostOptions): Caps {
  return pick(settings as Caps, ['maxCostUsd', 'maxTokens', 'maxRequests']);
}

/** The host with the settings that the job will run under. */
export async function hostFor(host: Host, job: RunSpec): Promise<Host> {
  const { pipeline, caps } = job;
  learnSecrets(host.workspace, job);
  const agents = pipeline.steps.filter((step) => step.agent && !job.verifies);
  const needsDefault = agents.some((step) => !step.models);
  let settings = { ...host.settings, ...caps };
  if (needsDefault && settings.models.length === 0)
    settings = { ...settings, models: (await host.chooseModels?.()) ?? [] };
  if (needsDefault && settings.models.length === 0) {
    throw new SurfaceError('provider_unavailable', 'No model is configured.', {
      hint: 'Choose one with Darn: Manage Models or `darn models choose`, or list "models" in config.json.',
    });
  }
  // Opening a provider makes no request. It refuses a mistyped fallback now, and not in the hour that it is needed.
  for (const model of new Set(agents.flatMap((step) => step.models ?? settings.models))) {
    await assertPriced(model, await openProvider(splitModel(model).provider, host), settings);
  }
  return { ...host, settings };
}

function resetTime({ gates }: RunState): number | undefined {
  const times = [...gates.values()].flatMap(({ state, until, stoppedModels = {} }) =>
    [state === 'stopped' ? until : undefined, ...Object.values(stoppedModels).map((model) => model.until)].filter(
      (time) => time !== undefined,
    ),
  );
  return times.length > 0 ? Math.min(...times) : undefined;
}
