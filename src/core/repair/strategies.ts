import type { ErrorCategory, Failure, FaultKind, RepairMode, RepairStrategy } from '../base/failure';
import { signatureOf } from '../base/signature';
import type { Attempt, ErrorRepairOptions } from './options';

/** A strategy, or two: the first while an untried fallback is left, else the second. */
type Rung = RepairStrategy | ['switch-model', RepairStrategy];

/** The strategy for each attempt. The last rung serves all later ones. */
const LADDERS: Record<ErrorCategory | 'failed-check' | 'dead-end', Rung[]> = {
  'llm-error': ['re-prompt', ['switch-model', 'adjust-temperature'], 'alternative-approach'],
  'provider-error': [['switch-model', 'retry-tool']],
  'failed-check': ['re-prompt', ['switch-model', 're-prompt'], 'alternative-approach'],
  'process-error': ['retry-tool', 'retry-tool', 'skip-step'],
  'context-limit': ['re-prompt', ['switch-model', 're-prompt'], 'skip-step'],
  'dead-end': [['switch-model', 'skip-step']],
  unknown: ['re-prompt', 'alternative-approach', 'skip-step'],
  'injection-blocked': ['skip-step'],
  'budget-exhausted': ['skip-step'],
};

/** Faults that the same model would only give again. */
const DEAD_ENDS: readonly (FaultKind | undefined)[] = [
  'auth',
  'quota',
  'model-unavailable',
  'bad-request',
  'context-limit',
];

export function selectStrategy(
  category: ErrorCategory,
  attemptNumber: number,
  options: ErrorRepairOptions,
): RepairStrategy {
  return climb(LADDERS[category], attemptNumber, Boolean(options.fallbackModels?.length));
}

/** `selectStrategy` for a typed failure, whose source and kind say more than its category. */
export function strategyFor(
  failure: Failure,
  attemptNumber: number,
  options: Pick<ErrorRepairOptions, 'fallbackModels'>,
  previous?: Pick<Attempt, 'strategy' | 'failure'>,
): RepairStrategy {
  const hasFallback = Boolean(options.fallbackModels?.length);
  if (failure.source === 'verdict' || failure.source === 'guard' || failure.source === 'gave-up') return 'skip-step';
  const isUnchanged = previous?.failure !== undefined && signatureOf(previous.failure) === signatureOf(failure);
  if (failure.source === 'check') {
    const next = climb(LADDERS['failed-check'], attemptNumber, hasFallback);
    // Another model is another kind of try each time.
    if (!isUnchanged || next !== previous.strategy || next === 'switch-model') return next;
    return next === 're-prompt' ? 'alternative-approach' : climb(LADDERS['failed-check'], 2, hasFallback);
  }
  // A run's own calls have been pruned already. Any other overflow is pruned first, however late in the repairs it comes.
  if (failure.category === 'context-limit' && failure.source !== 'provider') {
    return previous?.failure?.category === 'context-limit'
      ? climb(LADDERS[failure.category], attemptNumber, hasFallback)
      : 're-prompt';
  }
  if (DEAD_ENDS.includes(failure.kind)) return climb(LADDERS['dead-end'], attemptNumber, hasFallback);
  if (failure.category === 'process-error' && isUnchanged) return 'skip-step';
  return climb(LADDERS[failure.category], attemptNumber, hasFallback);
}

export function isRepairable(category: ErrorCategory): boolean {
  return LADDERS[category][0] !== 'skip-step';
}

/** In `prompt` mode, what spends tokens on a changed request needs consent. So does running a command again. */
export function needsApproval(strategy: RepairStrategy, mode: RepairMode, failure?: Failure): boolean {
  if (mode !== 'prompt') return false;
  if (strategy === 'retry-tool') return failure?.source === 'command';
  return strategy === 're-prompt' || strategy === 'switch-model' || strategy === 'alternative-approach';
}

function climb(ladder: Rung[], attemptNumber: number, hasFallback: boolean): RepairStrategy {
  const rung = ladder[Math.min(Math.max(attemptNumber, 1), ladder.length) - 1] ?? 'skip-step';
  return typeof rung === 'string' ? rung : rung[hasFallback ? 0 : 1];
}
