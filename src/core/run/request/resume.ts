import { assertHasBatch, capsOf, carryOut, hostFor } from './start';

import type { RunRequest } from './spec';

import { findRevertedWork, settleRevertedWork } from './reverted-work';

import { isSame, noticeOfEdits, noticesOfNewChecks, recoverSpec, reloadSpec } from './reload';

import { openBranch } from './open-branch';

import { type HostOptions, resolveHost } from './host';

import { titleWith } from './built-in';

import { clearUnfinished } from '../unit/landing/put-back';

import { Sweep, type SweepOptions } from '../schedule/sweep';

import { Run } from '../run';

import { withRun } from '../record/take-over';

import type { RunState } from '../record/state';

import { resultOf, type RunResult } from '../record/result';

import { RunLog } from '../record/log';

import type { RunSpec, UnitId } from '../record/events';

import { unitsOfGroup } from '../record/causes';

import { SurfaceError } from '../../base/errors';
import { invalid } from '../../base/invalid';
import { redefine } from '../record/reduce-steps';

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

/** The journal's copy of a job lacks its secrets. */
function takeUnredacted(state: RunState, job: RunSpec): void {
  state.job = job;
  for (const step of job.pipeline.steps) {
    const known = state.steps.get(step.id);
    if (known && known.status !== 'done') redefine(known, step);
  }
}
