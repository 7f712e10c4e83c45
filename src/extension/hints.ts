import type { RunError } from '../core/run/events';

/** Some of the core's hints name only a way in the terminal, which a user of the editor may not have. */
const IN_PLACE_OF: [terminal: string, hint: string][] = [
  ['darn show', 'Retry Failed tries what is left again.'],
  ['darn resume', 'Resume Run does what is left.'],
  ['darn runs', 'The Runs view lists those that are kept.'],
  ['darn lessons', 'It may have been deleted.'],
  ['--check', 'Give one to Fix Failing Tests, or after /fix in chat.'],
];

export function hintOf({ hint }: RunError): string {
  return IN_PLACE_OF.find(([terminal]) => hint.includes(terminal))?.[1] ?? hint;
}

export function wordsOf(error: RunError): string {
  return `${error.message} ${hintOf(error)}`;
}
