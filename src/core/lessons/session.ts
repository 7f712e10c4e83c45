import type { LLMCallFn, TaskStep } from '../base/agent';
import { describeFailure, type Failure } from '../base/failure';
import { remembered } from '../base/maps';
import { redact } from '../base/redact';
import { evidenceOf, undoes } from './evidence';
import { broadSignature, isAboutTheWork } from './failures';
import { lessonOn, MAX_ASKINGS } from './learnt';
import { type Evidence, type FailureLesson, isActive, isForCheck, isMended, type Tally } from './lesson';
import { type Mistake, mistakeOf, type UnitBrief, type UnitOutcome } from './mistake';
import { addOutcome, isWithheld, type Arm } from './outcomes';
import { HeldMemory } from './source';
import { FailureLessonStore } from './store';
import { workspaceKey } from './workspace-key';

/** A run that fails in more ways than this keeps the commonest, and so cannot push other runs out of the store. */
const MAX_RECORDS = 50;
/** While it runs, a step may distil this often, and once more for each `UNITS_A_CALL` units that have ended. */
const FIRST_CALLS = 3;
const UNITS_A_CALL = 50;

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

/** The lessons that suited one unit. */
interface Trial {
  /** The attempt at which each was first given. */
  given: Map<string, number>;
  withheld: Set<string>;
}

/** What a step's units have shown so far. */
interface StepHistory {
  firstAttempts: Tally;
  /** The lessons that were learnt from it in this run. */
  learnt: Set<string>;
  /** The kind of mistake that each call to distil was about. */
  asked: string[];
}

/** The lessons of one run. The store is read at the start, and written at the end and when a lesson is learnt. */
export class LessonSession {
  private readonly memory: HeldMemory;
  private readonly store: FailureLessonStore;
  private readonly trials = new Map<string, Trial>();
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
    const given: { id: string; title: string }[] = [];
    if (this.memory.read().lessons.length === 0) return { prompt: '', given };
    const trial = this.trialOf(unit);
    const prompt = this.store.formatAsPrompt(domains, workspace, {
      ...brief,
      failure: failure && { signature: broadSignature(failure), lines: this.evidence([failure]).lines },
      admit(lesson) {
        const { id, title } = lesson;
        if (isKnown?.(lesson)) return false;
        if (number === 0 && isWithheld(lesson, `${runId}\n${unit}`, holdout)) {
          trial.withheld.add(id);
          return false;
        }
        if (!trial.given.has(id)) trial.given.set(id, number);
        given.push({ id, title: redact(title) });
        return true;
      },
    });
    return { prompt, given };
  }

  /** A unit ended, and was neither cancelled nor skipped. Gives its mistake, if that was mended. */
  settle(unit: string, brief: UnitBrief, outcome: UnitOutcome): Mistake | undefined {
    const trial = this.trialOf(unit);
    this.trials.delete(unit);
    this.retireUndone(trial, brief, outcome);
    this.count(trial, this.historyOf(brief.step), outcome);

    const mistake = mistakeOf(brief, outcome);
    if (!mistake) return undefined;
    const known = this.mistakes.get(mistake.kind);
    // One that was mended is the better example.
    const example = known && (known.fix || !mistake.fix) ? known : mistake;
    this.mistakes.set(mistake.kind, { ...example, units: (known?.units ?? 0) + 1 });
    return isMended(mistake) ? mistake : undefined;
  }

  /** Whether a call to distil a mended mistake now could teach the step's later units anything. */
  isNews({ kind, brief, signatures, fix, failures }: Mistake): boolean {
    const { asked, firstAttempts } = this.historyOf(brief.step);
    const workspace = workspaceKey(this.options.workspace);
    return (
      failures.some(({ source, detail }) => detail || (source === 'check' && fix?.diff)) &&
      asked.length < FIRST_CALLS + Math.floor(firstAttempts.units / UNITS_A_CALL) &&
      asked.filter((other) => other === kind).length < MAX_ASKINGS &&
      !lessonOn(this.memory.read(), { workspace, signatures, fix, check: brief.check })
    );
  }

  /** Distils one mistake now, and saves the lesson so that a resumed run has it too. Never rejects. */
  async learn(mistake: Mistake, callLLM: LLMCallFn, onMiss: (reason: string) => void): Promise<void> {
    const { kind, brief } = mistake;
    const history = this.historyOf(brief.step);
    history.asked.push(kind);
    const id = this.record({ ...mistake, units: this.mistakes.get(kind)?.units ?? 1 });
    this.mistakes.delete(kind);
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
  private retireUndone({ given }: Trial, { check }: UnitBrief, { failures, fix }: UnitOutcome): void {
    if (given.size === 0 || !fix?.diff) return;
    const here = workspaceKey(this.options.workspace);
    for (const lesson of this.memory.read().lessons) {
      const { id, pinned, workspace = here, signatures } = lesson;
      const since = failures.slice(given.get(id) ?? Infinity).filter(isAboutTheWork);
      const mayRetire = isActive(lesson) && !pinned && workspace === here && isForCheck(lesson, check);
      if (since.length === 0 || !mayRetire) continue;
      const { lines } = this.evidence(since);
      const isSameFailure = since.some((failure) => signatures?.includes(broadSignature(failure)));
      if (!undoes({ lines, diff: fix.diff }, lesson, isSameFailure)) continue;
      this.changeLesson(id, (stored) => Object.assign(stored, { retired: true, undoneBy: lines }));
      this.options.onUndone?.(lesson);
    }
  }

  /** Adds a unit's attempts to the record of each lesson that suited it. */
  private count({ given, withheld }: Trial, { firstAttempts, learnt }: StepHistory, { failures }: UnitOutcome): void {
    const first = tallyOf(failures[0]);
    firstAttempts.units += first.units;
    firstAttempts.cameBack += first.cameBack;
    for (const [id, number] of given)
      this.addOutcome(id, number === 0 ? 'given' : 'uncompared', tallyOf(failures[number]));
    for (const id of new Set([...withheld, ...learnt])) if (given.get(id) !== 0) this.addOutcome(id, 'withheld', first);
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
  private evidence(failures: Failure[], diff?: string): Evidence {
    const outputs = failures.map((failure) => this.options.condense(redact(outputOf(failure))));
    return evidenceOf(outputs, diff && redact(diff));
  }

  private trialOf(unit: string): Trial {
    return remembered(this.trials, unit, () => ({ given: new Map(), withheld: new Set() }));
  }

  private historyOf(step: string): StepHistory {
    return remembered(this.steps, step, () => ({
      firstAttempts: { units: 0, cameBack: 0 },
      learnt: new Set(),
      asked: [],
    }));
  }
}

/** One attempt, by its failure if it had one. An outage speaks neither for a lesson nor against it. */
function tallyOf(failure: Failure | undefined): Tally {
  if (!failure) return { units: 1, cameBack: 0 };
  return isAboutTheWork(failure) ? { units: 1, cameBack: 1 } : { units: 0, cameBack: 0 };
}

/** What a command printed, or else Darn's own account. */
function outputOf(failure: Failure): string {
  const { source, detail } = failure;
  return detail && (source === 'check' || source === 'command') ? detail : describeFailure(failure);
}
