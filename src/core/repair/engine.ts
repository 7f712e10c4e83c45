import { describeFailure } from '../base/failure';
import type { ErrorCategory, Failure, RepairStrategy } from '../base/failure';
import { redact } from '../base/redact';
import type { AgentContext, AgentResult, LLMCallFn } from '../base/agent';
import { oneLine, plural } from '../base/text';
import { abortable, sleep, withDeadline } from '../base/time';
import { RepairBudget } from './budget';
import type { Attempt, ErrorRepairOptions, RepairAttempt } from './options';
import { attemptsOf, type Execute, typed } from './own-agent';
import { needsApproval, strategyFor } from './strategies';

/** One task on its way through its repairs. */
interface Mending {
  taskId: string;
  failure: Failure;
  /** That of its next repair, counted from 1. */
  number: number;
  /** The last repair, and the failure that it was to mend. */
  previous?: Pick<Attempt, 'strategy' | 'failure'>;
  /** The fallback models that it has yet to try, and the one that it is on. */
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
    const task: Mending = { taskId, failure, number: 1, untried: [...(this.options.fallbackModels ?? [])] };
    if (this.options.repairMode === 'off') return gaveUp(task, 'Repair is off.');

    for (; ; task.number++) {
      this.options.signal?.throwIfAborted();
      const strategy = strategyFor(task.failure, task.number, { fallbackModels: task.untried }, task.previous);
      const obstacle = this.obstacleTo(task, strategy);
      if (obstacle) return this.skip(task, obstacle);
      if (!(await this.isAllowed(task, strategy))) return gaveUp(task, `The ${strategy} repair was not approved.`);
      // Another task may have spent the last of a shared budget while this one waited for approval.
      const lateObstacle = this.obstacleTo(task, strategy);
      if (lateObstacle) return this.skip(task, lateObstacle);

      const result = await this.attempt(task, strategy, tryAgain);
      if (result.success) return result;
      task.previous = { strategy, failure: task.failure };
      task.failure = typed(result.failure ?? result.error ?? result.summary);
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

  /** Why the task can have no more repairs, if so. */
  private obstacleTo(task: Mending, strategy: RepairStrategy): string | undefined {
    const { maxRepairs } = this.options;
    if (strategy === 'skip-step') return 'No repair can mend this failure.';
    if (this.budget.getAttempts(task.taskId) >= maxRepairs)
      return `The repair budget is exhausted (maxRepairs is ${maxRepairs}).`;
    if (!this.budget.hasBudget(task.taskId, maxRepairs))
      return `The repair budget is exhausted (${plural(this.budget.totalAttempts, 'repair')} in this run).`;
    return delayBefore(task, strategy) > LONGEST_DELAY_MS ? 'The provider asked for too long a wait.' : undefined;
  }

  /** Spends one repair, and records how it went. */
  private async attempt<Result extends AgentResult>(
    task: Mending,
    strategy: RepairStrategy,
    tryAgain: (attempt: Attempt) => Promise<Result>,
  ): Promise<Result> {
    const { repairTimeoutMs = DEFAULT_TIMEOUT_MS, signal } = this.options;
    const { number, failure } = task;
    this.budget.consume(task.taskId);
    if (strategy === 'switch-model') task.model = task.untried.shift();
    if (strategy === 'alternative-approach') this.alternativeApproaches++;
    const temperature = strategy === 'adjust-temperature' ? LOW_TEMPERATURE : undefined;

    const started = performance.now();
    const delayMs = delayBefore(task, strategy);
    if (delayMs > 0) await sleep(delayMs, signal);
    const result = await withDeadline(repairTimeoutMs, signal, (deadline) =>
      tryAgain({ number, strategy, failure, model: task.model, temperature, deadline }),
    );
    const outcome = result.success
      ? { success: true, result }
      : { success: false, error: result.error ?? result.summary };
    this.record(task.taskId, {
      strategy,
      attemptNumber: number,
      durationMs: Math.round(performance.now() - started),
      ...outcome,
    });
    return result;
  }

  private skip(task: Mending, reason: string): AgentResult {
    this.record(task.taskId, {
      strategy: 'skip-step',
      success: false,
      error: reason,
      durationMs: 0,
      attemptNumber: task.number,
    });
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

/** Only a plain retry has cause to wait. */
function delayBefore({ number, failure }: Mending, strategy: RepairStrategy): number {
  if (strategy !== 'retry-tool') return 0;
  return failure.retryAfterMs ?? Math.min(FIRST_DELAY_MS * 2 ** (number - 1), 30_000);
}

function gaveUp({ failure }: Mending, summary: string): AgentResult {
  return { success: false, summary, error: describeFailure(failure), failure };
}
