import { ask, askForSchema, meetingSchema, plan, review, write } from '../agents/agents';
import { type Assignment, badAnswer } from '../agents/assignment';
import { describePlan } from '../agents/plan';
import type { Verdict } from '../agents/verdict';
import { AttemptFailed, describeFailure, type Failure, Interrupted } from '../failure';
import type { AgentStep } from '../pipeline/pipeline';
import { hasRedaction } from '../redact';
import { fenced } from '../text';
import { diffOf } from '../workspace/diff';
import { projectInstructions } from '../workspace/project';
import { Refusal } from '../workspace/refusal';
import { plannedSteps, revisionSteps } from './added-steps';
import type { RunStep } from './events';
import { standing } from './state';
import type { Task } from './task';

export interface WorkDone {
  output: string;
  added?: RunStep[];
}

/** One attempt at a unit. It resolves only if the work is good, and else throws why not. */
export async function doWork(task: Task, goal: string): Promise<WorkDone> {
  const { step } = task;
  if ('run' in step) return doCommand(task);
  if (step.checkFirst && task.attempt.number === 0 && (await passesAlready(task))) {
    return { output: 'The check passes already, so there was nothing to do.' };
  }
  if (step.agent === 'planner') return doPlan(task, step, goal);
  if (step.agent === 'reviewer') return doReview(task, step, goal);
  const assignment = assign(task, step, goal);
  const answer = await (step.agent === 'writer' ? write(assignment) : ask(assignment));
  task.wasIdle = step.agent === 'writer' && task.latestChanges.length === 0;
  const output = (await structured(task, step)) ?? answer;
  await save(task, output);
  const failure = await checkFailure(task);
  if (failure) throw new AttemptFailed(failure);
  return { output };
}

async function doCommand(task: Task): Promise<WorkDone> {
  const output = await task.bench.execute(task.command ?? '', 'command');
  await save(task, output);
  const failure = await checkFailure(task);
  // With no model to re-prompt, a failed check can only mean running the command again.
  if (failure) throw new AttemptFailed({ ...failure, source: 'command' });
  return { output };
}

async function doPlan(task: Task, step: AgentStep, goal: string): Promise<WorkDone> {
  const steps = await plan(assign(task, step, goal), task.prompt);
  const text = describePlan(steps);
  const output = (await structured(task, step)) ?? text;
  if (!(await task.approve({ kind: 'plan', text }))) {
    throw new Interrupted('approval_required', `The plan of step "${step.id}" was not approved.`, {
      hint: 'Resume for a new plan, or reword the goal.',
    });
  }
  await save(task, output);
  return { output, added: plannedSteps(step, task.prompt, steps) };
}

async function doReview(task: Task, step: AgentStep, goal: string): Promise<WorkDone> {
  const { run } = task;
  const failedCheck = await checkFailure(task);
  const diff = await diffOf(run.journal.blobs, standing(run.state.changes));
  const changes = diff ? `The run's changes:\n${fenced(diff, 'diff')}` : 'The run itself has changed no file.';
  // The reviewer is not even asked while the check fails, so it cannot overrule it.
  const { approved, comments }: Verdict = failedCheck
    ? { approved: false, comments: describeFailure(failedCheck) }
    : await review(assign(task, step, `${goal}\n\n${changes}`));
  const json = failedCheck ? undefined : await structured(task, step);
  const output = json ?? `${approved ? 'Approved.' : 'Changes are needed.'} ${comments}`.trim();
  await save(task, output);
  if (approved) return { output };

  const message = failedCheck ? failedCheck.message : 'The reviewer asked for changes.';
  const failure: Failure = { category: 'process-error', source: 'verdict', message, detail: comments };
  const added = task.id.unit ? undefined : revisionSteps(run.state, step, task.prompt, comments);
  const cost = await task.calls.likelyCost();
  if (added && (await task.approve({ kind: 'repair', strategy: 're-prompt', failure, cost }))) return { output, added };
  throw new AttemptFailed(failure);
}

/** The model's last answer as JSON, if the step has a schema for it. */
async function structured({ messages }: Task, { schema }: AgentStep): Promise<string | undefined> {
  return schema && meetingSchema(messages.at(-1)?.text ?? '', schema);
}

/** The prompt grows by what the agent could not otherwise know: earlier runs, earlier attempts and lessons. */
function assign(task: Task, { agent, schema }: AgentStep, goal: string): Assignment {
  const { run, id, bench, attempt, checkFailure: failedCheck } = task;
  const changed = agent === 'writer' ? [...new Set(bench.files.changes.map(({ path }) => path))] : [];
  const parts = [
    agent !== 'ask' && run.state.job.background,
    schema ? askForSchema(goal, schema) : goal,
    failedCheck && failedCheck !== attempt.failure && `\`${task.check}\` fails at present:\n${failedCheck.detail}`,
    failedCheck && task.wasIdle && 'Your last answer left the code exactly as it was. It has to change.',
    changed.length > 0 && `Your earlier changes to ${changed.join(', ')} are still in place.`,
    (agent === 'writer' || agent === 'planner' || attempt.failure) && advice(task),
  ];
  return {
    prompt: parts.filter(Boolean).join('\n\n'),
    instructions: agent === 'ask' ? '' : projectInstructions(bench.root, id.unit || undefined),
    ownFile: id.unit || undefined,
    isRepair: attempt.number > 0,
    bench,
    call: task.calls.call,
    messages: task.messages,
    signal: attempt.deadline.signal,
  };
}

function advice({ run, id, label, prompt: text, attempt, checkFailure: failedCheck }: Task): string {
  if (!run.host.settings.learn) return '';
  const { prompt, given } = run.lessons.advise(label, { text, failure: attempt.failure ?? failedCheck });
  if (given.length > 0) run.emit({ type: 'lessons-given', ...id, lessons: given });
  return prompt;
}

async function passesAlready(task: Task): Promise<boolean> {
  const failure = (task.givenFailure = await checkFailure(task));
  if (task.bench.isProgramMissing) {
    throw new Interrupted(
      'dependency_missing',
      `The check of step "${task.step.id}" needs a program that was not found.`,
      {
        hint: "Install the project's dependencies, or give another check command.",
      },
    );
  }
  return task.check !== undefined && !failure;
}

async function checkFailure(task: Task): Promise<Failure | undefined> {
  try {
    if (task.check) await task.bench.execute(task.check, 'check');
    return (task.checkFailure = undefined);
  } catch (error) {
    if (!(error instanceof AttemptFailed)) throw error;
    return (task.checkFailure = error.failure);
  }
}

async function save({ saveAs, bench, step }: Task, output: string): Promise<void> {
  try {
    if (saveAs) await bench.files.save(saveAs, output);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const message = `The output could not be saved as ${saveAs}.`;
    if ('agent' in step && hasRedaction(output)) throw badAnswer(message, 'Leave out the redaction marks.');
    throw new AttemptFailed({ category: 'process-error', source: 'guard', message, detail: error.message });
  }
}
