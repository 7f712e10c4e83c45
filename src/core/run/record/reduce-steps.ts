import { isDeepStrictEqual } from 'node:util';
import { type RunState, type StepState, update } from './state';
import type { EventOf, RunEvent, RunSpec, RunStep } from './events';
import { addCall, noUsage } from '../../providers/ledger';

/** The part of the reducer that keeps each step: its definition, its list of units and how it ended. */
export function applyToStep(run: RunState, step: StepState, event: RunEvent): void {
  switch (event.type) {
    case 'step-started':
      startStep(step, event);
      break;
    case 'step-divided':
      divideStep(step, event.concurrency);
      break;
    case 'findings-counted':
      step.findings = { first: step.findings?.first ?? event.left, left: event.left };
      break;
    case 'called':
      addCall(step.usage, event.usage, event.costUsd);
      break;
    case 'unit-ended':
      if (event.added) addSteps(run, event.step, event.added);
      break;
    case 'step-ended':
      endStep(step, event);
      break;
    default:
  }
}

export function pendingStep(step: RunStep): StepState {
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
  update(step, {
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
  update(state, { isDivided: true, isListed: false, failed: 0, step: byFile(state.step, concurrency) });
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
  if (paused) return update(step, { status: step.failed > 0 ? 'failed' : 'pending', isPaused: true, endedAt: at });
  const neverStarted = step.status === 'pending';
  for (const unit of step.units.values()) {
    if (unit.status !== 'pending' && unit.status !== 'running') continue;
    update(unit, { status: 'skipped', reason, activity: undefined });
    step.skipped++;
  }
  if (neverStarted && step.units.size === 0) step[error ? 'failed' : 'skipped'] = 1;
  const status = (['failed', 'skipped'] as const).find((fate) => step[fate] > 0) ?? 'done';
  update(step, { status, reason, error, endedAt: at });
}

/** Whatever waited for the step that adds them waits for them too. They are listed right after it. */
function addSteps(run: RunState, by: string, added: RunStep[]): void {
  const steps = [...run.steps.values()].flatMap((known) => {
    if (known.needs.includes(by)) known.needs.push(...added.map(({ id }) => id));
    return known.step.id === by ? [known, ...added.map(pendingStep)] : [known];
  });
  run.steps = new Map(steps.map((state) => [state.step.id, state]));
}

/** A finished step stays as it was. A step whose `forEach` is new keeps its finished units, and is listed again. */
export function changeJob(run: RunState, job: RunSpec): void {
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
      update(known, { isListed: false, failed: 0 });
    }
    const added = [...run.steps.keys()].filter((id) => step.needs.some((need) => id.startsWith(`${need}/`)));
    known.needs = [...step.needs, ...added];
  }
  run.job = job;
  run.name = job.title ?? job.pipeline.name;
}
