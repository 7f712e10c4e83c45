import { distilLessons, getFailureLessonStore, plural } from '../../core';
import { type ModelFlags, settingsOf } from '../model-flags';
import type { Outcome } from '../outcome';
import type { Terminal } from '../terminal';

export { afterwards } from './lessons';

export async function distil(flags: ModelFlags & { run?: string }, terminal: Terminal): Promise<Outcome> {
  const countPending = (): number => getFailureLessonStore().getPendingFailures(process.cwd()).length;
  if (countPending() === 0)
    return { result: { added: 0, pending: 0 }, lines: ['No failure is waiting to be distilled.'] };
  terminal.say(`Distilling ${plural(countPending(), 'failure')}…`);
  const reasons = new Set<string>();
  const settings = settingsOf(flags);
  const { signal } = terminal;
  const added = await distilLessons({ settings, runId: flags.run, signal, onMiss: (reason) => reasons.add(reason) });
  signal.throwIfAborted();
  const pending = countPending();
  const outcome = { result: { added, pending }, lines: [`${plural(added, 'new lesson')}.`] };
  if (pending === 0) return outcome;
  const message = [`${plural(pending, 'failure')} could not be distilled.`, ...reasons].join(' ');
  const hint = 'They stay pending. Check the model with `darn models test`, or name another with --model.';
  return { ...outcome, error: { code: 'run_failed', message, hint, retryable: true } };
}
