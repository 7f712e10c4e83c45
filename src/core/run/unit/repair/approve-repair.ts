import type { Question } from '../../../base/approval';
import { changedPaths } from '../../../workspace/checkout/changes';
import { diffOf } from '../../../workspace/checkout/diff';
import type { Unit } from '../unit';

type Parts = Pick<Unit, 'task' | 'attempts' | 'questions' | 'calls' | 'log'>;

/** Asks the user in `prompt` mode, with what the unit has changed and what going on would cost. */
export async function approveRepair(
  { task, attempts, questions, calls, log }: Parts,
  question: Question,
): Promise<boolean> {
  if (questions.mode !== 'prompt') return true;
  const { source, command } = question.failure ?? {};
  return questions.approve({
    ...question,
    cost: await calls.likelyCost(question.nextModel),
    command: command ?? (source === 'command' ? task.command : undefined),
    changed: changedPaths(attempts.changes),
    diff: await diffOf(log.blobs, attempts.changes),
  });
}
