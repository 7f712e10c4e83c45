import { AttemptFailed, describeFailure, type Failure, rejected } from '../../../base/failure';
import { clipMiddle, fenced } from '../../../base/text';
import type { AgentStep } from '../../../pipeline/pipeline';
import { meetingSchema, review } from '../../../workers/agents';
import type { Review } from '../../../workers/review';
import { Copy } from '../../../workspace/checkout/copy/copy';
import { diffOf } from '../../../workspace/checkout/diff';
import { listLines, reasonOf } from '../../../verdict/words';
import { judgeWork, type Ruling } from '../../check/judge-work';
import { verdictIn } from '../../record/verdicts';
import { describeTestEdits } from '../../record/describe';
import { labelOf, type RunStep, type WorkDone } from '../../record/events';
import { type RunState, standing, testEditsIn } from '../../record/state';
import { revisionSteps } from '../../schedule/added-steps';
import { assign } from './assignment';
import { save } from './save';
import { isWriter } from '../../schedule/step-groups';
import type { Unit } from '../unit';

const ACCOUNT_CHARS = { each: 2000, all: 8000 };

/** A reviewer's attempt. Work that it does not approve goes back to a writer, while there is a round left. */
export async function doReview(unit: Unit, step: AgentStep & RunStep, goal: string): Promise<WorkDone> {
  const { task, attempts, log } = unit;
  const { state } = log;
  const revision = step.round ? state.steps.get(step.needs[0] ?? '') : undefined;
  if (revision?.unchanged) {
    const detail = state.steps.get(step.addedBy ?? '')?.units.get('')?.output;
    const message = 'The reviewer asked for changes, and the writer made none.';
    throw rejected('verdict', message, detail);
  }
  const checked = await attempts.current.deadline.paused(checkForReview(unit));
  const failedCheck = checked.failure;
  // The reviewer is not even asked while the check fails, so it cannot overrule it.
  const { approved, comments }: Review = failedCheck
    ? { approved: false, comments: describeFailure(failedCheck) }
    : await review(await assign(unit, step, `${goal}\n\n${await briefing(unit, checked.output)}`));
  const json =
    step.schema && !failedCheck ? await meetingSchema(attempts.messages.at(-1)?.text ?? '', step.schema) : undefined;
  const output = json ?? `${approved ? 'Approved.' : 'Changes are needed.'} ${comments}`.trim();
  await save(unit, output);
  if (approved) return { output };

  const message = failedCheck ? failedCheck.message : 'The reviewer asked for changes.';
  const failure: Failure = { category: 'process-error', source: 'verdict', message, detail: comments };
  const added = task.id.unit ? undefined : revisionSteps(state, step, task.prompt, comments);
  const cost = await unit.calls.likelyCost();
  if (added && (await unit.questions.approve({ kind: 'repair', strategy: 're-prompt', failure, cost })))
    return { output, added };
  throw new AttemptFailed(failure);
}

/** A check that has passed on these very files is not run again. */
async function checkForReview({ task: { checks }, checkout, checker, benchIn }: Unit): Promise<Ruling> {
  const due = checks.length > 0 ? checker.runner.dueOn(await checkout.treeId(), checks) : [];
  return judgeWork(checker, due, benchIn(checkout));
}

/** What was changed, what the writers say of it, and how it was checked. */
async function briefing({ checkout, log }: Pick<Unit, 'checkout' | 'log'>, checked: string): Promise<string> {
  const { state, blobs } = log;
  const diff = await diffOf(blobs, [...standing(state.changes), ...(checkout instanceof Copy ? checkout.changes : [])]);
  const accounts = accountsOf(state);
  const tests = describeTestEdits(testEditsIn([...state.steps.values()]));
  const parts = [
    diff ? `The run's changes:\n${fenced(diff, 'diff')}` : 'The run itself has changed no file.',
    accounts && `What the writers say, and how their checks went:\n${fenced(accounts)}`,
    checked && `The check passes:\n${fenced(clipMiddle(checked, ACCOUNT_CHARS.each))}`,
    ...listLines(verdictIn([...state.steps.values()]), 20),
    tests &&
      `${tests} Approve only if the task calls for that. A test may be weakened only if the task removes its feature, or says that it is wrong.`,
  ];
  return parts.filter(Boolean).join('\n\n');
}

function accountsOf({ steps }: RunState): string {
  const accounts = [...steps.values()].flatMap(({ step, units }) =>
    [...(isWriter(step) ? units.values() : [])].flatMap(({ name, status, output = '', checked, verdict }) => {
      const result = checked ? `Its check passed:\n${checked}` : verdict && reasonOf(verdict);
      return status === 'done'
        ? [`${labelOf({ step: step.id, unit: name })}: ${clipMiddle(output, ACCOUNT_CHARS.each)}\n${result ?? ''}`]
        : [];
    }),
  );
  return clipMiddle(accounts.join('\n\n'), ACCOUNT_CHARS.all);
}
