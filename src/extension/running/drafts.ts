import { askText } from '../dialogs/asking';
import type { Caller } from './runner';

const drafts = new Map<string, Map<string, string>>();

/**
 * The answers to a command's questions, until its run has started. If the user backs out, or the run is refused, each
 * question offers its answer again. They are never stored, since one may hold a secret.
 */
export function draftOf(...subject: string[]): { ask: typeof askText; untilStarted: Pick<Caller, 'onEvent'> } {
  const key = subject.join('\0');
  const answers = drafts.get(key) ?? new Map<string, string>();
  drafts.set(key, answers);
  return {
    async ask(options) {
      const question = `${options.title}\0${options.prompt}`;
      const answer = await askText({ ...options, value: answers.get(question) ?? options.value });
      if (answer !== undefined) answers.set(question, answer);
      return answer;
    },
    untilStarted: { onEvent: () => answers.clear() },
  };
}
