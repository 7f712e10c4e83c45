import * as vscode from 'vscode';

/** However fast a run's events come, the views, the report and the chat are redrawn no more often than this. */
export const REDRAW_MS = 200;
/** Clocks move, and other processes write journals, lessons and gate state. */
const POLL_MS = 1000;

/** Tells all that is in sight when to bring itself up to date. */
export class Redraw implements vscode.Disposable {
  private readonly due = new vscode.EventEmitter<void>();
  readonly onDue: vscode.Event<void> = this.due.event;
  private readonly poll = setInterval(() => this.soon(), POLL_MS);
  private timer?: NodeJS.Timeout;

  soon(): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.due.fire();
    }, REDRAW_MS);
  }

  dispose(): void {
    clearInterval(this.poll);
    clearTimeout(this.timer);
    this.due.dispose();
  }
}

/** Sets what the manifest's menus and welcome views test for. */
export function setContext(key: string, value: unknown): void {
  void vscode.commands.executeCommand('setContext', key, value);
}

/** Gives what `read` last gave, until `stamp` differs. */
export function untilChanged<T>(stamp: () => string, read: () => T): () => T {
  let last: { stamp: string; value: T } | undefined;
  return () => {
    const now = stamp();
    if (last?.stamp !== now) last = { stamp: now, value: read() };
    return last.value;
  };
}
