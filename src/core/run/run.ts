import { setMaxListeners } from 'node:events';
import { Interrupted } from '../failure';
import { LessonSession } from '../lessons/session';
import { keyVariables } from '../providers/catalog';
import { Fallback } from '../providers/fallback';
import { Switchboard } from '../providers/switchboard';
import { redactDeep, registerSecret } from '../redact';
import { RepairBudget } from '../repair/budget';
import { asSurfaceError } from '../unexpected';
import { projectDomains } from '../workspace/project';
import { Approvals } from './approvals';
import type { EventBody, RunEvent, RunStep } from './events';
import type { Host } from './host';
import type { Journal } from './journal';
import { applyEvent } from './reducer';
import type { RunState } from './state';

/** The fields of an event that may hold a user's, a model's or a command's text. */
const TEXT_FIELDS = ['job', 'text', 'output', 'failure', 'reason', 'added', 'error'];

/** What the units of one run share. It decides nothing: see `schedule.ts` and `unit.ts`. */
export class Run {
  private readonly controller = new AbortController();
  /** Aborts with an `Interrupted` when the whole run must end now. */
  readonly signal: AbortSignal = this.controller.signal;
  readonly approvals: Approvals = new Approvals(this);
  readonly switchboard: Switchboard;
  readonly fallback: Fallback;
  readonly budget: RepairBudget;
  readonly lessons: LessonSession;
  readonly hiddenEnv: string[];
  private isJournalBroken = false;
  private readonly told = new Set<string>();

  constructor(
    readonly host: Host,
    readonly journal: Journal,
    readonly state: RunState,
  ) {
    const { settings, workspace } = host;
    const { mode } = state.job;
    setMaxListeners(0, this.signal);
    this.hiddenEnv = keyVariables(settings);
    for (const name of this.hiddenEnv) registerSecret(process.env[name] ?? '');
    this.switchboard = new Switchboard(host, this.signal, (gate) => this.emit({ type: 'gate-changed', gate }));
    this.fallback = new Fallback(this.switchboard, mode);
    const limits = state.job.pipeline.steps.map((step) => step.maxRepairs ?? 0);
    this.budget = new RepairBudget(Math.max(settings.maxRepairs, ...limits), mode);
    const domains = projectDomains(workspace);
    this.lessons = new LessonSession({ workspace, runId: state.runId, domains, holdout: settings.lessonHoldout });
    if (host.signal?.aborted) this.cancel();
    host.signal?.addEventListener('abort', this.cancel);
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
    // No file is written unless its old bytes are on record.
    if (event.type === 'file-changed' && this.isJournalBroken) this.signal.throwIfAborted();
    applyEvent(this.state, event);
    try {
      this.host.onEvent?.(event, this.state);
    } catch (error) {
      this.abort(error);
    }
  }

  modelsOf(step: RunStep): string[] {
    return ('agent' in step && step.models) || this.host.settings.models;
  }

  /** Tells the user something once. */
  notice(text: string): void {
    if (!this.told.has(text)) this.emit({ type: 'notice', text });
    this.told.add(text);
  }

  /** Ends the whole run, resumably. Returns the reason that stands. */
  abort(error: unknown): Interrupted {
    if (!this.signal.aborted) {
      const { code, message, hint, retryable } = asSurfaceError(error);
      this.controller.abort(new Interrupted(code, message, { hint, retryable }));
    }
    return this.signal.reason as Interrupted;
  }

  async close(): Promise<void> {
    this.host.signal?.removeEventListener('abort', this.cancel);
    await this.switchboard.close();
  }

  private readonly cancel = (): void => {
    const hint = 'Resuming does what is left.';
    this.abort(new Interrupted('cancelled', 'The run was cancelled.', { hint, retryable: true }));
  };
}
