import { join } from 'node:path';
import { SurfaceError } from '../../base/errors';
import type { Failure } from '../../base/failure';
import { isUnitValue, renderCommand, renderText, type Values } from '../../pipeline/template';
import type { Message } from '../../providers/provider';
import type { Attempt } from '../../repair/options';
import { AgentMemory } from '../../workers/assignment';
import type { GuardedShell } from '../../workspace/shell/guarded-shell';
import { ProtectedFiles } from '../../workspace/protect/protected-files';
import { type FileChange, pathsOf } from '../../workspace/checkout/changes';
import type { Checkout } from '../../workspace/checkout/checkout';
import { textOrNothing } from '../../workspace/files/disk';
import { Refusal } from '../../workspace/files/refusal';
import { literalGlob } from '../../workspace/search/globs';
import { labelOf, type RunStep, type UnitId } from '../record/events';
import { itemOf } from '../record/items';
import type { Run } from '../run';
import { Access } from './access';
import { Check } from './check';
import { ModelCalls } from './model-calls';
import { stepsToRespect } from './other-checks';
import { Questions } from './questions';
import { describeRules } from './rules';
import { shellFor } from './shell';
import { isWriter } from './step-groups';
import { transcribe } from './transcript';
import { checkCommands, checkTemplates, valuesOf } from './values';

const DEFAULT_TIMEOUT_MS = 600_000;

/** One unit while it is being worked on: its step with the values filled in, and what lasts between its attempts. */
export class Unit {
  readonly label: string;
  /** Its own file, if it is one file of a `forEach`. An item of a list may be no file. */
  readonly file?: string;
  readonly timeoutMs: number;
  readonly prompt: string;
  readonly command?: string;
  /** Its own checks, in order. */
  readonly checks: string[];
  readonly saveAs?: string;
  /** Values as they are: whole, and with their secrets. */
  readonly data: Values;
  /** Values as a model may see them. */
  private readonly shown: Values;
  readonly protectedFiles?: ProtectedFiles;
  readonly shell: GuardedShell;
  readonly access: Access;
  readonly check: Check;
  readonly questions: Questions;
  readonly calls: ModelCalls;
  /** What its agent is told that it may change and run. */
  readonly rules: string;
  readonly memory = new AgentMemory();
  attempt!: Attempt;
  /** The conversation of the present attempt. */
  messages: Message[] = [];
  /** How the check failed before any work, in a step with `checkFirst`. */
  givenFailure?: Failure;
  /** The writer's last attempt changed no file. One that believes it made a fix would give the same answer again. */
  wasIdle = false;
  /** How many of the checkout's changes came before the unit, its first repair and its present attempt. */
  private marks: { unit: number; repair?: number; attempt: number };

  /** Throws a `SurfaceError`, before anything is spent, if the unit's file or `saveAs` cannot be used. */
  constructor(
    readonly run: Run,
    readonly step: RunStep,
    readonly id: UnitId,
    readonly checkout: Checkout,
  ) {
    const { log, host, fallback, approvals } = run;
    const { state, blobs } = log;
    const report = (text: string): void => log.emit({ type: 'activity', ...id, text });
    const item = itemOf(state, blobs, id);
    this.label = labelOf(id);
    this.file = item?.file;
    this.timeoutMs = step.timeoutMs ?? DEFAULT_TIMEOUT_MS;
    this.marks = { unit: checkout.changes.length, attempt: checkout.changes.length };
    this.questions = new Questions(approvals, id, state.job.mode, () => this.attempt.deadline);
    const { approve } = this.questions;
    this.calls = new ModelCalls({ id, models: run.modelsOf(step), settings: host.settings, fallback, log, approve });
    const hasWorked = (): boolean => (state.steps.get(id.step)?.done ?? 0) > 0;
    this.check = new Check({ step: id.step, report, hasWorked, changedPaths: () => pathsOf(this.changes) });

    // The file's text has no bearing on which files define the check.
    const withoutText = valuesOf({ state, item, blobs, fileText: () => '' });
    const judgedBy = checkCommands(state, step.check ?? step.judgedBy, withoutText);
    const allowed = [...new Set([...(('agent' in step && step.allow) || []), ...judgedBy])];
    const only = scopeOf(step, withoutText);
    this.protectedFiles = isWriter(step) ? this.protection(judgedBy, only) : undefined;
    this.shell = this.shellIn(checkout);
    const { shell, protectedFiles, questions } = this;
    const rights = { only, allowed, isChecked: judgedBy.length > 0, isSandboxed: shell.isSandboxed };
    this.rules = 'agent' in step ? describeRules(step, rights) : '';
    this.access = new Access({
      checkout,
      blobs,
      shell,
      protectedFiles,
      allowed,
      questions,
      report,
      isUnsaved: host.isUnsaved,
      newProblems: host.newProblems,
    });

    const { files } = this.access;
    this.shown = valuesOf({ state, item, fileText: () => files.readWhole(id.unit) });
    this.data = valuesOf({ state, item, blobs, fileText: () => textOrNothing(join(checkout.root, id.unit)) });
    try {
      this.checks = checkCommands(state, step.check, this.data);
      this.command = 'run' in step ? renderCommand(step.run, this.data) : undefined;
      this.prompt = this.freshPrompt();
      this.saveAs = step.saveAs && files.locate(renderText(step.saveAs, this.shown)).relative;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const code = error.kind === 'invalid' ? 'not_found' : 'path_not_allowed';
      throw new SurfaceError(code, error.message, { hint: `Check the forEach and saveAs of step "${step.id}".` });
    }
  }

  /** The prompt, with the unit's file as it is now. */
  freshPrompt(): string {
    const { step } = this;
    return 'run' in step ? '' : step.addedBy ? step.prompt : renderText(step.prompt, this.shown);
  }

  get changes(): FileChange[] {
    return this.checkout.changes.slice(this.marks.unit);
  }

  /** What its repairs have changed, all together. */
  get repairChanges(): FileChange[] {
    return this.checkout.changes.slice(this.marks.repair ?? Infinity);
  }

  /** What the present attempt has changed. */
  get latestChanges(): FileChange[] {
    return this.checkout.changes.slice(this.marks.attempt);
  }

  /** Its commands in a checkout, which at landing is not its own. */
  shellIn(checkout: Checkout): GuardedShell {
    return shellFor(this.run, this.step, checkout, this.protectedFiles);
  }

  /** Its copy was put on a new base, and holds its work as one list of changes. */
  rebased(): void {
    this.marks = { unit: 0, attempt: 0 };
  }

  startAttempt(attempt: Attempt): void {
    this.attempt = attempt;
    this.messages = [];
    this.marks.attempt = this.checkout.changes.length;
    if (attempt.number > 0) this.marks.repair ??= this.marks.attempt;
    this.run.log.emit({ type: 'attempt-started', ...this.id, number: attempt.number, strategy: attempt.strategy });
  }

  endAttempt(failure?: Failure): void {
    const { messages, memory } = this;
    const transcript =
      messages.length > 0 ? this.run.log.keepConversation(transcribe(messages, memory.systems)) : undefined;
    if (failure?.source === 'answer') this.calls.missed();
    this.run.log.emit({ type: 'attempt-ended', ...this.id, failure, transcript });
  }

  private protection(judgedBy: string[], only: string[] | undefined): ProtectedFiles {
    const { step, checkout } = this;
    const { state } = this.run.log;
    const { protect, testEdits } = 'agent' in step ? step : {};
    const others = stepsToRespect(state, step).flatMap((other) => checkTemplates(state, other.step.check));
    return new ProtectedFiles({
      root: checkout.root,
      checks: [...judgedBy, ...others],
      protect,
      only,
      mayEditTests: testEdits === 'review',
      exempt: this.file,
      isOwn: (path) =>
        state.isMadeByRun.get(path) ?? checkout.changes.find((change) => change.path === path)?.before === null,
    });
  }
}

/** A step's `only`, with its values filled in. */
function scopeOf(step: RunStep, values: Values): string[] | undefined {
  const literal: Values = (name) => (isUnitValue(name) ? literalGlob(values(name)) : values(name));
  return 'agent' in step ? step.only?.map((glob) => renderText(glob, literal)) : undefined;
}
