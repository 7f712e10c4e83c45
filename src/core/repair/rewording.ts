import { describeFailure, type Failure } from '../base/failure';
import type { AgentContext } from '../base/agent';
import { foldLibraryFrames } from '../base/stack-frames';
import { clipMiddle } from '../base/text';

const EVIDENCE_CHARS = 8000;
const SHORTEST_GOAL_CHARS = 1000;

/** The context for an attempt that is told what went wrong with the last one. */
export function withFailure(context: AgentContext, failure: Failure): AgentContext {
  return { ...context, goal: `${context.goal}\n\n${repairNote(failure)}` };
}

export function repairNote(failure: Failure): string {
  return `${account(failure)}\n\nPut that right.`;
}

export function withAdvice(context: AgentContext, failure: Failure, advice: string): AgentContext {
  // A small model takes a proposed diff for the state of the file, and then quotes lines that are not there.
  const words = advice.replace(/^```diff\n[^]*?(?:^```$|$(?![^]))/gm, '').trim() || advice.trim();
  const approach = `Take a different approach this time.\n${clipMiddle(words, 2000)}`;
  return { ...context, goal: `${context.goal}\n\n${account(failure)}\n\n${approach}` };
}

export function adviceRequest({ goal }: AgentContext, failure: Failure): string {
  const ask = 'In at most four sentences, describe a fundamentally different approach. Do not carry it out.';
  return `Several attempts at this task have failed.\n\n${clipMiddle(goal, 4000)}\n\n${account(failure)}\n\n${ask}`;
}

/** About half of the context: the newer half of its history, and the two ends of a long goal. */
export function pruned(context: AgentContext): AgentContext {
  const newerHalf = <T>(items: T[] = []): T[] => items.slice(Math.ceil(items.length / 2));
  return {
    ...context,
    goal: clipMiddle(context.goal, Math.max(SHORTEST_GOAL_CHARS, context.goal.length / 2)),
    artifacts: newerHalf(context.artifacts),
    conversations: newerHalf(context.conversations),
  };
}

function account(failure: Failure): string {
  return `The last attempt failed. ${clipMiddle(foldLibraryFrames(describeFailure(failure)), EVIDENCE_CHARS)}`;
}
