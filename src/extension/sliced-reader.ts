import { createReadStream, statSync } from 'node:fs';
import type { RunEvent } from '../core/run/events';
import { RunReader } from '../core/run/history';
import { JOURNAL_VERSION, journalFile } from '../core/run/journal';
import { isOwned } from '../core/run/owner';
import { applyEvent, startState } from '../core/run/reducer';
import type { RunState } from '../core/run/state';

/** Follows a journal as `RunReader` does, but a slice at a time: a long one read whole would hold up the editor. */
export class SlicedReader {
  /** Where the last whole event ends. */
  offset = 0;
  private state?: RunState;
  private hasEnded = false;

  constructor(private readonly folder: string) {}

  async read(): Promise<RunState> {
    const file = journalFile(this.folder);
    const hasNews = (statSync(file, { throwIfNoEntry: false })?.size ?? 0) > this.offset;
    let unfinished: Buffer[] = [];
    for await (const slice of hasNews
      ? (createReadStream(file, { start: this.offset }) as AsyncIterable<Buffer>)
      : []) {
      const end = slice.lastIndexOf('\n') + 1;
      if (end > 0) {
        const whole = Buffer.concat([...unfinished, slice.subarray(0, end)]);
        for (const line of whole.toString().split('\n')) if (line) this.take(line);
        this.offset += whole.length;
        unfinished = [];
      }
      unfinished.push(slice.subarray(end));
    }
    // That reader says what is wrong with a journal that this one could not open.
    if (!this.state) return new RunReader(this.folder).read();
    if (!this.hasEnded) this.state.status = isOwned(this.folder) ? 'running' : 'interrupted';
    return this.state;
  }

  private take(line: string): void {
    let event: RunEvent;
    try {
      event = JSON.parse(line) as RunEvent;
    } catch {
      return;
    }
    if (event.type === 'run-started' && event.version <= JOURNAL_VERSION) this.state = startState(event);
    else if (this.state) applyEvent(this.state, event);
    if (event.type === 'run-ended' || event.type === 'run-resumed') this.hasEnded = event.type === 'run-ended';
  }
}
