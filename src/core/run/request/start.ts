import { basename } from 'node:path';
import { invalid, isSurfaceError, SurfaceError, toErrorEnvelope } from '../../base/errors';
import type { Interrupted } from '../../base/failure';
import { maySweep, usesProjectCheck } from '../../pipeline/pipeline';
import { openProvider } from '../../providers/catalog';
import { assertPriced } from '../../providers/prices';
import { type Caps, splitModel } from '../../base/settings';
import { RunLog } from '../record/log';
import { unitsOfGroup } from '../record/causes';
import type { RunError, RunSpec, UnitId } from '../record/events';
import { newRunFolder } from '../record/history';
import { type Host, type HostOptions, resolveHost } from './host';
import { prepareSpec, recoverSpec, type RunRequest } from './spec';
import { Journal, JOURNAL_VERSION } from '../record/journal';
import { redefine, startState } from '../record/reducer';
import { pruneRuns } from '../record/retention';
import { endingOf, resultOf, type RunResult } from '../record/result';
import { Run } from '../run';
import { checkAtEnd, schedule } from '../schedule/schedule';
import type { RunState } from '../record/state';
import { clearUnfinished } from '../unit/landing/put-back';
import { withRun } from '../record/take-over';
import { findRevertedWork, settleRevertedWork } from './reverted-work';
import { titleWith } from './built-in';
import { clearKilledRuns } from './killed-runs';
import { learnSecrets } from './known-secrets';
import { branchFor, openBranch } from './open-branch';
import { isSame, noticeOfEdits, noticesOfNewChecks, reloadSpec } from './reload';
import { Sweep, type SweepOptions } from '../schedule/sweep';

export type RunOptions = RunRequest & SweepOptions & HostOptions;

export interface ResumeOptions
  extends Pick<RunRequest, 'mode' | 'inputs' | 'check' | 'sandbox'>, SweepOptions, HostOptions {
  runId?: string;
  /** Only these units are tried again. */
  units?: UnitId[];
  /** Only the units of this group of failures are tried again: its cause, or its number, counted from 1. */
  group?: string | number;
  /** Told to the agent of each unit that this resume starts. */
  hint?: string;
  /** Read the pipeline's file again, for the units that are not done. */
  reload?: boolean;
  /** Whether finished work that has since been reverted is done again. The default is to ask. */
  redo?: boolean;
}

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

/** Does what a run, by default the workspace's last, has left: its failed, skipped and unstarted units. */
export async function resumeRun(options: ResumeOptions = {}): Promise<RunResult> {
  const given = resolveHost(options);
  return withRun(given.workspace, options.runId, async (journal, state) => {
    if (state.undone) {
      throw new SurfaceError('session_unavailable', `Run ${state.runId} was undone.`, { hint: 'Start a new run.' });
    }
    if (state.job.verifies) {
      const message = `Run ${state.runId} only judged work, so it has nothing to resume.`;
      throw invalid(message, 'Verify again, or name another run.');
    }
    state.workspace = given.workspace;
    const units = options.group === undefined ? options.units : unitsOfGroup(state, options.group);
    const loaded = options.reload ? reloadSpec(state, options.inputs) : state.job;
    const hasNewSteps = loaded.pipeline.steps.some(({ id }) => !state.steps.has(id));
    if (state.status === 'succeeded' && !hasNewSteps && (loaded.branch || !findRevertedWork(state, state.workspace)))
      return resultOf(state);
    if (loaded.inspected && !given.inspect) {
      const message = `Run ${state.runId} is checked by the editor's diagnostics.`;
      throw new SurfaceError('dependency_missing', message, { hint: 'Resume it in the editor.' });
    }
    const caps = { ...loaded.caps, ...capsOf(options) };
    const sandbox = options.sandbox || loaded.sandbox;
    const recovered = recoverSpec(loaded, options, given.workspace);
    const job = { ...recovered, title: titleWith(loaded, recovered.inputs), caps, sandbox };
    const sweep = new Sweep({ ...options, units });
    assertHasBatch(job, options);
    const notices = [noticesOfNewChecks(state, job), (!options.reload && noticeOfEdits(state)) || []].flat();
    const isChanged = !isSame({ ...job, mode: state.job.mode, caps: state.job.caps }, state.job);
    const host = await hostFor(given, job);
    state.job = job;
    const run = new Run(host, new RunLog(journal, state, given.onEvent), sweep, await openBranch(state));
    return carryOut(run, async () => {
      const reverted = findRevertedWork(state, run.root);
      run.log.emit({ type: 'run-resumed', mode: job.mode, caps, units });
      const open = reverted && (await settleRevertedWork(run, reverted, options.redo));
      await clearUnfinished({ ...run, areGone: job.branch !== undefined });
      if (isChanged) run.log.emit({ type: 'job-changed', job });
      takeUnredacted(state, job);
      if (job.branch) await run.checker.setup.onResumedBranch();
      for (const notice of notices) run.log.notice(notice);
      return open;
    });
  });
}

/** `begin` gives the error to end with, if it has left a question open. */
async function carryOut(run: Run, begin: () => Promise<RunError | void>, perform?: Perform): Promise<RunResult> {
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
    if (!perform && endingOf(state, undefined, open).status === 'succeeded') await checkAtEnd(run);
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

/** The journal's copy of a job lacks its secrets. */
function takeUnredacted(state: RunState, job: RunSpec): void {
  state.job = job;
  for (const step of job.pipeline.steps) {
    const known = state.steps.get(step.id);
    if (known && known.status !== 'done') redefine(known, step);
  }
}

function assertHasBatch({ pipeline }: RunSpec, { limit }: SweepOptions): void {
  if (limit === undefined || pipeline.steps.some(maySweep)) return;
  throw invalid(`"${pipeline.name}" has no forEach step, so it takes no limit.`, 'Leave that out.');
}

function capsOf({ settings }: HostOptions): Caps {
  const { maxCostUsd, maxTokens, maxRequests }: Caps = settings ?? {};
  return Object.fromEntries(
    Object.entries({ maxCostUsd, maxTokens, maxRequests }).filter(([, cap]) => cap !== undefined),
  );
}

/** The host with the settings that the job will run under. */
async function hostFor(host: Host, job: RunSpec): Promise<Host> {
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
