import { rejected } from '../../../base/failure';
import { hasRedaction } from '../../../base/redact';
import { renderText } from '../../../pipeline/template';
import { badAnswer } from '../../../workers/assignment';
import { WriteRefused } from '../../../workspace/checkout/versions';
import { mask, toByteString, toText, unmask } from '../../../workspace/files/mask';
import { Refusal } from '../../../workspace/files/refusal';
import type { Task } from '../task';
import type { Unit } from '../unit';

/** Writes a unit's output to its `saveAs`, if it has one. */
export async function save(
  { task, attempts, access, checkout }: Pick<Unit, 'task' | 'attempts' | 'access' | 'checkout'>,
  output: string | Buffer,
): Promise<void> {
  const { saveAs } = task;
  const { deadline } = attempts.current;
  if (!saveAs) return;
  await deadline.paused(checkout.enter(deadline.signal));
  const content = typeof output === 'string' ? withSecrets(task, output) : output;
  try {
    await access.files.save(saveAs, content);
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof WriteRefused)) throw error;
    const message = `The output could not be saved as ${saveAs}.`;
    if (typeof content === 'string' && hasRedaction(content))
      throw badAnswer(message, 'Leave out the redaction marks.');
    throw rejected('guard', message, error.message);
  }
}

/** An answer with each redaction mark that it copied from its prompt turned back into what the mark stood for. */
export function withSecrets({ step, data }: Task, answer: string): string {
  if (!hasRedaction(answer) || !step.agent || step.addedBy) return answer;
  try {
    return toText(unmask(toByteString(answer), mask(Buffer.from(renderText(step.prompt, data)))));
  } catch (error) {
    if (error instanceof Refusal) return answer;
    throw error;
  }
}
