// How the engine runs another program's agent, which may throw, report in bare strings, or not stop when it is told to.
import type { AgentContext, AgentResult, LLMCallFn } from '../base/agent';
import type { Failure } from '../base/failure';
import { messageOf } from '../base/text';
import { abortable, TimedOut, withDeadline } from '../base/time';
import { classifyError } from '../diagnosis/classify';
import { diagnoseFailure } from '../diagnosis/diagnose';
import type { Attempt } from './options';
import { Rewording } from './rewording';

export type Execute = (ctx: AgentContext, llm: LLMCallFn, attempt: Attempt) => Promise<AgentResult>;

/** An attempt that has timed out gets as long again to end, and at least this long. */
const LEAST_GRACE_MS = 1000;

/** Makes each attempt of one task. None starts while the one before it may still be at work. */
export function attemptsOf(
  original: AgentContext,
  callLLM: LLMCallFn,
  execute: Execute,
  signal: AbortSignal | undefined,
): (attempt: Attempt) => Promise<AgentResult> {
  const rewording = new Rewording(original.goal);
  let context = original;

  async function carryOut(attempt: Attempt): Promise<AgentResult> {
    const llm = modelFor(attempt, callLLM);
    if (attempt.strategy === 're-prompt' && attempt.failure?.category === 'context-limit') context = pruned(context);
    try {
      const goal = await rewording.goalFor(attempt, llm);
      attempt.deadline.signal.throwIfAborted();
      return await execute(goal === context.goal ? context : { ...context, goal }, llm, attempt);
    } catch (error) {
      signal?.throwIfAborted();
      return { success: false, summary: 'The attempt threw.', error: messageOf(error) };
    }
  }

  return async (attempt) => {
    const work = carryOut(attempt);
    try {
      return await abortable(work, attempt.deadline.signal);
    } catch (error) {
      if (!(error instanceof TimedOut)) throw error;
      return lateResult(work, error, signal);
    }
  };
}

async function lateResult(work: Promise<AgentResult>, timedOut: TimedOut, signal?: AbortSignal): Promise<AgentResult> {
  try {
    const result = await withDeadline(Math.max(timedOut.ms, LEAST_GRACE_MS), signal, (grace) =>
      abortable(work, grace.signal),
    );
    return result.success ? result : { ...result, error: timedOut.message };
  } catch {
    signal?.throwIfAborted();
    const message = `${timedOut.message} The attempt is still running, so no other was started.`;
    return { success: false, summary: message, failure: { category: 'unknown', source: 'gave-up', message } };
  }
}

function modelFor({ model, temperature, deadline }: Attempt, callLLM: LLMCallFn): LLMCallFn {
  return (prompt, options = {}) =>
    callLLM(prompt, {
      ...options,
      ...(model !== undefined && { model }),
      ...(temperature !== undefined && { temperature }),
      signal: options.signal ? AbortSignal.any([options.signal, deadline.signal]) : deadline.signal,
    });
}

/** A context with the newer half of its history. */
function pruned(context: AgentContext): AgentContext {
  const newerHalf = <T>(items: T[] = []): T[] => items.slice(Math.ceil(items.length / 2));
  return { ...context, artifacts: newerHalf(context.artifacts), conversations: newerHalf(context.conversations) };
}

/** A bare string is all that such an agent can report, so here alone a failure is read from its text. */
export function typed(error: string | Failure | undefined): Failure {
  if (error && typeof error === 'object') return error;
  const message = error ?? '';
  const category = classifyError(message);
  return { category, message, ...(category === 'provider-error' && diagnoseFailure({ body: message })) };
}
