// What an agent's hook starts. It always answers in JSON and exits with 0, so that no fault of Darn's holds an agent.
import { text as readText } from 'node:stream/consumers';
import { abortable, AGENT_NAMES, type Answer, answerHook, replyOf, TIMEOUT_S } from '../core';

/** The time that is kept for stopping the checks and answering. */
const MARGIN_MS = 30_000;

void main(process.argv.slice(2));

async function main([name, moment]: string[]): Promise<void> {
  const agent = AGENT_NAMES.find((known) => known === name);
  // An agent that works for a run is judged by that run.
  if (!agent || (moment !== 'begin' && moment !== 'stop') || process.env.DARN_RUN) return void console.log('{}');
  const controller = new AbortController();
  const { signal } = controller;
  const stop = (): void => controller.abort();
  setTimeout(stop, TIMEOUT_S * 1000 - MARGIN_MS);
  for (const event of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(event, stop);
  process.stdout.on('error', () => {});

  const answering = async (): Promise<Answer> =>
    answerHook({
      agent,
      moment,
      input: await abortable(readText(process.stdin), signal),
      signal,
      onEnd: async (run) => (await import('./distil-later')).distilLater(run, {}),
    });
  const stray = new Promise<never>((_, reject) => process.on('uncaughtException', reject));
  const answer = await Promise.race([answering(), stray]).catch((error: unknown) => unchecked(error, signal));
  process.stdout.write(`${JSON.stringify(replyOf(agent, answer))}\n`, () => process.exit(0));
}

async function unchecked(error: unknown, signal: AbortSignal): Promise<Answer> {
  const { message, hint } = (await import('./failed')).outcomeOf(error).error;
  const why = signal.aborted ? 'It ran out of time.' : `${message} ${hint}`;
  return { message: `Darn could not judge this turn, so its work is unchecked. ${why}` };
}
