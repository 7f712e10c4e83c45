import { remembered } from '../../base/maps';
import { addCall, noUsage } from '../../providers/ledger';
import { type EventOf, labelOf, type RunEvent, SINCE_REVERTED, type UnitId } from './events';
import { applyToChanges } from './reduce-changes';
import { applyToUnit, NO_OUTCOME, PENDING } from './reduce-units';
import { applyToStep, changeJob, pendingStep } from './reduce-steps';
import { type RunState, type Sweep, unitOf, update } from './state';

/** Another process may add these to a killed run, long after it worked. */
const MAY_COME_LATER = ['run-resumed', 'run-undone', 'run-reapplied', 'files-restored', 'work-withdrawn', 'notice'];

export function startState({ runId, workspace, job, at }: EventOf<'run-started'>): RunState {
  return {
    runId,
    workspace,
    job,
    name: job.title ?? job.pipeline.name,
    status: 'running',
    startedAt: at,
    updatedAt: at,
    activeMs: 0,
    pauses: [],
    questions: [],
    steps: new Map(job.pipeline.steps.map((step) => [step.id, pendingStep(step)])),
    usage: noUsage(),
    usageByModel: new Map(),
    sweeps: [],
    commits: [],
    changes: [],
    staged: [],
    vanished: [],
    setups: new Map(),
    isMadeByRun: new Map(),
    approvals: new Map(),
    gates: new Map(),
    lessons: new Map(),
    notices: [],
    undone: false,
  };
}

/** Changes `run` in place, so that an event costs the same however many units the run has. */
export function applyEvent(run: RunState, event: RunEvent): void {
  if (run.status === 'running' && !MAY_COME_LATER.includes(event.type)) {
    run.activeMs += event.at - run.updatedAt;
    run.updatedAt = event.at;
  }
  const step = 'step' in event && event.step !== undefined ? run.steps.get(event.step) : undefined;
  const unit = 'unit' in event && event.unit !== undefined ? step?.units.get(event.unit) : undefined;
  applyToChanges(run, unit, event);
  applyToRun(run, event);
  if (step) applyToStep(run, step, event);
  if (step && unit) applyToUnit(run, step, unit, event);
}

function applyToRun(run: RunState, event: RunEvent): void {
  switch (event.type) {
    case 'run-resumed':
      resume(run, event);
      break;
    case 'job-changed':
      changeJob(run, event.job);
      break;
    case 'called': {
      const ofModel = remembered(run.usageByModel, event.model, noUsage);
      for (const usage of [run.usage, ofModel]) addCall(usage, event.usage, event.costUsd);
      break;
    }
    case 'gate-changed':
      run.gates.set(event.gate.provider, event.gate);
      break;
    case 'approval-asked':
      run.questions.push({ from: event.at, to: event.at });
      update(unitOf(run, event.request), { activity: 'waiting for approval' });
      run.approvals.set(event.request.id, event.request);
      break;
    case 'approval-answered': {
      const request = run.approvals.get(event.id);
      update(run.questions.at(-1), { to: event.at });
      update(request && unitOf(run, request), { activity: undefined });
      run.approvals.delete(event.id);
      break;
    }
    case 'setup-ran':
      run.setups.set(event.command, event);
      break;
    case 'squashed':
      run.commits = [event.commit];
      break;
    case 'notice':
      run.notices.push(event.text);
      break;
    case 'run-ended':
      run.approvals.clear();
      run.sweeps.push(sweepOf(run, event.at));
      update(run, {
        status: event.status,
        error: event.error,
        resumeAt: event.resumeAt,
        publishedCommit: event.commit,
      });
      break;
    case 'run-undone':
      // An undo that found nothing to do leaves the run open to a resume.
      if (event.whole && (event.paths.length > 0 || hasUndoneWork(run))) run.undone = true;
      break;
    case 'run-reapplied':
      if (!hasUndoneWork(run)) forgetReverted(run);
      if (event.paths.length > 0) run.undone = false;
      break;
    case 'work-reverted':
      if (!event.redo) break;
      forgetReverted(run);
      for (const id of event.units) reopen(run, id);
      break;
    default:
  }
}

/** All that is not done, or just the units named, becomes pending again. Earlier attempts stay in the history. */
function resume(run: RunState, { mode, caps, units, at }: EventOf<'run-resumed'>): void {
  run.pauses.push({ from: run.updatedAt, to: at });
  update(run, { status: 'running', updatedAt: at, error: undefined, resumeAt: undefined });
  run.job = { ...run.job, mode, caps };
  run.approvals.clear();
  run.gates.clear();
  const named = units && new Set(units.map(labelOf));
  for (const step of run.steps.values()) {
    if (step.status === 'done') continue;
    update(step, { ...PENDING, failed: 0, skipped: 0, error: undefined, isPaused: false });
    for (const unit of step.units.values()) {
      const staysFailed =
        unit.status === 'failed' && named?.has(labelOf({ step: step.step.id, unit: unit.name })) === false;
      if (staysFailed) step.failed++;
      else if (unit.status !== 'done') update(unit, { ...PENDING, ...NO_OUTCOME });
    }
  }
}

function sweepOf({ steps }: RunState, endedAt: number): Sweep {
  const sweep = { endedAt, done: 0, failed: 0, left: 0 };
  for (const { step, units, done, failed } of steps.values()) {
    if (!step.forEach || units.size === 0) continue;
    sweep.done += done;
    sweep.failed += failed;
    sweep.left += units.size - done - failed;
  }
  return sweep;
}

function hasUndoneWork({ changes }: RunState): boolean {
  return changes.some(({ isUndone }) => isUndone);
}

function forgetReverted(run: RunState): void {
  run.notices = run.notices.filter((notice) => !notice.includes(SINCE_REVERTED));
}

/** A finished unit is to be done again. */
function reopen(run: RunState, id: UnitId): void {
  const step = run.steps.get(id.step);
  const unit = unitOf(run, id);
  if (!step || unit?.status !== 'done') return;
  update(step, { ...PENDING, done: step.done - 1 });
  update(unit, { ...PENDING, ...NO_OUTCOME });
}
