import { type HostOptions, readRun, type RunResult, type RunState, type Settings, workspaceAround } from '../core';
import { closingOf, withWayOn } from './closing';
import { distilLater } from './distil-later';
import type { Outcome } from './outcome';
import type { Terminal } from './terminal';
import { openView } from './view';

/** Is a run's host from its start to its end. `settings` are those that the flags override. */
export async function follow(
  terminal: Terminal,
  { settings, reports }: { settings: Partial<Settings>; reports?: string[] },
  begin: (host: HostOptions) => Promise<RunResult>,
): Promise<Outcome> {
  const report = reports && (await import('./reports')).prepareReports(terminal, reports);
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
  const { answers, remarks } = terminal.isJson || !seen ? { answers: [], remarks: [] } : closingOf(state);
  terminal.say(...remarks);
  const unwritten = report?.(state);
  return { result, error: error ? withWayOn(error, state, settings) : unwritten, lines: answers };
}
