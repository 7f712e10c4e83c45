import { setMaxListeners } from 'node:events';
import { dirname } from 'node:path';
import { existsSync } from 'node:fs';
import { Interrupted, workspaceGone } from '../../base/failure';
import { redact, redactDeep } from '../../base/redact';
import { type Deadline, withDeadline } from '../../base/time';
import { asSurfaceError } from '../../base/unexpected';
import { type Step, timeoutOf } from '../../pipeline/pipeline';
import type { Blobs } from '../../workspace/checkout/blobs';
import { type FileChange, hasBytes, isAboutFolder } from '../../workspace/checkout/changes';
import type { EventBody, RunEvent, UnitId } from './events';
import type { Journal } from './journal';
import { applyEvent } from './reducer';
import type { RunState } from './state';

/** The fields of an event that may hold a user's, a model's or a command's text. */
const TEXT_FIELDS = ['job', 'text', 'output', 'failure', 'reason', 'added', 'error', 'checked', 'command', 'verdict'];

/** Where a live run's events go: to the journal, the state and the surface. A run that cannot be recorded ends. */
export class RunLog {
  private readonly controller = new AbortController();
  /** Aborts with an `Interrupted` when the whole run must end now. */
  readonly signal: AbortSignal = this.controller.signal;
  readonly folder: string;
  readonly blobs: Blobs;
  private isJournalBroken = false;
  private readonly told = new Set<string>();

  constructor(
    private readonly journal: Journal,
    readonly state: RunState,
    private readonly onEvent?: (event: RunEvent, state: RunState) => void,
  ) {
    setMaxListeners(0, this.signal);
    ({ folder: this.folder, blobs: this.blobs } = journal);
  }

  emit(body: EventBody): void {
    const event: RunEvent & Record<string, unknown> = { ...body, at: Date.now() };
    for (const field of TEXT_FIELDS) if (event[field]) event[field] = redactDeep(event[field]);
    try {
      if (!this.isJournalBroken) this.journal.append(event);
    } catch (error) {
      this.isJournalBroken = true;
      this.abort(error);
    }
    applyEvent(this.state, event);
    if (event.type === 'unit-started' || event.type === 'called') this.abortIfMoved();
    try {
      this.onEvent?.(event, this.state);
    } catch (error) {
      this.abort(error);
    }
  }

  /** Journals changes to the workspace. Those of Darn's own are made only afterwards, and not at all if this throws. */
  record(changes: FileChange[], authors: UnitId[]): void {
    const areMade = changes.some(({ byCommand }) => byCommand);
    if (this.isJournalBroken && !areMade) this.signal.throwIfAborted();
    for (const change of changes) this.emit(eventOf(change, authors));
    if (areMade) return;
    if (this.isJournalBroken) this.signal.throwIfAborted();
    if (changes.some(({ before }) => hasBytes(before))) this.journal.flush();
  }

  /** Gives `work` the time that a step allows, for as long as the run goes on. */
  inTime<T>(step: Step, work: (deadline: Deadline) => Promise<T>): Promise<T> {
    return withDeadline(timeoutOf(step), this.signal, work);
  }

  keepConversation(text: string): string {
    return this.journal.keepConversation(redact(text));
  }

  /** Where the workspace's runs are kept, and what they share. */
  get runsFolder(): string {
    return dirname(this.folder);
  }

  /** Whether every event so far is in the journal. */
  get isRecording(): boolean {
    return !this.isJournalBroken;
  }

  /** Tells the user something once. */
  notice(text: string): void {
    if (!this.told.has(text)) this.emit({ type: 'notice', text });
    this.told.add(text);
  }

  /** Ends the whole run, resumably. Returns the reason that stands. */
  abort(error: unknown): Interrupted {
    this.abortIfMoved();
    if (!this.signal.aborted) {
      const { code, message, hint, retryable } = asSurfaceError(error);
      this.controller.abort(new Interrupted(code, message, { hint, retryable }));
    }
    return this.signal.reason as Interrupted;
  }

  private abortIfMoved(): void {
    const { workspace } = this.state;
    if (!existsSync(workspace)) this.controller.abort(workspaceGone(workspace));
  }
}

export function eventOf(change: FileChange, [author, ...beside]: UnitId[]): EventBody {
  const { step = '', unit = '' } = author ?? {};
  return {
    type: isAboutFolder(change) ? 'folder-changed' : 'file-changed',
    step,
    unit,
    change,
    ...(beside.length > 0 && { beside }),
  };
}
