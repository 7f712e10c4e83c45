import type { ApprovalAnswer, ApprovalRequest } from '../../base/approval';
import type { ErrorCode, ErrorEnvelope } from '../../base/errors';
import type { Failure, RepairMode, RepairStrategy } from '../../base/failure';
import { formatDuration } from '../../base/time';
import type { Named, Verdict } from '../../base/verdict';
import type { Pipeline, Step } from '../../pipeline/pipeline';
import type { GateState } from '../../providers/gate-state';
import type { TokenUsage } from '../../providers/provider';
import type { Caps, Isolation } from '../../base/settings';
import type { FileChange } from '../../workspace/checkout/changes';
import type { StagedChange } from '../../workspace/checkout/staged';
import type { Vanished } from '../../workspace/checkout/vanished';
import type { Rights } from '../request/rights';
import type { RunSummary } from './totals';

/** Everything that happens in a run. The journal stores these, and every view is built from them. */
export type RunEvent = EventBody & { at: number };

export type EventOf<Type extends RunEvent['type']> = Extract<RunEvent, { type: Type }>;

export type EventBody =
  | { type: 'run-started'; version: number; runId: string; workspace: string; job: RunSpec }
  | { type: 'run-resumed'; mode: RepairMode; caps?: Caps; /** Only these are to be tried again. */ units?: UnitId[] }
  // From here on the run has other steps, inputs or checks.
  | { type: 'job-changed'; job: RunSpec }
  | ({ type: 'step-started'; step: string } & Listing)
  // The step goes on file by file, with this many at once unless it says otherwise.
  | { type: 'step-divided'; step: string; concurrency: number }
  | { type: 'findings-counted'; step: string; left: number }
  | ({ type: 'unit-started' } & UnitId)
  | ({ type: 'attempt-started'; number: number; strategy?: RepairStrategy } & UnitId)
  | ({ type: 'activity'; text: string; /** It is still at it, after this long. */ forMs?: number } & UnitId)
  | ({ type: 'check-ran' } & CheckRecord & UnitId)
  | ({ type: 'called'; model: string; usage: TokenUsage; costUsd: number | null } & Partial<UnitId>)
  | ({ type: 'resent'; strategy: 'retry-tool'; failure: Failure; waitMs: number } & UnitId)
  | ({ type: 'model-switched'; strategy: 'switch-model'; from: string; to: string; failure: Failure } & UnitId)
  | { type: 'gate-changed'; gate: GateState }
  | { type: 'approval-asked'; request: PendingApproval }
  | { type: 'approval-answered'; id: string; decision: ApprovalAnswer['decision'] }
  | ({ type: 'lessons-given'; lessons: GivenLesson[] } & UnitId)
  | ({
      type: 'file-changed';
      change: FileChange;
      /** Units whose commands ran beside its own. */ beside?: UnitId[];
    } & UnitId)
  | ({ type: 'folder-changed'; change: FileChange; beside?: UnitId[] } & UnitId)
  | ({ type: 'index-changed'; changes: StagedChange[] } & UnitId)
  | ({ type: 'ignored-vanished'; files: Vanished[] } & UnitId)
  | ({ type: 'files-restored'; paths: string[]; folders?: string[] } & UnitId)
  // Changes in a copy, which have yet to land. With `isFresh` they replace those before.
  | ({ type: 'copy-changed'; changes: FileChange[]; isFresh?: boolean } & UnitId)
  // Changes in a copy that never reached the workspace.
  | ({ type: 'changes-discarded'; changes: FileChange[] } & UnitId)
  // A finished step of a plan or a review is put back with the rest. Unless that failed, its work can be used again.
  | ({ type: 'work-withdrawn'; reason: string; then: 'fail' | 'pause' | 'resume' } & UnitId)
  | { type: 'work-reverted'; units: UnitId[]; paths: string[]; redo: boolean }
  | ({ type: 'attempt-ended'; failure?: Failure; /** For `readTranscript`. */ transcript?: string } & UnitId)
  | ({ type: 'unit-ended' } & UnitId & UnitOutcome)
  | {
      type: 'step-ended';
      step: string;
      reason?: string;
      error?: RunError;
      /** It left units for later. */ paused?: true;
    }
  | ({ type: 'setup-ran' } & SetupRun)
  // This commit replaces all that the run has made.
  | { type: 'squashed'; commit: string }
  | { type: 'notice'; text: string }
  | {
      type: 'run-ended';
      status: EndStatus;
      error?: RunError;
      resumeAt?: number;
      /** Where its branch stands. */ commit?: string;
    }
  | {
      type: 'run-undone';
      paths: string[];
      whole: boolean;
      /** By path, the hashes of files that had hunks reverted. */ mixes?: Record<string, string>;
    }
  | { type: 'run-reapplied'; paths: string[] };

/** `unit` is a file's path, a short form of an item's line, or empty for a step with no `forEach`. */
export interface UnitId {
  step: string;
  unit: string;
}

/** A step's units, as they were found when it started. */
export interface Listing {
  units: string[];
  passedOver: PassedOver[];
  /** For a list of lines: the blob that holds each unit's item, whole. */
  items?: string;
  /** Present if some of them are no files. */
  noun?: 'item';
}

export interface PendingApproval extends ApprovalRequest, UnitId {
  /** Unique within the run. */
  id: string;
  runId: string;
  runName?: string;
  inputs?: Record<string, string>;
  workspace?: string;
}

/** One run of a check, in brief. */
export interface CheckRecord {
  command: string;
  /** The id of the tree that it ran on. */
  tree: string;
  exitCode: number;
  testsRun?: number;
  /** How many tests and findings failed. */
  failed: number;
  ms: number;
}

/** What a good attempt gives. */
export interface WorkDone {
  output: string;
  /** The blob that holds the output as data, where a command needs it and `output` is cut or redacted. */
  data?: string;
  /** A writer that changed nothing. Its output says why. */
  unchanged?: boolean;
  /** Absent where there is no work to judge, as for an answer with no check. */
  verdict?: Verdict;
  /** What its checks printed as they passed. */
  checked?: string;
  /** The existing tests that it changed, and whether its checks pass with those as they were. */
  testEdits?: string[];
  oldTestsPass?: boolean;
  /** Steps that a planner or a reviewer adds. They share this event so that no cut of the journal can part them. */
  added?: RunStep[];
}

export interface UnitOutcome extends Partial<WorkDone> {
  status: 'done' | 'failed' | 'skipped';
  failure?: Failure;
  /** Why it was skipped, or why repairs ended. */
  reason?: string;
  /** How a failed unit bears on the run's exit code. */
  code?: ErrorCode;
  hint?: string;
  /** How many of its checks it passed in its last attempt. */
  stage?: number;
  /** It failed, but mended some findings and broke nothing, so its changes stay. */
  isKept?: boolean;
  /** Its commit, in a run on a branch. */
  commit?: string;
  /** Its own branch, where each unit gets one, and how large the change on it is. */
  branch?: string;
  size?: { files: number; added: number; removed: number };
  /** Its changes, if they wait in a copy for the rest of its plan, or went to its own branch. */
  unlanded?: FileChange[];
}

/** All that is needed to carry a run out, or on. */
export interface RunSpec {
  pipeline: Pipeline;
  /** The pipeline's file, if it has one. */
  path?: string;
  /** A name for the run, where the pipeline's own says too little. */
  title?: string;
  inputs: Record<string, string>;
  mode: RepairMode;
  /** Caps that were given for this run, over those of the configuration. They hold until a resume gives others. */
  caps?: Caps;
  /** The commands behind `check: auto`. */
  check?: string | string[];
  /** What was given for its writers, over the pipeline's own keys. A follow-up keeps it. */
  rights?: Rights;
  /** Stands in for each step's own `setup`. */
  setup?: string;
  /** The `setup` that the project's own file named when the run began. */
  projectSetup?: string;
  /** Stands in for each step's own, and for the setting. */
  isolation?: Isolation;
  /** Every step runs in the sandbox, whatever it says itself. */
  sandbox?: boolean;
  /** What passes is committed to this branch, and the user's files are left alone. */
  branch?: BranchSpec;
  /** The lines that stand in for a step's `forEach`, by its id. */
  items?: Record<string, string[]>;
  /** For a merge: the runs whose branches it joins. */
  shards?: RunSummary[];
  /** What was failing before the work: that of a merge's shards, or that which a failed `verify` judged. */
  known?: Named[];
  /** It judges work that somebody else did, and writes nothing. `accept` names the tests that may be weakened. */
  verifies?: { base?: string; accept?: string[] };
  /** The host's `inspect` judges each writer too. */
  inspected?: boolean;
  /** Files, folders or globs that stand in for each `forEach`. */
  files?: string[];
  /** `index` counts from 1. */
  shard?: { index: number; count: number };
  /** What an earlier run did, when this one follows it up, and the user's hint. */
  background?: string;
}

/** How dependencies were installed in the workspace, so that an undo can do it the same way. */
export interface SetupRun {
  command: string;
  sandbox?: { network: boolean };
  hiddenEnv: string[];
}

export interface BranchSpec {
  name: string;
  /** The commit that it starts from. */
  base: string;
  /** The name holds values, and each unit that passes gets a branch of its own from the base. */
  isPerUnit?: boolean;
  /** It was there before the run, which follows up the one that made it. */
  existed?: boolean;
  /** The run's commits are made one, each time that it ends. */
  squashes?: boolean;
}

export type RunStep = Step & {
  /** The planner or reviewer that added it. Its prompt is then a model's text, and no template. */
  addedBy?: string;
  /** The check that will judge its work later. That check's files are protected from it already. */
  judgedBy?: Step['check'];
  /** How often the work under review has been sent back. */
  round?: number;
};

/** `stopped` is a run that ended early for want of a model, money, approval or disk; `paused` one that was told to. */
export type EndStatus = 'succeeded' | 'paused' | 'failed' | 'stopped' | 'cancelled';

export type RunError = ErrorEnvelope['error'];

export interface PassedOver {
  path: string;
  reason: string;
}

export interface GivenLesson {
  id: string;
  title: string;
}

export function describeActivity({ text, forMs }: { text: string; forMs?: number }): string {
  return forMs ? `${text}, for ${formatDuration(forMs)} now` : text;
}

/** How a unit is named to the user and to the repair budget. */
export function labelOf({ step, unit }: UnitId): string {
  return unit ? `${step} › ${unit}` : step;
}

/** In the notice that finished work is gone. That notice ends when the work is back. */
export const SINCE_REVERTED = 'has since been reverted';
