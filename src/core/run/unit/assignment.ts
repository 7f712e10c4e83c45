import type { Failure } from '../../base/failure';
import { foldLibraryFrames } from '../../base/stack-frames';
import type { AgentStep } from '../../pipeline/pipeline';
import { repairNote } from '../../repair/rewording';
import { askForSchema } from '../../workers/agents';
import type { Assignment } from '../../workers/assignment';
import { instructionsAbout } from '../../workers/instructions';
import { netChanges, pathsOf } from '../../workspace/checkout/changes';
import type { Unit } from './unit';

/** The prompt grows by what the agent could not otherwise know: earlier runs, earlier attempts and lessons. */
export async function assign(unit: Unit, { agent, schema }: AgentStep, goal: string): Promise<Assignment> {
  const { run, file, access, attempt } = unit;
  const { failed } = unit.check;
  const changed = agent === 'writer' ? pathsOf(netChanges(unit.changes)) : [];
  const present =
    failed &&
    failed.failure !== attempt.failure &&
    `\`${failed.command}\` fails at present:\n${outputOf(failed.failure)}`;
  const idle = failed && unit.wasIdle && 'Your last answer left the code exactly as it was. It has to change.';
  const lessons = await run.learning.advise(unit, attempt, failed?.failure);
  const kept = changed.length > 0 && `Your earlier changes to ${changed.join(', ')} are still in place.`;
  const hint = run.sweep.hint && `A hint from the user: ${run.sweep.hint}`;
  const task = [agent !== 'ask' && run.log.state.job.background, hint, schema ? askForSchema(goal, schema) : goal];
  const news = newsFor(unit);
  const notice = (text: string): void => run.log.notice(text);
  return {
    prompt: paragraphs([...task, present, idle, kept, lessons]),
    ownWords: unit.prompt,
    // A reviewer has the diff.
    subject: agent === 'reviewer' ? '' : paragraphs([hint, goal, present]),
    followUp:
      news && paragraphs([news, ...[present, lessons].map((part) => part && !wasTold(unit, part) && part), idle, kept]),
    instructions: agent === 'ask' ? '' : instructionsAbout([file ?? ''], [], { checkout: access, notice }),
    rules: unit.rules,
    ownFile: file,
    isRepair: attempt.number > 0,
    isFailing: failed !== undefined,
    mayRetry: run.log.state.job.mode !== 'off',
    checkout: access,
    call: (request, options) => unit.calls.call(request, attempt, options),
    model: () => ({ name: attempt.model ?? unit.calls.current?.model, options: unit.calls.current?.options ?? {} }),
    messages: unit.messages,
    memory: unit.memory,
    notice,
    signal: attempt.deadline.signal,
  };
}

/** What a repair adds to the conversation so far. Nothing where it must start afresh: for another approach, or to fit the window. */
function newsFor(unit: Unit): string | undefined {
  const { strategy, failure } = unit.attempt;
  if (!failure || strategy === 'alternative-approach' || failure.category === 'context-limit') return undefined;
  if (failure.category === 'provider-error') return 'Carry on with the task.';
  const isRepeat = failure.source === 'check' && unit.wasIdle && wasTold(unit, outputOf(failure));
  return repairNote(isRepeat ? { ...failure, detail: 'Its output is as before.' } : failure);
}

const outputOf = ({ detail = '' }: Failure): string => foldLibraryFrames(detail);

function wasTold({ memory }: Unit, text: string): boolean {
  return memory.thread.some((message) => message.text.includes(text));
}

function paragraphs(parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}
