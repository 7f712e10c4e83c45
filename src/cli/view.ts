import type { RunEvent, RunState } from '../core';
import { logLines } from './log-lines';
import { describeProgress } from './progress';
import type { Terminal } from './terminal';

/** Shows a run as it goes. */
export interface View {
  show(event: RunEvent, state: RunState): void;
  /** Keeps the screen still while the user is asked something. */
  aside<T>(asking: () => Promise<T>): Promise<T>;
  close(): void;
}

/** How often a log says how far a long pass has come. */
const PROGRESS_EVERY_MS = 10_000;

export async function openView(terminal: Terminal): Promise<View> {
  if (terminal.isLive) return new (await import('./live-view')).LiveView(terminal);
  const show = terminal.isJson ? (event: RunEvent) => terminal.emit(event) : plainLog(terminal);
  return { show, aside: (asking) => asking(), close() {} };
}

function plainLog(terminal: Terminal): View['show'] {
  let toldAt = Date.now();
  return (event, state) => {
    terminal.say(...logLines(event, state));
    if (event.type !== 'unit-ended' || !event.unit || event.at - toldAt < PROGRESS_EVERY_MS) return;
    toldAt = event.at;
    terminal.say(describeProgress(state).text);
  };
}
