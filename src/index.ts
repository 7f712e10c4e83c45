// The library. Every name here is a promise to its users.

export * from './core/errors';
export type { ApprovalAnswer, ApprovalRequest } from './core/approval';
export type { Diagnosis, ErrorCategory, Failure, FaultKind, RepairMode, RepairStrategy } from './core/failure';
export type { ModelOptions, ProviderSettings, Settings } from './core/settings';
export type { AgentContext, AgentResult, LLMCallFn, LLMCallOptions, TaskStep } from './core/task';

export { classifyError, terminalReason } from './core/diagnosis/classify';
export { diagnoseFailure } from './core/diagnosis/diagnose';
export { LlmFailureGate, MAX_CONSECUTIVE_FAILURES } from './core/providers/failure-gate';

export { RepairBudget } from './core/repair/budget';
export { ErrorRepairEngine, formatRepairSummary } from './core/repair/engine';
export type { ErrorRepairOptions, RepairAttempt } from './core/repair/options';
export { isRepairable, needsApproval, selectStrategy } from './core/repair/strategies';

export type { FailedRunRecord, FailureLesson } from './core/lessons/lesson';
export { FailureLessonStore, getFailureLessonStore } from './core/lessons/store';

export { distilLessons } from './core/run/errands';
export type { RunEvent } from './core/run/events';
export type { PendingApproval } from './core/run/host';
export type { RunResult, StepResult } from './core/run/result';
export { type ResumeOptions, resumeRun, type RunOptions, runPipeline } from './core/run/start';
export { type UndoOptions, type UndoResult, undoRun } from './core/run/undo';
export type { PipelineDefinition } from './core/pipeline/pipeline';
