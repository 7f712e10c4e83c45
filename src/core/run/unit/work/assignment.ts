import type { AgentStep } from '../../../pipeline/pipeline';
import { repairNote } from '../../../repair/rewording';
import { askForSchema } from '../../../workers/agents';
import type { Assignment } from '../../../workers/assignment';
import { instructionsAbout } from '../../../workers/instructions';
import { changedPaths } from '../../../workspace/checkout/changes';
import type { Attempts } from '../attempts';
import type { Unit } from '../unit';

type Parts = Pick<Unit, 'task' | 'attempts' | 'access' | 'calls' | 'rules' | 'lessons' | 'hint' | 'log'>;

/** The prompt grows by what the agent could not otherwise know: earlier runs, earlier attempts and lessons. */
export async function assign(
  unit: Parts,
  { agent, schema }: Pick<AgentStep, 'agent' | 'schema'>,
  goal: string,
): Promise<Assignment> {
  const { attempts, access, calls, log } = unit;
  const { file } = unit.task;
  const { current: attempt, wasIdle } = attempts;
  const failed = attempts.ruling?.failure;
  const changed = agent === 'writer' ? changedPaths(attempts.changes) : [];
  const present =
    failed && failed !== attempt.failure && `\`${failed.command ?? 'The check'}\` fails at present:\n${failed.detail}`;
  const idle = failed && wasIdle && 'Your last answer left the code exactly as it was. It has to change.';
  const lessons = goal && (await unit.lessons.advise(unit.task, attempt, failed));
  const kept = changed.length > 0 && `Your earlier changes to ${changed.join(', ')} are still in place.`;
  const hint = unit.hint && `A hint from the user: ${unit.hint}`;
  const task = [agent !== 'ask' && log.state.job.background, hint, schema ? askForSchema(goal, schema) : goal];
  const news = newsFor(attempts);
  const notice = (text: string): void => log.notice(text);
  return {
    prompt: paragraphs([...task, present, idle, kept, lessons]),
    ownWords: unit.task.prompt,
    // A reviewer has the diff.
    subject: agent === 'reviewer' ? '' : paragraphs([hint, goal, present]),
    followUp:
      news &&
      paragraphs([news, ...[present, lessons].map((part) => part && !wasTold(attempts, part) && part), idle, kept]),
    instructions: agent === 'ask' ? '' : instructionsAbout([file ?? ''], [], { checkout: access, notice }),
    rules: unit.rules,
    ownFile: file,
    isRepair: attempt.number > 0,
    isStuck: wasIdle || attempt.strategy === 'alternative-approach',
    isFailing: failed !== undefined,
    mayRetry: log.state.job.mode !== 'off',
    checkout: access,
    call: (request, options) => calls.call(request, attempt, options),
    model: () => ({ name: attempt.model ?? calls.current?.model, options: calls.current?.options ?? {} }),
    messages: attempts.messages,
    memory: attempts.memory,
    notice,
    signal: attempt.deadline.signal,
  };
}

/** What a repair adds to the conversation so far. Nothing where it must start afresh: for another approach, or to fit the window. */
function newsFor(attempts: Attempts): string | undefined {
  const { strategy, failure } = attempts.current;
  if (!failure || strategy === 'alternative-approach' || failure.category === 'context-limit') return undefined;
  if (failure.category === 'provider-error') return 'Carry on with the task.';
  const isRepeat = failure.source === 'check' && attempts.wasIdle && wasTold(attempts, failure.detail ?? '');
  return repairNote(isRepeat ? { ...failure, detail: 'Its output is as before.' } : failure);
}

function wasTold({ memory }: Attempts, text: string): boolean {
  return memory.thread.some((message) => message.text.includes(text));
}

function paragraphs(parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}
