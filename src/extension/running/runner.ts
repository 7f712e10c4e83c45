import { setImmediate as nextTurn } from 'node:timers/promises';
import type * as vscode from 'vscode';
import {
  describeEvent,
  distilLessons,
  type HostOptions,
  messageOf,
  plural,
  type ResumeOptions,
  resumeRun,
  runPipeline,
  type RunRequest,
  type RunResult,
  type RunState,
  startTimer,
  type SweepOptions,
  verifyChanges,
  type VerifyOptions,
} from '../../core';
import { announceEnding } from '../dialogs/endings';
import { showProblem } from '../dialogs/problems';
import { assertTrusted } from '../folders';
import type { Lifetime } from '../lifetime';
import type { Redraw } from '../views/redraw';
import type { History } from './history';
import { editorSettings } from './host';
import { markOpen } from './left-open';

/** What the one who starts a run may add. A caller that reports the ending itself asks for `quiet`. */
export interface Caller extends Pick<HostOptions, 'signal' | 'onEvent' | 'chooseModels' | 'providers'> {
  quiet?: boolean;
}

/** What one resume does otherwise than the run so far. */
export interface Resuming extends Pick<ResumeOptions, 'inputs' | 'units' | 'limit' | 'hint' | 'reload'> {
  models?: string[];
}

interface Needs {
  log: vscode.LogOutputChannel;
  redraw: Redraw;
  lifetime: Lifetime;
  history: History;
  hostFor: (workspace: string, currentRun?: () => RunState | undefined) => HostOptions;
}

/** Carries out this window's runs. */
export class Runner implements vscode.Disposable {
  /** The runs that will be resumed, by id. */
  readonly planned: Map<string, { run: RunState; at: number; timer: NodeJS.Timeout }> = new Map();
  private readonly resuming = new Set<string>();
  private readonly stoppers = new Map<string, AbortController>();

  constructor(private readonly needs: Needs) {}

  /** The ids of the runs that Stop would end or call off. */
  get stoppable(): string[] {
    return [...this.stoppers.keys(), ...this.planned.keys()];
  }

  async start(workspace: string, request: RunRequest & SweepOptions, caller: Caller = {}): Promise<RunResult> {
    return this.carryOut(workspace, caller, (host) => runPipeline({ ...host, ...request }));
  }

  async verify(workspace: string, options: VerifyOptions, caller: Caller): Promise<RunResult> {
    return this.carryOut(workspace, caller, (host) => verifyChanges({ ...host, ...options }));
  }

  /** Does nothing if this window is resuming the run already. */
  async resume({ workspace, runId }: RunState, { models, ...given }: Resuming = {}): Promise<void> {
    if (this.resuming.has(runId)) return;
    this.resuming.add(runId);
    try {
      this.callOffResume(runId);
      // A run keeps its mode, unless the user has set one in the editor.
      const { mode } = editorSettings(workspace);
      await this.carryOut(workspace, {}, (host) =>
        resumeRun({ ...host, ...given, runId, mode, settings: { ...host.settings, ...(models && { models }) } }),
      );
    } finally {
      this.resuming.delete(runId);
    }
  }

  /** Resumes a run at a time, if this window is still open then. */
  resumeAt(run: RunState, at: number): void {
    this.callOffResume(run.runId);
    const timer = startTimer(at - Date.now(), () => void this.resume(run).catch(showProblem));
    this.planned.set(run.runId, { run, at, timer });
    markOpen(run, true);
    this.needs.redraw.soon();
  }

  stop(runId: string): void {
    this.stoppers.get(runId)?.abort();
    this.callOffResume(runId);
  }

  callOffResume(runId: string): void {
    const { run, timer } = this.planned.get(runId) ?? {};
    if (run) markOpen(run, false);
    clearTimeout(timer);
    this.planned.delete(runId);
  }

  dispose(): void {
    for (const { timer } of this.planned.values()) clearTimeout(timer);
  }

  private async carryOut(
    workspace: string,
    caller: Caller,
    begin: (host: HostOptions) => Promise<RunResult>,
  ): Promise<RunResult> {
    assertTrusted();
    const { log, redraw, lifetime, history, hostFor } = this.needs;
    const stopper = new AbortController();
    let run: RunState | undefined;
    const host: HostOptions = {
      ...hostFor(workspace, () => run),
      ...(caller.chooseModels && { chooseModels: caller.chooseModels }),
      ...(caller.providers && { providers: caller.providers }),
      signal: AbortSignal.any([lifetime.closing, stopper.signal, ...(caller.signal ? [caller.signal] : [])]),
      onEvent: (event, state) => {
        if (!run) {
          history.live.set(state.runId, (run = state));
          this.stoppers.set(state.runId, stopper);
          markOpen(state, true);
        }
        const line = describeEvent(event, state);
        if (line && !lifetime.closing.aborted) log.info(line);
        redraw.soon();
        caller.onEvent?.(event, state);
      },
    };
    try {
      const result = await lifetime.track(() => begin(host));
      // Summing up a large run is a long turn of the event loop already.
      await nextTurn();
      if (run && result.status !== 'cancelled') {
        if (!caller.quiet) announceEnding(run, this.resumeAt.bind(this, run));
        void this.distil(run, host);
      }
      return result;
    } finally {
      if (run) {
        this.stoppers.delete(run.runId);
        if (!lifetime.closing.aborted) markOpen(run, false);
        history.remember(run);
        redraw.soon();
      }
    }
  }

  private async distil({ workspace, runId }: RunState, { providers }: HostOptions): Promise<void> {
    const { log, lifetime, hostFor } = this.needs;
    await nextTurn();
    try {
      const onMiss = (reason: string): void => log.warn(`No lesson was distilled. ${reason}`);
      const count = await lifetime.track((signal) =>
        distilLessons({ ...hostFor(workspace), providers, runId, signal, onMiss }),
      );
      if (count > 0) log.info(`Distilled ${plural(count, 'new lesson')}.`);
    } catch (error) {
      if (!lifetime.closing.aborted) log.warn(`No lessons were distilled: ${messageOf(error)}`);
    }
  }
}
