// The core's front door: all that the editor, the terminal and MCP may use of it. What carries work out is loaded at its
// first call. esbuild.js gives each importer only the names that it asks for, so a name here costs nobody else any time.

import { setImmediate as nextTurn } from 'node:timers/promises';

export const runPipeline = onFirstUse(async () => (await import('./run/request/start')).runPipeline);
export const resumeRun = onFirstUse(async () => (await import('./run/request/resume')).resumeRun);
export const verifyChanges = onFirstUse(async () => (await import('./run/verify/verify')).verifyChanges);
export const hookStatus = onFirstUse(async () => (await import('./hooks/install')).hookStatus);
export const installHooks = onFirstUse(async () => (await import('./hooks/install')).installHooks);
export const uninstallHooks = onFirstUse(async () => (await import('./hooks/install')).uninstallHooks);
export const mendLauncher = onFirstUse(async () => (await import('./hooks/install')).mendLauncher);
export const previewRun = onFirstUse(async () => (await import('./run/request/preview')).previewRun);
export const newBranch = onFirstUse(async () => (await import('./run/request/open-branch')).newBranch);
export const mergeBranch = onFirstUse(async () => (await import('./workspace/checkout/branch/finish')).mergeBranch);
export const discardBranch = onFirstUse(async () => (await import('./workspace/checkout/branch/finish')).discardBranch);
export const undoRun = onFirstUse(async () => (await import('./run/record/undo')).undoRun);
export const previewUndo = onFirstUse(async () => (await import('./run/record/undo')).previewUndo);
export const branchFates = onFirstUse(async () => (await import('./run/record/branch-fates')).branchFates);
export const reapplyRun = onFirstUse(async () => (await import('./run/record/reapply')).reapplyRun);
export const distilLessons = onFirstUse(async () => (await import('./run/request/distil-lessons')).distilLessons);
export const testModel = onFirstUse(async () => (await import('./run/request/test-model')).testModel);
export const discoverModels = onFirstUse(async () => (await import('./providers/discover')).discoverModels);
export const listModelsOf = onFirstUse(async () => (await import('./providers/discover')).listModelsOf);
export const offeredAgents = onFirstUse(async () => (await import('./providers/acp/known')).offeredAgents);
export const entryForAgent = onFirstUse(async () => (await import('./providers/acp/known')).entryFor);
export const installLocalModel = onFirstUse(async () => (await import('./providers/local/install')).installLocalModel);
export const expandFiles = onFirstUse(async () => (await import('./workspace/search/expand')).expandFiles);
export const diagnoseFailure = onFirstUse(async () => (await import('./diagnosis/diagnose')).diagnoseFailure);

// Asking for a run
export {
  backlogRequest,
  type EachFile,
  eachFileRequest,
  fixProblemsRequest,
  fixTestsRequest,
  goalRequest,
} from './run/request/built-in';
export { type Host, type HostOptions, type PendingApproval, realWorkspace, resolveHost } from './run/request/host';
export { type RunPreview, type StepPreview } from './run/request/preview';
export { prepareSpec, type RunRequest } from './run/request/spec';
export { type MergeOptions, mergeShards } from './run/request/merge';
export { readTickets, ticketsIn } from './run/request/tickets';
export { noticeOfEdits } from './run/request/reload';
export type { ResumeOptions } from './run/request/resume';
export type { RunOptions } from './run/request/start';
export { mendRequest, verifiedUnitOf } from './run/verify/mend';
export type { VerifyOptions } from './run/verify/verify';
export type { SweepOptions } from './run/schedule/sweep';
export { goesBy, listPipelines, loadPipeline, type PipelineEntry } from './pipeline/catalog';
export { ancestorsOf, inDependencyOrder } from './pipeline/graph';
export { parsePipeline, parsePipelineValue } from './pipeline/parse';
export type { AgentStep, Pipeline } from './pipeline/pipeline';
export { TEMPLATE_KEYS } from './pipeline/rules';
export { pipelineJsonSchema } from './pipeline/schema';
export { starterText } from './pipeline/starter';
export { inputValues, renderText, valuesUsed } from './pipeline/template';
export { detectCheckers } from './workspace/detect-checker';
export { projectDomains } from './workspace/project';
export { findCheckCommand, projectOf } from './workspace/project-file';

// Reading a run
export { describeGroup, exampleOf, failureGroups } from './run/record/causes';
export { describeForecast, forecastOf, restOf } from './run/record/forecast';
export type { FailureGroup } from './run/record/totals';
export { runsFolder } from './run/record/runs-folder';
export { funnelOf } from './run/record/tallies';
export { batchAccountOf, describeModel } from './report/sweeps';
export {
  describeEvent,
  describeFindings,
  describeLevels,
  describeStatus,
  describeTestEdits,
  describeTotals,
} from './run/record/describe';
export { readTranscript, transcriptsOf } from './run/record/conversations';
export { describeApproval } from './run/record/describe-approval';
export { labelOf, type RunError, type RunEvent, type UnitId } from './run/record/events';
export { leadOf } from './run/record/lead';
export { asOnDisk, conditionOf } from './run/record/on-disk';
export { editsBetween, type Hunk, hunksIn, linesOf } from './workspace/checkout/hunks';
export { inputsOf, nameWithInputs, placeOf, shortId } from './run/record/naming';
export { replacedIn } from './run/record/replaced';
export {
  folderWithRuns,
  listRunIds,
  listRuns,
  readRun,
  runFolder,
  RunReader,
  workspaceAround,
} from './run/record/history';
export { blobsIn } from './run/record/journal';
export { resultOf, type RunResult } from './run/record/result';
export {
  type AttemptState,
  commitsOnBranch,
  countPutBack,
  isResumable,
  type Mend,
  outputOf,
  progressOf,
  type RecordedChange,
  type RunState,
  shownStatus,
  standing,
  type StepState,
  testEditsIn,
  type UnitState,
  type WorkStatus,
} from './run/record/state';
export { type Attention, attentionByFile, ATTENTIONS, inReadingOrder, verdictIn } from './run/record/verdicts';
export { type Named, nameOf, VERDICT_LISTS, type VerdictList } from './base/verdict';
export { describeLevel, LEVEL_WORDS, LIST_WORDS } from './verdict/words';
export {
  changedFiles,
  describeChange,
  summaryOfLevels,
  troublesOf,
  unchangedUnits,
  verdictLines,
} from './report/account';
export { BRANCH_COLUMNS, branchCells } from './report/branch-table';
export { type BranchResult, branchResults, unitsWithBranches } from './run/record/unit-branches';
export { pullRequestText } from './report/pull-request';
export { markdownReport } from './report/markdown';
export { closingOutline, type Entry, outlineOf, type Section } from './report/outline';
export { diffOfWork } from './report/work-diff';
export { junitReport } from './report/junit';
export { summaryOf } from './run/record/summary';
export { mapLists } from './verdict/verdict';
export { diffOf } from './workspace/checkout/diff';
export { printable } from './report/printable';
export {
  afterOf,
  beforeOf,
  type FileChange,
  hasBytes,
  isLinkVersion,
  kindOfChange,
  netChanges,
} from './workspace/checkout/changes';
export type { Save } from './workspace/checkout/watch';

// Models and their gates
export {
  agentEntry,
  findKey,
  headerSecretNames,
  openProvider,
  providerNames,
  type ProviderSource,
} from './providers/catalog';
export { agentsNamedIn } from './providers/acp/known';
export type { InstallProgress } from './providers/local/download';
export type { FoundModels } from './providers/discover';
export { failureOf, nextStepFor, remedyFor } from './providers/fault-words';
export { endWait, type GateState, readGate, readGates, resetGate, type Trouble } from './providers/gate-state';
export { formatCost, formatSpend, formatUsage, reachedCaps, type Usage } from './providers/ledger';
export { findHubModel, HUB_MODELS, isLocalModelReady, modelFile, modelInPlaceOf } from './providers/local/models';
export {
  type Advice,
  type Message,
  type ModelRequest,
  type Provider,
  ProviderFault,
  type Reply,
  type StreamControl,
} from './providers/provider';
export { spentToday } from './providers/spending';
export { addressOf, readVariable } from './providers/wire/endpoint';
export { argumentsOf, portableHistory } from './providers/wire/history';

// Lessons
export {
  type FailedRunRecord,
  type FailureLesson,
  isActive,
  type LessonText,
  marksOf,
  shortId as shortLessonId,
  TEAM_FILE,
} from './lessons/lesson';
export { type LessonChanges } from './lessons/written';
export { verdictOn } from './lessons/outcomes';
export { searchAmong } from './lessons/search';
export { getFailureLessonStore } from './lessons/store';
export { shouldDistilAfter } from './run/learning/distilling';
export type { Exchanged } from './lessons/team/exchange';

// Other agents' hooks
export { AGENT_NAMES, type AgentName, type Answer, replyOf, TIMEOUT_S } from './hooks/agents';
export { answerHook } from './hooks/hook';
export type { HookStatus } from './hooks/install';

// This machine
export { knownFlakes } from './run/check/kept-runs';
export { confinement } from './workers/outside/confinement';
export { freeKeptCopies, KEPT_COPIES, listKeptCopies } from './workspace/checkout/copy/slots';
export { below, followLinks } from './workspace/files/links';
export { assertSandbox } from './workspace/shell/sandbox/sandbox';

// Settings, errors and words
export { type ApprovalAnswer, isApproved, takesComment } from './base/approval';
export { withOwnErrors } from './base/callbacks';
export { loadSettings, saveProvider, saveSetting } from './base/config';
export {
  ERROR_CODES,
  type ErrorCode,
  type ErrorEnvelope,
  EXIT_CODES,
  exitCodeForError,
  isSurfaceError,
  SurfaceError,
  toErrorEnvelope,
} from './base/errors';
export { invalid } from './base/invalid';
export { describeFailure, type Failure, type FaultKind, isPassing, type RepairMode } from './base/failure';
export { parseJsonc } from './base/jsonc';
export { homePath, packagePath } from './base/paths';
export { hasRedaction } from './base/redact';
export { type About, SetUpError, type Topic } from './base/set-up-error';
export { type Caps, type ProviderSettings, type Settings, splitModel } from './base/settings';
export { isSecretPath } from './base/secret-files';
export { checkShape, fields, filledText, invalidValue, quote } from './base/shape';
export { checkSettings, configJsonSchema } from './base/settings-schema';
export { clipMiddle, didYouMean, errnoOf, fenced, formatBytes, listed, messageOf, oneLine, plural } from './base/text';
export { abortable, Deadline, formatDuration, sleep, startTimer, TimedOut } from './base/time';
export { asSurfaceError, envelopeOf, orProblem } from './base/unexpected';
export { MAX_FILE_BYTES, readUserFile } from './base/user-file';

function onFirstUse<Args extends unknown[], Result>(
  load: () => Promise<(...args: Args) => Result | Promise<Result>>,
): (...args: Args) => Promise<Result> {
  // Code loads without a break, so that gets a turn of the event loop to itself.
  return async (...args) => {
    await nextTurn();
    const loaded = await load();
    await nextTurn();
    return loaded(...args);
  };
}
