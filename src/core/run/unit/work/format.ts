import { AttemptFailed } from '../../../base/failure';
import { oneLine } from '../../../base/text';
import { renderCommand } from '../../../pipeline/template';
import { changedPaths, netEntries, reversed } from '../../../workspace/checkout/changes';
import { isProgramMissing } from '../../../workspace/shell/guarded-shell';
import { MissingProgram } from '../../check/missing';
import type { Unit } from '../unit';

/** Runs the step's formatter. What that does to files which the work left alone is taken back, so the diff stays the task's. */
export async function format({ task, attempts, access, checkout, benchIn }: Unit): Promise<void> {
  const { step, data } = task;
  const own = new Set(changedPaths(checkout.changes));
  if (!step.format || own.size === 0) return;
  const command = renderCommand(step.format, data);
  const { shell } = benchIn(checkout);
  const { signal } = attempts.current.deadline;
  const mark = checkout.changes.length;
  access.report(`running ${oneLine(command)}`);
  const result = await shell.run(command, signal);
  checkout.write(reversed(netEntries(checkout.changes.slice(mark)).filter(({ path }) => !own.has(path))));
  access.files.forgetReads();
  const failure = shell.failureOf(result, signal);
  if (failure && isProgramMissing(result)) throw new MissingProgram(step.id, failure);
  if (failure)
    throw new AttemptFailed({ ...failure, source: 'check', message: `The formatter failed. ${failure.message}` });
}
