import { type HostOptions, readRun, type RunResult, type RunState, workspaceAround } from '../core';
import { answersOf, remarksOn, withWayOn } from './closing';
import { distilLater } from './distil-later';
import { type ModelFlags, settingsOf } from './model-flags';
import type { Outcome } from './outcome';
import type { Terminal } from './terminal';
import { openView } from './view';

/** The flags of every command that starts a run. Any other flag is the option of the same name. */
export interface RunFlags extends ModelFlags {
  report?: string[];
}

/** Is a run's host from its start to its end. */
export async function follow(
  terminal: Terminal,
  flags: RunFlags,
  begin: (host: HostOptions) => Promise<RunResult>,
): Promise<Outcome> {
  const settings = settingsOf(flags);
  const report = flags.report && (await import('./reports')).prepareReports(terminal, flags.report);
  const view = await openView(terminal);
  const asking: HostOptions = {
    approve: (request, signal) =>
      view.aside(async () => (await import('./approve')).approve(terminal, request, signal)),
    chooseModels: async () => (await import('./choose-models')).chooseModels(terminal),
  };
  let seen: RunState | undefined;
  const { error, ...result } = await begin({
    ...(terminal.canAsk && asking),
    settings,
    signal: terminal.signal,
    onEvent(event, state) {
      seen = state;
      view.show(event, state);
    },
  }).finally(() => view.close());

  if (!seen) terminal.say(`Run ${result.runId} has nothing left to do.`);
  const state = seen ?? readRun(workspaceAround(process.cwd(), result.runId), result.runId);
  if (seen && !terminal.signal.aborted) await distilLater(state, settings);
  const isTold = seen && !terminal.isJson;
  if (isTold) terminal.say(...remarksOn(state));
  const unwritten = report?.(state);
  return {
    result,
    error: error ? withWayOn(error, state, settings) : unwritten,
    lines: isTold ? answersOf(state) : [],
  };
}
