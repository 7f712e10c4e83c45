import type { LLMCallFn, TaskStep } from '../../base/agent';
import type { Failure } from '../../base/failure';
import { remembered } from '../../base/maps';
import { redact } from '../../base/redact';
import type { Settings } from '../../base/settings';
import { oneLine } from '../../base/text';
import { abortable, withDeadline } from '../../base/time';
import { hashOf, type FailureLesson } from '../../lessons/lesson';
import type { Mistake, UnitBrief } from '../../lessons/mistake';
import { LessonSession } from '../../lessons/session';
import { getFailureLessonStore } from '../../lessons/store';
import { PROJECT_CHECK, textOfStep } from '../../pipeline/pipeline';
import { inputValues, renderText, valuesUsed } from '../../pipeline/template';
import type { ModelRequest, Reply } from '../../providers/provider';
import type { Attempt } from '../../repair/options';
import { excerptOf } from '../../verdict/excerpt';
import { type FileChange, kindOfChange, netChanges } from '../../workspace/checkout/changes';
import { diffOf } from '../../workspace/checkout/diff';
import { instructionsFor } from '../../workspace/instructions';
import { projectDomains } from '../../workspace/project';
import { labelOf, type RunSpec, type RunStep, type UnitId } from '../record/events';
import type { RunLog } from '../record/log';
import { asking } from '../request/lone-call';
import { mayDistil, wholeText } from './distilling';

/** The step's later units wait for the lesson, so a call to distil gets no longer than this. */
const DISTIL_TIMEOUT_MS = 300_000;

/** What a unit is set to do. */
export interface UnitTask {
  id: UnitId;
  step: RunStep;
  file?: string;
  /** The prompt with its values filled in. */
  prompt: string;
}

/** How a unit that was neither cancelled nor skipped went. */
export interface UnitHistory {
  succeeded: boolean;
  /** All that it met, in order. */
  failures: Failure[];
  /** How its check failed before any work, in a step with `checkFirst`. */
  given?: Failure;
  lastAttempt: Attempt;
  changes: readonly FileChange[];
  /** What the last attempt alone changed. */
  lastChanges: readonly FileChange[];
  /** What all the repairs changed, from the files as the first attempt left them. */
  repairChanges?: readonly FileChange[];
  /** The user refused it something. */
  wasDenied: boolean;
  /** Calls the unit's model, under the run's ledger and caps. */
  call: (request: ModelRequest, attempt: Attempt) => Promise<Reply>;
}

/** What all units of a step are set to do. Its text is the step's template. */
type StepBrief = UnitBrief & { hasFileText?: boolean };

const UNIT_VALUE = /\{\{(?:file\.\w+|item(?:\.[^}]+)?)\}\}/g;

/** A run's side of lessons: what each unit is told, and what is learnt from how it went. */
export class Learning {
  private readonly session: LessonSession;
  /** By step, the distilling that its next units wait for. */
  private readonly distilling = new Map<string, Promise<void>>();
  private readonly briefs = new WeakMap<RunStep, StepBrief>();
  private instructions?: string;
  private wasDenied = false;

  constructor(
    private readonly log: RunLog,
    private readonly settings: Pick<Settings, 'learn' | 'lessonHoldout'>,
  ) {
    const { workspace, runId } = log.state;
    this.session = new LessonSession({
      workspace,
      runId,
      domains: projectDomains(workspace),
      holdout: settings.lessonHoldout,
      condense: excerptOf,
      progress: () => this.progress(),
      onUndone: ({ title }) =>
        log.notice(`The lesson "${title}" is retired, since a mend had to undo it. Enable it to have it given again.`),
    });
  }

  /**
   * The lessons for an attempt's prompt, or nothing. They belong at its end, behind all that a provider can cache.
   * `failedCheck` is how the unit's check last failed.
   */
  async advise(task: UnitTask, attempt: Attempt, failedCheck?: Failure): Promise<string> {
    if (!this.settings.learn) return '';
    const { id, step } = task;
    const coming = attempt.number === 0 && this.distilling.get(step.id);
    if (coming) await attempt.deadline.paused(abortable(coming, attempt.deadline.signal));
    const brief = this.briefOf(task);
    const { prompt, given } = this.session.advise(labelOf(id), brief, {
      number: attempt.number,
      failure: attempt.failure ?? failedCheck,
      isKnown: (lesson) => brief.agent !== 'ask' && this.isInAgentsFile(lesson),
    });
    if (given.length > 0) this.log.emit({ type: 'lessons-given', ...id, lessons: given });
    return prompt;
  }

  /** Counts how a unit went. If it was mended and its step has units to come, this distils the lesson for them. */
  async settle(task: UnitTask, history: UnitHistory): Promise<void> {
    const { succeeded, failures, given, lastAttempt, changes, lastChanges, repairChanges = lastChanges } = history;
    this.wasDenied ||= history.wasDenied;
    const strategy = succeeded ? lastAttempt.strategy : undefined;
    // Several repairs may each have mended one failure.
    const mend = failures.length > 1 && !given ? repairChanges : lastChanges;
    const fix = strategy && { strategy, diff: await diffOf(this.log.blobs, mend) };
    const mistake = this.session.settle(labelOf(task.id), this.briefOf(task), {
      succeeded,
      failures,
      given,
      fix,
      triedAnother: given && fix && fix.diff !== (await diffOf(this.log.blobs, changes)),
      files: netChanges(changes).map((change) => ({ path: change.path, status: kindOfChange(change) })),
    });
    if (!mistake || !task.step.agent || !this.session.isNews(mistake)) return;
    const { id } = task.step;
    const learning = Promise.resolve(this.distilling.get(id)).then(() => this.learn(id, mistake, history));
    this.distilling.set(id, learning);
    await learning;
    if (this.distilling.get(id) === learning) this.distilling.delete(id);
  }

  /** Called once all units have ended, while the run's models are still open. */
  close(): void {
    this.session.close();
    for (const notice of getFailureLessonStore().takeNotices()) this.log.notice(notice);
  }

  private async learn(step: string, mistake: Mistake, { call, lastAttempt }: UnitHistory): Promise<void> {
    const { state, signal } = this.log;
    if (this.wasDenied || signal.aborted || !this.session.isNews(mistake) || !mayDistil(state, this.settings)) return;
    if (![...(state.steps.get(step)?.units.values() ?? [])].some(({ status }) => status === 'pending')) return;
    const callLLM: LLMCallFn = (prompt, { temperature } = {}) =>
      withDeadline(DISTIL_TIMEOUT_MS, signal, (deadline) =>
        call(asking(prompt), { ...lastAttempt, temperature, deadline }),
      ).then(wholeText);
    await this.session.learn(mistake, callLLM, (reason) => {
      if (!signal.aborted) this.log.notice(`No lesson was distilled for step "${step}". ${reason}`);
    });
  }

  private briefOf({ id, step, file, prompt }: UnitTask): UnitBrief {
    const shared = remembered(this.briefs, step, () => briefOfStep(this.log.state.job, step));
    const { hasFileText, text, ...brief } = shared;
    if (!step.agent) return { ...brief, file, text };
    // A file's text says what a unit works on, and not what it is to do.
    return { ...brief, file, text: hasFileText ? text.replace(UNIT_VALUE, () => id.unit) : prompt };
  }

  /** A teammate may have moved it there. */
  private isInAgentsFile({ moved, description }: FailureLesson): boolean {
    this.instructions ??= instructionsFor(this.log.state.workspace)[0]?.text ?? '';
    return moved === true || this.instructions.includes(description);
  }

  private progress(): { taskPlan: TaskStep[]; tasksCompleted: number; tasksTotal: number } {
    const steps = [...this.log.state.steps.values()];
    return {
      taskPlan: steps.map(({ step, status }) => ({
        id: step.id,
        description: oneLine(textOfStep(step), 200),
        agentType: step.agent ?? 'command',
        dependsOn: step.needs,
        status,
      })),
      tasksCompleted: steps.filter(({ status }) => status === 'done').length,
      tasksTotal: steps.length,
    };
  }
}

function briefOfStep({ inputs, check: projectCheck }: RunSpec, step: RunStep): StepBrief {
  const withInputs = (template: string): string =>
    renderText(template, (name) => (name.startsWith('inputs.') ? inputValues(inputs)(name) : `{{${name}}}`));
  const commands = [step.check ?? step.judgedBy ?? []].flat();
  const check = commands.map((one) => (one === PROJECT_CHECK ? projectCheck : withInputs(one))).join(' && ');
  if (!step.agent)
    return { check: redact(check) || undefined, agent: 'command', text: step.run, step: hashOf(step.run, check) };

  const text = step.addedBy ? step.prompt : withInputs(step.prompt);
  return {
    check: redact(check) || undefined,
    agent: step.agent,
    text,
    step: hashOf(step.agent, text, check),
    isGeneric: step.checkFirst && !step.forEach,
    hasFileText: !step.addedBy && valuesUsed(step.prompt).includes('file.text'),
  };
}
