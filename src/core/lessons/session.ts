import type { LLMCallFn, TaskStep } from '../base/agent';
import { describeFailure, type Failure } from '../base/failure';
import { redact } from '../base/redact';
import type { LessonTask } from './choose';
import { evidenceOf, isOnlyTheTask, undoes } from './evidence';
import { broadSignature, isAboutTheWork } from './failures';
import { isActive, isMended, type FailedRunRecord, type FailureLesson, type Tally } from './lesson';
import { lessonOn, MAX_ASKINGS } from './memory';
import { addOutcome, isWithheld, type Arm } from './outcomes';
import { HeldMemory } from './source';
import { FailureLessonStore } from './store';
import { workspaceKey } from './workspace-key';

/** A run that fails in more ways than this keeps the commonest, and so cannot push other runs out of the store. */
const MAX_RECORDS = 50;
/** While it runs, a step may distil this often, and once more for each `UNITS_A_CALL` units that have ended. */
const FIRST_CALLS = 3;
const UNITS_A_CALL = 50;

/** What a unit is set to do. */
export type UnitBrief = Pick<LessonTask, 'text' | 'check' | 'file' | 'isGeneric'> & { step: string; agent: string };

export interface UnitOutcome {
  succeeded: boolean;
  /** The failure of each attempt that failed, in order. */
  failures: Failure[];
  /** The failure that it was set to mend. */
  given?: Failure;
  /** The last repair, and what the repairs changed. */
  fix?: FailedRunRecord['fix'];
  /** An earlier attempt changed files too. */
  triedAnother?: boolean;
  files: { path: string; status: string }[];
}

interface SessionOptions {
  workspace: string;
  runId: string;
  domains: string[];
  holdout: number;
  /** A failure's output without the noise of the tool that printed it. */
  condense: (output: string) => string;
  /** Told of each lesson that is retired because a mend undid it. */
  onUndone?: (lesson: FailureLesson) => void;
  progress: () => { taskPlan: TaskStep[]; tasksCompleted: number; tasksTotal: number };
}

/** Units that failed in the same way, and the one that stands for them. */
export interface Mistake extends Pick<UnitOutcome, 'failures' | 'fix' | 'files'> {
  brief: UnitBrief;
  signatures: string[];
  units: number;
  attempts: number;
}

/** What a step's units have shown so far. */
interface StepHistory {
  firstAttempts: Tally;
  /** The lessons that were learnt from it in this run. */
  learnt: Set<string>;
  /** The signature that each call to distil was about. */
  asked: string[];
}

/** The lessons of one run. The store is read at the start, and written at the end and when a lesson is learnt. */
export class LessonSession {
  private readonly memory: HeldMemory;
  private readonly store: FailureLessonStore;
  /** For each unit, the attempt at which each lesson was first given. */
  private readonly given = new Map<string, Map<string, number>>();
  private readonly withheld = new Map<string, string[]>();
  private readonly steps = new Map<string, StepHistory>();
  private readonly mistakes = new Map<string, Mistake>();

  constructor(private readonly options: SessionOptions) {
    this.memory = new HeldMemory(options.workspace);
    this.store = new FailureLessonStore(this.memory);
  }

  /** The lessons for a unit's attempt, of which 0 is the first. `isKnown` tells those that the agent has already. */
  advise(
    unit: string,
    brief: UnitBrief,
    attempt: { number: number; failure?: Failure; isKnown?: (lesson: FailureLesson) => boolean },
  ): { prompt: string; given: { id: string; title: string }[] } {
    const { workspace, runId, domains, holdout } = this.options;
    const { number, failure, isKnown } = attempt;
    const [given, withheld]: [FailureLesson[], string[]] = [[], []];
    const prompt = this.store.formatAsPrompt(domains, workspace, {
      ...brief,
      failure: failure && { signature: broadSignature(failure), lines: this.evidence([failure]).lines },
      admit(lesson) {
        if (isKnown?.(lesson)) return false;
        const isGiven = number > 0 || !isWithheld(lesson, `${runId}\n${unit}`, holdout);
        if (isGiven) given.push(lesson);
        else withheld.push(lesson.id);
        return isGiven;
      },
    });
    if (withheld.length > 0) this.withheld.set(unit, withheld);
    const earlier = this.given.get(unit) ?? [];
    if (given.length > 0) this.given.set(unit, new Map([...given.map(({ id }) => [id, number] as const), ...earlier]));
    return { prompt, given: given.map(({ id, title }) => ({ id, title: redact(title) })) };
  }

  /** A unit ended, and was neither cancelled nor skipped. Gives its mistake, if that was mended. */
  settle(unit: string, brief: UnitBrief, outcome: UnitOutcome): Mistake | undefined {
    this.retireUndone(unit, brief, outcome);
    this.count(unit, this.historyOf(brief.step), outcome);
    const { succeeded, given, fix, triedAnother, files } = outcome;
    // A writer's slip with its tools says nothing about the project.
    const telling = outcome.failures.filter(
      (one) => isAboutTheWork(one) && !(brief.agent === 'writer' && one.source === 'answer'),
    );
    const own = new Map(telling.map((failure) => [broadSignature(failure), failure]));
    // A bug that was only fixed late will not come back. A wrong fix that came first may.
    if (succeeded && given && (own.size > 1 || !triedAnother)) own.delete(broadSignature(given));
    const [signature] = own.keys();
    if (!signature || (succeeded && (!fix || isOnlyTheTask(fix.diff, brief.text)))) return undefined;

    const known = this.mistakes.get(signature);
    const attempts = outcome.failures.length;
    const mistake = { brief, failures: [...own.values()], signatures: [...own.keys()], fix, files, units: 1, attempts };
    const example = !known || (!known.fix && fix) ? mistake : known;
    this.mistakes.set(signature, { ...example, units: (known?.units ?? 0) + 1 });
    return isMended(mistake) ? mistake : undefined;
  }

  /** Whether a call to distil a mended mistake now could teach the step's later units anything. */
  isNews({ brief, signatures, fix, failures }: Mistake): boolean {
    const { asked, firstAttempts } = this.historyOf(brief.step);
    const workspace = workspaceKey(this.options.workspace);
    return (
      failures.some(({ source, detail }) => detail || (source === 'check' && fix?.diff)) &&
      asked.length < FIRST_CALLS + Math.floor(firstAttempts.units / UNITS_A_CALL) &&
      asked.filter((signature) => signature === signatures[0]).length < MAX_ASKINGS &&
      !lessonOn(this.memory.read(), { workspace, signatures, fix, check: brief.check })
    );
  }

  /** Distils one mistake now, and saves the lesson so that a resumed run has it too. Never rejects. */
  async learn(mistake: Mistake, callLLM: LLMCallFn, onMiss: (reason: string) => void): Promise<void> {
    const [signature = ''] = mistake.signatures;
    const history = this.historyOf(mistake.brief.step);
    history.asked.push(signature);
    const id = this.record({ ...mistake, units: this.mistakes.get(signature)?.units ?? 1 });
    this.mistakes.delete(signature);
    const { workspace } = this.options;
    const before = new Set(this.memory.read().lessons);
    await this.store.extractLessons(callLLM, { workspace, only: (failure) => failure.id === id, onMiss });
    for (const lesson of this.memory.read().lessons) {
      if (before.has(lesson) || !lesson.sourceIds?.includes(id)) continue;
      history.learnt.add(lesson.id);
      // The units so far went without it. The one that it was learnt from was picked for failing, and does not count.
      const { units, cameBack } = history.firstAttempts;
      if (cameBack > 0) this.addOutcome(lesson.id, 'withheld', { units: units - 1, cameBack: cameBack - 1 });
    }
    this.memory.save();
  }

  /** Saves uses, outcomes and failures in one write, if there are any. Never throws. */
  close(): void {
    const commonest = [...this.mistakes.values()].sort((a, b) => b.units - a.units).slice(0, MAX_RECORDS);
    for (const mistake of commonest) this.record(mistake);
    this.mistakes.clear();
    this.memory.save();
  }

  /** Only a lesson that the failed attempt had can have caused the failure. */
  private retireUndone(unit: string, { check }: UnitBrief, { failures, fix }: UnitOutcome): void {
    const given = this.given.get(unit);
    if (!given || !fix?.diff) return;
    const here = workspaceKey(this.options.workspace);
    for (const lesson of this.memory.read().lessons) {
      const { id, pinned, workspace = here, checks, signatures } = lesson;
      const since = failures.slice(given.get(id) ?? Infinity).filter(isAboutTheWork);
      const isSameCheck = !checks?.length || checks.includes(check ?? '');
      if (since.length === 0 || pinned || !isActive(lesson) || workspace !== here || !isSameCheck) continue;
      const { lines } = this.evidence(since);
      const isSameFailure = since.some((failure) => signatures?.includes(broadSignature(failure)));
      if (!undoes({ lines, diff: fix.diff }, lesson, isSameFailure)) continue;
      this.changeLesson(id, (stored) => Object.assign(stored, { retired: true, undoneBy: lines }));
      this.options.onUndone?.(lesson);
    }
  }

  private count(unit: string, history: StepHistory, { failures }: UnitOutcome): void {
    const given = this.given.get(unit) ?? new Map<string, number>();
    const without = new Set([...(this.withheld.get(unit) ?? []), ...history.learnt]);
    this.given.delete(unit);
    this.withheld.delete(unit);
    // An outage speaks neither for a lesson nor against it.
    const tallyOf = (failure: Failure | undefined): Tally =>
      failure && !isAboutTheWork(failure) ? { units: 0, cameBack: 0 } : { units: 1, cameBack: failure ? 1 : 0 };
    const first = tallyOf(failures[0]);
    history.firstAttempts.units += first.units;
    history.firstAttempts.cameBack += first.cameBack;
    for (const [id, number] of given)
      this.addOutcome(id, number === 0 ? 'given' : 'uncompared', tallyOf(failures[number]));
    for (const id of without) if (given.get(id) !== 0) this.addOutcome(id, 'withheld', first);
  }

  private addOutcome(id: string, arm: Arm, tally: Tally): void {
    if (tally.units > 0) this.changeLesson(id, (lesson) => addOutcome(lesson, arm, tally));
  }

  private changeLesson(id: string, edit: (lesson: FailureLesson) => void): void {
    this.memory.change(({ lessons }) => lessons.filter((lesson) => lesson.id === id).forEach(edit));
  }

  private record({ brief, failures, signatures, units, attempts, fix, files }: Mistake): string {
    const { workspace, runId, domains, progress } = this.options;
    const { text, agent, step, check, file } = brief;
    return this.store.recordFailure({
      goal: text,
      agentResults: [{ agent, success: false, summary: failures.map(describeFailure).join('\nThen: ') }],
      fileChanges: files.map(({ path, status }) => `${path} (${status})`).join('\n'),
      ...progress(),
      workspace,
      facts: {
        runId,
        domains,
        signatures,
        units,
        attempts,
        fix,
        step,
        check,
        file,
        evidence: this.evidence(failures, fix?.diff),
      },
    });
  }

  /** Redacts before it cuts, since half a secret goes unrecognised. */
  private evidence(failures: Failure[], diff?: string): ReturnType<typeof evidenceOf> {
    const outputs = failures.map(
      (failure) => (['check', 'command'].includes(failure.source ?? '') && failure.detail) || describeFailure(failure),
    );
    return evidenceOf(
      outputs.map((output) => this.options.condense(redact(output))),
      diff && redact(diff),
    );
  }

  private historyOf(step: string): StepHistory {
    const history = this.steps.get(step) ?? { firstAttempts: { units: 0, cameBack: 0 }, learnt: new Set(), asked: [] };
    this.steps.set(step, history);
    return history;
  }
}
