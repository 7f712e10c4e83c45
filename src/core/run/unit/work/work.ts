import { AttemptFailed, Interrupted, rejected } from '../../../base/failure';
import { invalid } from '../../../base/invalid';
import { redact } from '../../../base/redact';
import { oneLine } from '../../../base/text';
import { type AgentStep, ticketsPathOf } from '../../../pipeline/pipeline';
import { verdictOf } from '../../../verdict/verdict';
import { ask, meetingSchema, plan, write } from '../../../workers/agents';
import { describePlan } from '../../../workers/plan';
import { afterOf, beforeOf, changeOf, netChanges, netEntries } from '../../../workspace/checkout/changes';
import { holds } from '../../../workspace/checkout/versions';
import { MAX_STDOUT_BYTES } from '../../../workspace/shell/commands';
import { isProgramMissing } from '../../../workspace/shell/guarded-shell';
import { assertSandbox } from '../../../workspace/shell/sandbox/sandbox';
import { MissingProgram } from '../../check/missing';
import type { WorkDone } from '../../record/events';
import { unitOf } from '../../record/state';
import { plannedSteps } from '../../schedule/added-steps';
import { assign } from './assignment';
import { doReview } from './review';
import { sandboxOf } from './sandboxing';
import { save, withSecrets } from './save';
import { completesGroup, groupOf, isRevision } from '../../schedule/step-groups';
import type { Unit } from '../unit';
import { isOutputPassedOn } from '../../schedule/values';
import { lookAtBase, verify } from '../judging/verify';

/** Does a unit's work in its checkout. It resolves only if the work is good there, and else throws why not. */
export async function doWork(unit: Unit, goal: string): Promise<WorkDone> {
  const { task, attempts, log, settings } = unit;
  const { step } = task;
  // Before anything is spent.
  if (sandboxOf(settings, log.state, step)) await assertSandbox();
  const passed = attempts.current.number === 0 && (await lookAtBase(unit));
  if (!step.agent) return doCommand(unit);
  if (passed)
    return { output: 'The check passes already, so there was nothing to do.', ...passed, ...tally(unit, step) };
  if (task.findings?.length === 0)
    return { output: 'Earlier work has mended this file.', verdict: verdictOf('checked'), unchanged: true };
  if (step.agent === 'planner') return doPlan(unit, step, goal);
  if (step.agent !== 'reviewer') return doAgentWork(unit, step, goal);
  reuseWork(unit);
  return doReview(unit, step, goal);
}

async function doAgentWork(unit: Unit, step: AgentStep, goal: string): Promise<WorkDone> {
  const { attempts, access, checkout } = unit;
  const { commandsRun } = access;
  const mark = checkout.changes.length;
  const output = reuseWork(unit) ?? (await answerOf(unit, step, goal));
  attempts.answer = output;
  await save(unit, output);
  attempts.wasIdle = step.agent === 'writer' && netEntries(checkout.changes.slice(mark)).length === 0;
  const { ruling } = attempts;
  // The same files would fail the same way.
  if (attempts.wasIdle && access.commandsRun === commandsRun && ruling?.failure) {
    attempts.climb.reach(ruling);
    throw new AttemptFailed(ruling.failure);
  }
  assertPlanChangedFiles(unit, output);
  return { output, data: keepData(unit, output), ...(await verify(unit)), ...tally(unit, step) };
}

async function answerOf(unit: Unit, step: AgentStep, goal: string): Promise<string> {
  const assignment = await assign(unit, step, goal);
  const answer = await (step.agent === 'writer' ? write(assignment) : ask(assignment));
  return step.schema ? meetingSchema(unit.attempts.messages.at(-1)?.text ?? '', step.schema) : answer;
}

async function doCommand(unit: Unit): Promise<WorkDone> {
  const { task, attempts, access, checkout, log } = unit;
  const { step, command = '', saveAs } = task;
  const { shell } = unit.benchIn(checkout);
  const { deadline } = attempts.current;
  const isPassedOn = isOutputPassedOn(log.state, step);
  const keepsStdout = isPassedOn || saveAs !== undefined;
  await deadline.paused(checkout.enter(deadline.signal, () => access.report('waiting for its turn')));
  access.report(`running ${oneLine(command)}`);
  const result = await shell.run(command, deadline.signal, { keepsStdout });
  if (result.isEndless) {
    const message = `The output of step "${step.id}" is over ${MAX_STDOUT_BYTES / 2 ** 20} MiB, so the command was stopped.`;
    throw invalid(message, 'Have the command write it to a file.');
  }
  const failure = shell.failureOf(result, deadline.signal);
  const hasWorked = attempts.failures.length > 0 || (log.state.steps.get(step.id)?.done ?? 0) > 0;
  if (failure && isProgramMissing(result) && !hasWorked) throw new MissingProgram(step.id, failure);
  if (failure) throw new AttemptFailed(failure);
  if (result.stdout) await save(unit, result.stdout);
  const data = isPassedOn && result.stdout ? log.blobs.put(result.stdout) : undefined;
  return { output: result.output, data, ...(await verify(unit)) };
}

async function doPlan(unit: Unit, step: AgentStep, goal: string): Promise<WorkDone> {
  const { task, attempts, questions } = unit;
  const steps = await plan(await assign(unit, step, goal), task.prompt);
  const text = describePlan(steps);
  const output = step.schema ? await meetingSchema(attempts.messages.at(-1)?.text ?? '', step.schema) : text;
  if (!(await questions.approve({ kind: 'plan', text }))) {
    throw new Interrupted('approval_required', `The plan of step "${step.id}" was not approved.`, {
      hint: 'Resume for a new plan, or reword the goal.',
    });
  }
  await save(unit, output);
  return { output, added: plannedSteps(step, task.prompt, steps) };
}

/** A goal or a ticket that its writers declined, or only talked about, has not been reached. */
function assertPlanChangedFiles(
  { task: { step }, checkout, log }: Pick<Unit, 'task' | 'checkout' | 'log'>,
  said: string,
): void {
  const endsPlan = groupOf(step) !== undefined && !isRevision(log.state, step) && completesGroup(log.state, step);
  if ((!endsPlan && !ticketsPathOf(step)) || netChanges(checkout.changes).length > 0) return;
  const message = `The ${endsPlan ? 'plan was carried out' : 'ticket ended'} without changing any file.`;
  throw rejected('gave-up', message, said);
}

/** Makes again, free, changes that were put back only because a plan was cut short or a copy was at fault. Gives its output. */
function reuseWork({
  task,
  attempts,
  checkout,
  log,
}: Pick<Unit, 'task' | 'attempts' | 'checkout' | 'log'>): string | undefined {
  const kept = attempts.carried ?? unitOf(log.state, task.id)?.withdrawn;
  if (!kept || attempts.current.number > 0) return undefined;
  const changes = netEntries(kept.changes);
  if (!changes.every((change) => holds(checkout.root, change.path, beforeOf(change)))) return undefined;
  checkout.write(changes.map((change) => changeOf(change.path, beforeOf(change), afterOf(change))));
  return kept.output;
}

/** The journal's copy of an answer is redacted. A command gets the answer itself. */
function keepData({ task, log }: Pick<Unit, 'task' | 'log'>, output: string): string | undefined {
  if (!isOutputPassedOn(log.state, task.step)) return undefined;
  const data = withSecrets(task, output);
  return data === redact(output) ? undefined : log.blobs.put(data);
}

function tally({ attempts }: Pick<Unit, 'attempts'>, { agent }: AgentStep): Pick<WorkDone, 'unchanged'> {
  return agent === 'writer' && netChanges(attempts.changes).length === 0 ? { unchanged: true } : {};
}
