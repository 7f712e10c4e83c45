import { formatDuration, labelOf, oneLine, type RunEvent, type RunState, type UnitId } from '../core';
import { bar, Board } from './board';
import { logLines } from './log-lines';
import { describeProgress } from './progress';
import { type Line, paint } from './style';
import type { Terminal } from './terminal';

const REDRAW_MS = 100;
const SHOWN_UNITS = 5;

/** The log, and below it a bar and what is under way. */
export class LiveView {
  private readonly board = new Board();
  private readonly running = new Map<string, UnitId>();
  private readonly timer = setInterval(() => this.redraw(), REDRAW_MS);
  private readonly unsaid: Line[] = [];
  private state?: RunState;
  private isAside = false;

  constructor(private readonly terminal: Terminal) {}

  show(event: RunEvent, state: RunState): void {
    this.state = state;
    if (event.type === 'unit-started') this.running.set(labelOf(event), event);
    if (event.type === 'unit-ended') this.running.delete(labelOf(event));
    if (event.type !== 'approval-asked' || !this.terminal.canAsk) this.unsaid.push(...logLines(event, state));
  }

  async aside<T>(asking: () => Promise<T>): Promise<T> {
    this.catchUp();
    this.isAside = true;
    return asking().finally(() => (this.isAside = false));
  }

  close(): void {
    clearInterval(this.timer);
    this.catchUp();
  }

  private catchUp(): void {
    this.board.clear();
    for (const line of this.unsaid.splice(0)) this.terminal.say(line);
  }

  private redraw(): void {
    if (this.isAside || !this.state) return;
    if (this.unsaid.length > 0) this.catchUp();
    const { share, text } = describeProgress(this.state);
    const width = (process.stderr.columns || 80) - 4;
    const doings = this.doings(this.state).map((doing) => paint('dim', `  ${oneLine(doing, width)}`));
    this.board.draw([[bar(share), ` ${text}`], ...doings]);
  }

  private doings({ gates, steps }: RunState): string[] {
    if (this.terminal.signal.aborted) return ['Stopping. Ctrl-C again quits at once.'];
    const waits = [...gates.values()]
      .filter(({ state }) => state === 'waiting')
      .map(({ provider, reason, until = 0 }) => {
        const left = Math.ceil((until - Date.now()) / 1000) * 1000;
        return `Waiting for ${provider}${left > 0 ? `, ${formatDuration(left)} more` : ''}: ${reason}`;
      });
    const units = [...this.running]
      .slice(0, SHOWN_UNITS)
      .map(([label, { step, unit }]) => `${label}: ${steps.get(step)?.units.get(unit)?.activity ?? 'working'}`);
    const more = this.running.size - units.length;
    return [...waits, ...units, ...(more > 0 ? [`and ${more} more`] : [])];
  }
}
