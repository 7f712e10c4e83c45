import { isDeepStrictEqual } from 'node:util';
import { addCall, noUsage } from '../../providers/ledger';
import { formatDuration } from '../../base/time';
import {
  describeActivity,
  labelOf,
  type RunEvent,
  type RunSpec,
  type RunStep,
  SINCE_REVERTED,
  type UnitId,
} from './events';
import { applyToChanges } from './reduce-changes';
import { type RunState, type StepState, type Sweep, unitOf, type UnitState } from './state';

type EventOf<T extends RunEvent['type']> = Extract<RunEvent, { type: T }>;

/** Another process may add these to a killed run, long after it worked. */
const MAY_COME_LATER = ['run-resumed', 'run-undone', 'run-reapplied', 'files-restored', 'work-withdrawn', 'notice'];
const PENDING = { status: 'pending', reason: undefined, endedAt: undefined };
const NO_OUTCOME = {
  stage: undefined,
  verdict: undefined,
  failure: undefined,
  code: undefined,
  hint: undefined,
  output: undefined,
  activity: undefined,
};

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
  switch (event.type) {
    case 'run-resumed':
      return resume(run, event);
    case 'job-changed':
      return changeJob(run, event.job);
    case 'step-started':
      return step && startStep(step, event);
    case 'step-ended':
      return step && endStep(step, event);
    case 'step-divided':
      return step && divideStep(step, event.concurrency);
    case 'findings-counted':
      if (step) step.findings = { first: step.findings?.first ?? event.left, left: event.left };
      return;
    case 'called':
      if (!run.usageByModel.has(event.model)) run.usageByModel.set(event.model, noUsage());
      for (const part of [run, step, unit, unit?.attempts.at(-1), { usage: run.usageByModel.get(event.model) }])
        if (part?.usage) addCall(part.usage, event.usage, event.costUsd);
      return void Object.assign(unit?.attempts.at(-1) ?? {}, { model: event.model });
    case 'gate-changed':
      return void run.gates.set(event.gate.provider, event.gate);
    case 'approval-asked':
      run.questions.push({ from: event.at, to: event.at });
      setActivity(run, event.request, 'waiting for approval');
      return void run.approvals.set(event.request.id, event.request);
    case 'approval-answered':
      Object.assign(run.questions.at(-1) ?? {}, { to: event.at });
      setActivity(run, run.approvals.get(event.id), undefined);
      return void run.approvals.delete(event.id);
    case 'setup-ran':
      return void run.setups.set(event.command, event);
    case 'squashed':
      return void (run.commits = [event.commit]);
    case 'notice':
      return void run.notices.push(event.text);
    case 'run-ended':
      run.approvals.clear();
      run.publishedCommit = event.commit;
      run.sweeps.push(sweepOf(run, event.at));
      return void Object.assign(run, { status: event.status, error: event.error, resumeAt: event.resumeAt });
    case 'run-undone':
      // An undo that found nothing to do leaves the run open to a resume.
      return void (run.undone ||=
        event.whole && (event.paths.length > 0 || run.changes.some(({ isUndone }) => isUndone)));
    case 'run-reapplied':
      if (!run.changes.some(({ isUndone }) => isUndone)) forgetReverted(run);
      return void (run.undone &&= event.paths.length === 0);
    case 'work-reverted':
      if (event.redo) forgetReverted(run);
      return event.units.forEach((id) => event.redo && reopen(run, id));
    default:
      if (step && unit) applyToUnit(run, step, unit, event);
  }
}

function applyToUnit(run: RunState, step: StepState, unit: UnitState, event: RunEvent): void {
  const attempt = unit.attempts.at(-1);
  switch (event.type) {
    case 'unit-started':
      unit.changesBefore = run.changes.length;
      unit.isKept = undefined;
      return void Object.assign(unit, { status: 'running', startedAt: event.at, changes: [], staged: [] });
    case 'attempt-started': {
      const { number, strategy, at } = event;
      return void unit.attempts.push({ number, strategy, startedAt: at, usage: noUsage(), mends: [] });
    }
    case 'activity':
      return void (unit.status === 'running' && (unit.activity = describeActivity(event)));
    case 'resent':
      unit.activity = `resending in ${formatDuration(event.waitMs)}: ${event.failure.message}`;
      return void attempt?.mends.push(event);
    case 'model-switched':
      return void attempt?.mends.push(event);
    case 'lessons-given':
      for (const { id, title } of event.lessons) run.lessons.set(id, title);
      return void unit.lessons.push(...event.lessons.filter(({ id }) => !unit.lessons.some((had) => had.id === id)));
    case 'work-withdrawn': {
      const changes = unit.unlanded ?? unit.changes;
      if (event.then !== 'fail' && changes.length > 0) unit.withdrawn = { changes, output: unit.output ?? '' };
      const fate = event.then === 'resume' ? PENDING : { status: 'skipped', reason: event.reason };
      Object.assign(unit, NO_OUTCOME, fate, { unchanged: undefined });
      return void Object.assign(step, fate, { done: 0, unchanged: 0, skipped: Number(event.then !== 'resume') });
    }
    case 'attempt-ended':
      unit.activity = undefined;
      return void Object.assign(attempt ?? {}, {
        endedAt: event.at,
        failure: event.failure,
        transcript: event.transcript,
      });
    case 'unit-ended': {
      const { status, output, failure, reason, code, hint, at } = event;
      const { data, unchanged, checked, testEdits, oldTestsPass, unlanded, stage, commit } = event;
      Object.assign(unit, { status, output, failure, reason, code, hint, endedAt: at, activity: undefined });
      Object.assign(unit, { data, unchanged, checked, testEdits, oldTestsPass, unlanded, withdrawn: undefined });
      Object.assign(unit, {
        stage,
        commit,
        verdict: event.verdict,
        isKept: event.isKept,
        branch: event.branch,
        size: event.size,
      });
      if (commit) run.commits.push(commit);
      if (attempt) attempt.endedAt ??= at;
      step[status]++;
      if (unchanged) step.unchanged++;
      return event.added && addSteps(run, event.step, event.added);
    }
    default:
  }
}

function pendingStep(step: RunStep): StepState {
  const counts = { done: 0, failed: 0, skipped: 0, unchanged: 0 };
  return {
    step,
    status: 'pending',
    needs: [...step.needs],
    units: new Map(),
    passedOver: [],
    noun: 'file',
    isListed: false,
    lists: [],
    isPaused: false,
    usage: noUsage(),
    ...counts,
  };
}

function startStep(step: StepState, { units, passedOver, items, noun, at }: EventOf<'step-started'>): void {
  if (items) step.lists.push(items);
  Object.assign(step, {
    status: 'running',
    isListed: true,
    noun: noun ?? step.noun,
    passedOver,
    startedAt: step.startedAt ?? at,
  });
  for (const name of units.filter((unit) => !step.units.has(unit))) {
    step.units.set(name, {
      name,
      status: 'pending',
      attempts: [],
      changes: [],
      staged: [],
      lessons: [],
      usage: noUsage(),
    });
  }
}

/** The whole gives way to a unit for each file. What it spent, and the progress that it kept, stay the run's. */
function divideStep(state: StepState, concurrency: number): void {
  state.units.clear();
  Object.assign(state, { isDivided: true, isListed: false, failed: 0, step: byFile(state.step, concurrency) });
}

/** Gives a step that is not done its new definition. One that has gone on file by file stays so. */
export function redefine(state: StepState, step: RunStep): void {
  state.step = state.isDivided ? byFile(step, state.step.concurrency) : step;
}

function byFile(step: RunStep, concurrency: number | undefined): RunStep {
  if (step.byFile === undefined) return step;
  const { byFile: prompt, ...rest } = step;
  return { concurrency, ...rest, prompt, checkFirst: false, forEach: { findings: step.check ?? [] } };
}

/** Units that never started are skipped here, with no event each. */
function endStep(step: StepState, { reason, error, paused, at }: EventOf<'step-ended'>): void {
  if (paused)
    return void Object.assign(step, { status: step.failed > 0 ? 'failed' : 'pending', isPaused: true, endedAt: at });
  const neverStarted = step.status === 'pending';
  for (const unit of step.units.values()) {
    if (unit.status !== 'pending' && unit.status !== 'running') continue;
    Object.assign(unit, { status: 'skipped', reason, activity: undefined });
    step.skipped++;
  }
  if (neverStarted && step.units.size === 0) step[error ? 'failed' : 'skipped'] = 1;
  const status = step.failed > 0 ? 'failed' : step.skipped > 0 ? 'skipped' : 'done';
  Object.assign(step, { status, reason, error, endedAt: at });
}

/** Whatever waited for the step that adds them waits for them too. They are listed right after it. */
function addSteps(run: RunState, by: string, added: RunStep[]): void {
  const steps = [...run.steps.values()].flatMap((known) => {
    if (known.needs.includes(by)) known.needs.push(...added.map(({ id }) => id));
    return known.step.id === by ? [known, ...added.map(pendingStep)] : [known];
  });
  run.steps = new Map(steps.map((state) => [state.step.id, state]));
}

/** All that is not done, or just the units named, becomes pending again. Earlier attempts stay in the history. */
function resume(run: RunState, { mode, caps, units, at }: EventOf<'run-resumed'>): void {
  run.pauses.push({ from: run.updatedAt, to: at });
  Object.assign(run, { status: 'running', updatedAt: at, error: undefined, resumeAt: undefined });
  run.job = { ...run.job, mode, caps };
  run.approvals.clear();
  run.gates.clear();
  const named = units && new Set(units.map(labelOf));
  for (const step of run.steps.values()) {
    if (step.status === 'done') continue;
    Object.assign(step, PENDING, { failed: 0, skipped: 0, error: undefined, isPaused: false });
    for (const unit of step.units.values()) {
      const staysFailed =
        unit.status === 'failed' && named?.has(labelOf({ step: step.step.id, unit: unit.name })) === false;
      if (staysFailed) step.failed++;
      else if (unit.status !== 'done') Object.assign(unit, PENDING, NO_OUTCOME);
    }
  }
}

/** A finished step stays as it was. A step whose `forEach` is new keeps its finished units, and is listed again. */
function changeJob(run: RunState, job: RunSpec): void {
  const ids = new Set(job.pipeline.steps.map(({ id }) => id));
  for (const [id, { step, status }] of run.steps) {
    if (!ids.has(id) && step.addedBy === undefined && status !== 'done') run.steps.delete(id);
  }
  for (const step of job.pipeline.steps) {
    const known = run.steps.get(step.id);
    if (!known) run.steps.set(step.id, pendingStep(step));
    if (!known || known.status === 'done') continue;
    const { forEach } = known.step;
    redefine(known, step);
    if (!isDeepStrictEqual(forEach, known.step.forEach)) {
      for (const { name, status } of known.units.values()) if (status !== 'done') known.units.delete(name);
      Object.assign(known, { isListed: false, failed: 0 });
    }
    const added = [...run.steps.keys()].filter((id) => step.needs.some((need) => id.startsWith(`${need}/`)));
    known.needs = [...step.needs, ...added];
  }
  run.job = job;
  run.name = job.title ?? job.pipeline.name;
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

function forgetReverted(run: RunState): void {
  run.notices = run.notices.filter((notice) => !notice.includes(SINCE_REVERTED));
}

/** A finished unit is to be done again. */
function reopen(run: RunState, id: UnitId): void {
  const step = run.steps.get(id.step);
  const unit = unitOf(run, id);
  if (!step || unit?.status !== 'done') return;
  Object.assign(step, PENDING, { done: step.done - 1 });
  Object.assign(unit, PENDING, NO_OUTCOME);
}

function setActivity(run: RunState, id: UnitId | undefined, activity: string | undefined): void {
  const unit = id && unitOf(run, id);
  if (unit) unit.activity = activity;
}
