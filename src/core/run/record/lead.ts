import type { Failure } from '../../base/failure';
import { oneLine } from '../../base/text';
import { firstErrorIn } from '../../verdict/excerpt';

// These only choose what a person reads first. No decision rests on what a command printed.

const MAX_CHARS = 200;

/** Why an attempt failed, in one line that tells it from other failures. It may quote output, so it suits no envelope. */
export function leadOf(failure: Failure): string {
  const { source, message, detail = '', command, results: [first] = [] } = failure;
  if (source === 'verdict' || source === 'gave-up') return oneLine(detail, MAX_CHARS) || message;
  if (source === 'provider' && failure.kind === 'unknown' && detail)
    return `${message} It said: ${oneLine(detail, MAX_CHARS)}`;
  if (first && !command) return `${message} ${oneLine(first.name, MAX_CHARS)}`;
  // Many failures share an error's class, and a row has little room.
  const cause = errorOf(failure)?.replace(/^[\w.]*(?:Error|Exception)(?: \[\w+\])?: (?=\S)/, '');
  return [first?.kind === 'test' && oneLine(first.name, MAX_CHARS), cause].filter(Boolean).join(': ') || message;
}

/** The first error of a check or a command: a test's message, a finding, or a line of output that names no result. */
export function errorOf({ source, detail = '', results: [first] = [] }: Failure): string | undefined {
  if (source !== 'check' && source !== 'command') return undefined;
  if (!first) return firstErrorIn(detail);
  return first.kind === 'finding' ? oneLine(first.name, MAX_CHARS) : firstErrorIn(first.message ?? '');
}
