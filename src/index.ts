// The library. What docs/library.md shows of it is a promise to its users.

/// <reference types="node" preserve="true" />

import { withOwnErrors } from './core/base/callbacks';
import * as distilling from './core/run/request/distil-lessons';
import * as merging from './core/run/request/merge';
import * as starting from './core/run/request/start';
import * as verifying from './core/run/verify/verify';

export const runPipeline: typeof starting.runPipeline = async (options) => starting.runPipeline(withOwnErrors(options));
export const resumeRun: typeof starting.resumeRun = (options = {}) => starting.resumeRun(withOwnErrors(options));
export const verifyChanges: typeof verifying.verifyChanges = (options = {}) =>
  verifying.verifyChanges(withOwnErrors(options));
export const mergeShards: typeof merging.mergeShards = async (options) => merging.mergeShards(withOwnErrors(options));
export const distilLessons: typeof distilling.distilLessons = (options = {}) =>
  distilling.distilLessons(withOwnErrors(options));

export * from './core/base/errors';
export type { ApprovalAnswer, ApprovalRequest } from './core/base/approval';
export type { Diagnosis, ErrorCategory, Failure, FaultKind, RepairMode, RepairStrategy } from './core/base/failure';
export type { Result } from './core/base/results';
export type { Level, Verdict } from './core/base/verdict';
export type { ModelOptions, ProviderSettings, Settings } from './core/base/settings';
export type { AgentContext, AgentResult, LLMCallFn, LLMCallOptions, TaskStep } from './core/base/agent';

export { classifyError, terminalReason } from './core/diagnosis/classify';
export { diagnoseFailure } from './core/diagnosis/diagnose';
export { LlmFailureGate, MAX_CONSECUTIVE_FAILURES } from './core/providers/failure-gate';

export { RepairBudget } from './core/repair/budget';
export { ErrorRepairEngine, formatRepairSummary } from './core/repair/engine';
export type { ErrorRepairOptions, RepairAttempt } from './core/repair/options';
export { isRepairable, needsApproval, selectStrategy } from './core/repair/strategies';

export type { FailedRunRecord, FailureLesson } from './core/lessons/lesson';
export { FailureLessonStore, getFailureLessonStore } from './core/lessons/store';

export type { RunEvent } from './core/run/record/events';
export type { PendingApproval } from './core/run/request/host';
export type { RunResult, StepResult } from './core/run/record/result';
export type { BranchResult } from './core/run/record/unit-branches';
export type { Ticket } from './core/run/request/tickets';
export type { ResumeOptions, RunOptions } from './core/run/request/start';
export type { VerifyOptions } from './core/run/verify/verify';
export type { MergeOptions } from './core/run/request/merge';
export { type ReapplyResult, reapplyRun } from './core/run/record/reapply';
export { type UndoOptions, type UndoResult, undoRun } from './core/run/record/undo';
export type { PipelineDefinition } from './core/pipeline/pipeline';
