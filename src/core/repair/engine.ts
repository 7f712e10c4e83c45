import { describeFailure } from '../base/failure';
import type { ErrorCategory, Failure, RepairStrategy } from '../base/failure';
import { redact } from '../base/redact';
import type { AgentContext, AgentResult, LLMCallFn } from '../base/agent';
import { oneLine, plural } from '../base/text';
import { abortable, Deadline, sleep } from '../base/time';
import { RepairBudget } from './budget';
import type { Attempt, ErrorRepairOptions, RepairAttempt } from './options';
import { attemptsOf, type Execute, typed } from './own-agent';
import { needsApproval, strategyFor } from './strategies';

/** One task on its way through its repairs. */
interface Mending {
  taskId: string;
  failure: Failure;
  /** The last repair, and the failure that it was to mend. */
  previous?: Pick<Attempt, 'strategy' | 'failure'>;
  untried: string[];
  model?: string;
}

const DEFAULT_TIMEOUT_MS = 30_000;
const LOW_TEMPERATURE = 0.2;
const FIRST_DELAY_MS = 500;
const LONGEST_DELAY_MS = 300_000;

/** Tries a failed task again, in a way that suits its failure, until it succeeds or the budget is spent. */
export class ErrorRepairEngine {
  readonly options: ErrorRepairOptions;
  readonly budget: RepairBudget;
  /** How many `alternative-approach` attempts were made. */
  alternativeApproaches = 0;

  constructor(options: Partial<ErrorRepairOptions> = {}) {
    this.options = {
      ...options,
      maxRepairs: options.maxRepairs ?? 3,
      repairMode: options.repairMode ?? 'auto',
      verbose: options.verbose ?? false,
      fallbackModels: options.fallbackModels ?? [],
      repairTimeoutMs: options.repairTimeoutMs ?? DEFAULT_TIMEOUT_MS,
    };
    this.budget = options.budget ?? new RepairBudget(this.options.maxRepairs, this.options.repairMode);
  }

  /**
   * Resolves to the first successful result of `executeFn`, or to a failure that says why the engine gave up.
   * `executeFn` must call the `llm` that it is handed, which carries the attempt's model, temperature and signal.
   */
  repair(
    taskId: string,
    context: AgentContext,
    callLLM: LLMCallFn,
    originalError: string | Failure,
    executeFn: Execute,
  ): Promise<AgentResult> {
    return this.mend(taskId, typed(originalError), attemptsOf(context, callLLM, executeFn, this.options.signal));
  }

  /** The loop behind `repair`. Whatever `tryAgain` throws ends it. */
  async mend<Result extends AgentResult>(
    taskId: string,
    failure: Failure,
    tryAgain: (attempt: Attempt) => Promise<Result>,
  ): Promise<Result | AgentResult> {
    const { repairMode, maxRepairs, fallbackModels = [], signal } = this.options;
    const untried = [...fallbackModels];
    const task: Mending = { taskId, failure, untried };
    if (repairMode === 'off') return gaveUp(task, 'Repair is off.');

    for (let number = 1; ; number++) {
      signal?.throwIfAborted();
      const strategy = strategyFor(task.failure, number, { ...this.options, fallbackModels: untried }, task.previous);
      if (strategy === 'skip-step') return this.skip(task, number, 'No repair can mend this failure.');
      if (!this.budget.hasBudget(taskId, maxRepairs)) return this.exhausted(task, number);
      if (!(await this.isAllowed(task, strategy))) return gaveUp(task, `The ${strategy} repair was not approved.`);
      const delayMs = strategy === 'retry-tool' ? delayBefore(number, task.failure) : 0;
      if (delayMs > LONGEST_DELAY_MS) return this.skip(task, number, 'The provider asked for too long a wait.');
      // Another task may have spent the last of a shared budget while this one waited for approval.
      if (!this.budget.hasBudget(taskId, maxRepairs)) return this.exhausted(task, number);

      this.budget.consume(taskId);
      const started = performance.now();
      if (delayMs) await sleep(delayMs, signal);
      const attempt = this.begin(task, strategy, number);
      const result = await tryAgain(attempt).finally(() => attempt.deadline.dispose());
      const error = result.success ? undefined : (result.error ?? result.summary);
      const outcome = result.success ? { success: true, result } : { success: false, error };
      this.record(taskId, {
        strategy,
        attemptNumber: number,
        durationMs: Math.round(performance.now() - started),
        ...outcome,
      });
      if (result.success) return result;
      task.previous = { strategy, failure: task.failure };
      task.failure = typed(result.failure ?? error);
    }
  }

  reset(): void {
    this.budget.reset();
    this.alternativeApproaches = 0;
  }

  private async isAllowed({ taskId, failure, untried }: Mending, strategy: RepairStrategy): Promise<boolean> {
    const { repairMode, approve, signal } = this.options;
    if (!needsApproval(strategy, repairMode, failure)) return true;
    const nextModel = strategy === 'switch-model' ? untried[0] : undefined;
    return approve ? abortable(approve({ kind: 'repair', taskId, strategy, failure, nextModel }), signal) : false;
  }

  private begin(task: Mending, strategy: RepairStrategy, number: number): Attempt {
    const { repairTimeoutMs = DEFAULT_TIMEOUT_MS, signal } = this.options;
    if (strategy === 'switch-model') task.model = task.untried.shift();
    if (strategy === 'alternative-approach') this.alternativeApproaches++;
    const temperature = strategy === 'adjust-temperature' ? LOW_TEMPERATURE : undefined;
    const deadline = new Deadline(repairTimeoutMs, signal);
    return { number, strategy, failure: task.failure, model: task.model, temperature, deadline };
  }

  private exhausted(task: Mending, attemptNumber: number): AgentResult {
    const { maxRepairs } = this.options;
    const isOwn = this.budget.getAttempts(task.taskId) >= maxRepairs;
    const limit = isOwn ? `maxRepairs is ${maxRepairs}` : `${plural(this.budget.totalAttempts, 'repair')} in this run`;
    return this.skip(task, attemptNumber, `The repair budget is exhausted (${limit}).`);
  }

  private skip(task: Mending, attemptNumber: number, reason: string): AgentResult {
    this.record(task.taskId, { strategy: 'skip-step', success: false, error: reason, durationMs: 0, attemptNumber });
    return gaveUp(task, reason);
  }

  private record(taskId: string, attempt: RepairAttempt): void {
    const { verbose, currentProvider, onAttempt } = this.options;
    onAttempt?.(attempt, taskId);
    if (!verbose) return;
    const outcome = attempt.success ? 'succeeded' : `failed: ${oneLine(redact(attempt.error ?? ''))}`;
    const where = currentProvider ? `${taskId} on ${currentProvider}` : taskId;
    console.error(`${where}: repair ${attempt.attemptNumber} (${attempt.strategy}) ${outcome}`);
  }
}

export function formatRepairSummary(
  taskId: string,
  category: ErrorCategory,
  finalResult: AgentResult,
  budget: RepairBudget,
): string {
  const outcome = finalResult.success ? 'repair succeeded' : 'repair failed';
  return `${taskId} (${category}): ${outcome}. ${finalResult.summary} [${budget.getSummary(taskId)}]`;
}

function delayBefore(attemptNumber: number, { retryAfterMs }: Failure): number {
  return retryAfterMs ?? Math.min(FIRST_DELAY_MS * 2 ** (attemptNumber - 1), 30_000);
}

function gaveUp({ failure }: Mending, summary: string): AgentResult {
  return { success: false, summary, error: describeFailure(failure), failure };
}
