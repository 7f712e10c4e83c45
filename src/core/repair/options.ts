import type { ApprovalRequest } from '../base/approval';
import type { Failure, RepairMode, RepairStrategy } from '../base/failure';
import type { AgentResult } from '../base/agent';
import type { Deadline } from '../base/time';
import type { RepairBudget } from './budget';

export interface ErrorRepairOptions {
  /** For each task. The default is 3. */
  maxRepairs: number;
  repairMode: RepairMode;
  /** Logs each attempt to standard error. */
  verbose?: boolean;
  /** Tried in order by `switch-model`. */
  fallbackModels?: string[];
  /** Aborts an attempt's signal. The next starts only once it has ended. The default is 30 seconds. */
  repairTimeoutMs?: number;
  /** Named in the log. */
  currentProvider?: string;
  /** Asked in `prompt` mode. Without it, a repair that needs approval fails. */
  approve?: (request: ApprovalRequest) => Promise<boolean>;
  /** Cancels the repair, which then rejects with the signal's reason. */
  signal?: AbortSignal;
  /** A budget to share with other engines. */
  budget?: RepairBudget;
  onAttempt?: (attempt: RepairAttempt, taskId: string) => void;
}

/** An attempt under way. */
export interface Attempt {
  /** 0 for the first try, then the number of the repair. */
  number: number;
  strategy?: RepairStrategy;
  /** What this attempt is to mend. */
  failure?: Failure;
  model?: string;
  temperature?: number;
  deadline: Deadline;
}

/** How a repair went. */
export interface RepairAttempt {
  strategy: RepairStrategy;
  success: boolean;
  error?: string;
  /** Present when it succeeded. */
  result?: AgentResult;
  durationMs: number;
  /** Counted from 1. */
  attemptNumber: number;
}
