// The library. What docs/library.md shows of it is a promise to its users.

/// <reference types="node" preserve="true" />

import { withOwnErrors } from './core/base/callbacks';
import * as distilling from './core/run/request/distil-lessons';
import * as merging from './core/run/request/merge';
import * as resuming from './core/run/request/resume';
import * as starting from './core/run/request/start';
import * as verifying from './core/run/verify/verify';

export const runPipeline: typeof starting.runPipeline = async (options) => starting.runPipeline(withOwnErrors(options));
export const resumeRun: typeof resuming.resumeRun = (options = {}) => resuming.resumeRun(withOwnErrors(options));
export const verifyChanges: typeof verifying.verifyChanges = (options = {}) =>
  verifying.verifyChanges(withOwnErrors(options));
export const mergeShards: typeof merging.mergeShards = async (options) => merging.mergeShards(withOwnErrors(options));
export const distilLessons: typeof distilling.distilLessons = (options = {}) =>
  distilling.distilLessons(withOwnErrors(options));

export * from './core/base/errors';
export type { Diagnosis, ErrorCategory, Failure, RepairMode, RepairStrategy } from './core/base/failure';
export type { AgentContext, AgentResult, LLMCallFn, TaskStep } from './core/base/agent';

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
export type { RunResult } from './core/run/record/result';
export type { RunOptions } from './core/run/request/start';
export { reapplyRun } from './core/run/record/reapply';
export { undoRun } from './core/run/record/undo';
export type { PipelineDefinition } from './core/pipeline/pipeline';
