import {
  CLIENT_CAPABILITIES_META_KEY,
  type ClientCapabilities,
  inputRequired,
  type InputRequiredResult,
  type McpServer,
  type ServerContext,
} from '@modelcontextprotocol/server';
import {
  describeEvent,
  labelOf,
  oneLine,
  printable,
  progressOf,
  readRun,
  type RunEvent,
  type RunState,
  SurfaceError,
} from '../core';
import { answerIn, formFor } from './approval';
import type { Begin, LiveRun, Question } from './live-run';
import type { Runs } from './runs';

/** Clients commonly give up on a call after a minute. */
export const LONGEST_WAIT_MS = 30_000;
const ANSWER_TIMEOUT_MS = 24 * 3600_000;
/** A large batch must not flood the client. */
const PROGRESS = { burst: 100, everyMs: 100 };

/** One call of a tool. On a `modern` connection a server cannot send requests: it returns them, and is called again. */
export interface Call {
  server: McpServer;
  era: 'legacy' | 'modern';
  request: ServerContext['mcpReq'];
  runs: Runs;
}

export type Attended = RunState | InputRequiredResult;

/** Starts a run and stays with it, unless the call is a return with an answer. Cancelling the call cancels the run. */
export async function startAndAttend(call: Call, begin: Begin): Promise<Attended> {
  const { signal } = call.request;
  signal.throwIfAborted();
  let run = answered(call);
  if (!run) {
    run = call.runs.start(begin);
    if (call.era === 'legacy' || !canAsk(call)) run.on('question', (question) => void push(call, question));
  }
  signal.addEventListener('abort', run.cancel);
  return attend(call, run, LONGEST_WAIT_MS).finally(() => signal.removeEventListener('abort', run.cancel));
}

/** The run that a call comes back to, with the answer that it brings passed on. */
export function answered({ request, runs }: Call): LiveRun | undefined {
  const token = request.requestState<string>();
  if (token === undefined) return undefined;
  const run = runs.asking(token);
  if (!run) {
    throw new SurfaceError('session_unavailable', 'The run that asked is no longer under way.', {
      hint: 'See how it ended with get_run, and carry on with resume_run.',
    });
  }
  const reply = run.question && request.inputResponses?.[run.question.request.id];
  if (reply) run.question?.answer(answerIn(reply));
  return run;
}

/** Reports progress until the run ends, the time is up, the call is cancelled, or a question must go back to the client. */
export async function attend(call: Call, run: LiveRun, waitMs: number): Promise<Attended> {
  const mustReturn = (): boolean => call.era === 'modern' && run.question !== undefined && canAsk(call);
  const report = progressReporter(call);
  let wake = (): void => {};
  const woken = new Promise<void>((resolve) => (wake = resolve));
  const onQuestion = (): void => void (mustReturn() && wake());
  const timer = setTimeout(wake, waitMs);
  call.request.signal.addEventListener('abort', wake);
  run.on('event', report).on('question', onQuestion);
  try {
    onQuestion();
    const result = await Promise.race([run.result, woken]);
    if (result || !run.question || !mustReturn())
      return run.state ?? readRun(call.runs.workspace, (await run.result).runId);
    const { request } = run.question;
    return inputRequired({
      inputRequests: { [request.id]: inputRequired.elicit(formFor(request)) },
      requestState: run.token,
    });
  } finally {
    clearTimeout(timer);
    run.off('event', report).off('question', onQuestion);
  }
}

/** Asks on the connection, so that the question may outlast the call. With nobody to ask, it is denied. */
async function push(call: Call, question: Question): Promise<void> {
  const options = { signal: question.signal, timeout: ANSWER_TIMEOUT_MS };
  const asking = canAsk(call) ? call.server.server.elicitInput(formFor(question.request), options) : undefined;
  question.answer(answerIn(await asking?.catch(() => undefined)));
}

function canAsk({ server, era, request }: Call): boolean {
  const envelope = request.envelope as Record<string, ClientCapabilities | undefined> | undefined;
  const declared = era === 'modern' ? envelope?.[CLIENT_CAPABILITIES_META_KEY] : server.server.getClientCapabilities();
  const { elicitation } = declared ?? {};
  return elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined);
}

function progressReporter({ request }: Call): (event: RunEvent, state: RunState) => void {
  const progressToken = request._meta?.progressToken;
  let last = -1;
  let told = 0;
  let sent = 0;
  const since = performance.now();
  return (event, state) => {
    if (progressToken === undefined || request.signal.aborted) return;
    if (sent >= PROGRESS.burst + (performance.now() - since) / PROGRESS.everyMs) return;
    const line = event.type === 'unit-ended' ? `${labelOf(event)}: ${event.status}` : describeEvent(event, state);
    if (!line) return;
    const { total, done, failed, skipped } = progressOf(state);
    const over = done + failed + skipped;
    // Progress must rise with each message, so those between two units creep towards the next.
    told = over > last ? 0 : told + 1;
    const progress = Math.min(total, over + told / (told + 10));
    if (progress <= last) return;
    last = progress;
    sent++;
    const params = { progressToken, progress, total, message: oneLine(printable(line), 300) };
    request.notify({ method: 'notifications/progress', params }).catch(() => {});
  };
}
