import type { Failure, RepairStrategy } from '../../base/failure';
import type { GateState } from '../../providers/gate-state';
import type { Usage } from '../../providers/ledger';
import type { Blobs } from '../../workspace/checkout/blobs';
import type { StagedChange } from '../../workspace/checkout/staged';
import type { Vanished } from '../../workspace/checkout/vanished';
import { type FileChange, netChanges } from '../../workspace/checkout/changes';
import type {
  EndStatus,
  GivenLesson,
  PendingApproval,
  UnitId,
  RunSpec,
  PassedOver,
  RunError,
  RunStep,
  SetupRun,
  UnitOutcome,
} from './events';

/** A run as its events leave it. Only the reducer changes it. */
export interface RunState {
  runId: string;
  workspace: string;
  name: string;
  job: RunSpec;
  /** `interrupted` is a run whose process died. */
  status: 'running' | 'interrupted' | EndStatus;
  startedAt: number;
  /** The time of its last event, until it has ended. */
  updatedAt: number;
  /** How long it has worked, without the pauses between its end and a resume. */
  activeMs: number;
  pauses: { from: number; to: number }[];
  /** When it waited for the user's answers. */
  questions: { from: number; to: number }[];
  steps: Map<string, StepState>;
  usage: Usage;
  usageByModel: Map<string, Usage>;
  /** Where it stood each time that it ended. */
  sweeps: Sweep[];
  /** On a branch: the commits that it made, in order. */
  commits: string[];
  /** Where it left its branch when it last ended. */
  publishedCommit?: string;
  /** Every change, in order. `netChanges` gives those that people care about. */
  changes: RecordedChange[];
  /** What its commands did to git's index. */
  staged: StagedChange[];
  /** The ignored files that its commands removed, until they are brought back. */
  vanished: (Vanished & UnitId)[];
  /** By command. */
  setups: Map<string, SetupRun>;
  /** For each path that it has changed, whether it made it. */
  isMadeByRun: Map<string, boolean>;
  approvals: Map<string, PendingApproval>;
  gates: Map<string, GateState>;
  /** Titles by id. */
  lessons: Map<string, string>;
  notices: string[];
  error?: RunError;
  /** When the provider that stopped the run said that it would answer again. */
  resumeAt?: number;
  undone: boolean;
}

/** Counts of the units of `forEach` steps. */
export interface Sweep {
  endedAt: number;
  done: number;
  failed: number;
  left: number;
}

export type WorkStatus = 'pending' | 'running' | UnitOutcome['status'];

interface Timed {
  startedAt?: number;
  endedAt?: number;
  usage: Usage;
}

export interface StepState extends Timed {
  step: RunStep;
  status: WorkStatus;
  /** Its own `needs`, and the steps that those have added. */
  needs: string[];
  /** Empty until it starts. */
  units: Map<string, UnitState>;
  done: number;
  failed: number;
  skipped: number;
  /** How many of the done are writers that changed nothing. */
  unchanged: number;
  passedOver: PassedOver[];
  /** What its units are called. */
  noun: 'file' | 'item';
  /** Its units are fixed. */
  isListed: boolean;
  /** The blobs that hold its items. A later list adds to an earlier one. */
  lists: string[];
  /** It has `byFile`, and has gone on file by file. */
  isDivided?: boolean;
  /** For a list of findings: how many there were, and are. */
  findings?: { first: number; left: number };
  /** It left units for a resume. */
  isPaused: boolean;
  /** Why it was skipped or cut short. */
  reason?: string;
  error?: RunError;
}

export interface UnitState extends Timed, Omit<UnitOutcome, 'status' | 'added' | 'unlanded'> {
  name: string;
  status: WorkStatus;
  /** What it is doing or waiting for now. */
  activity?: string;
  attempts: AttemptState[];
  /** How many changes the run had made when it started. */
  changesBefore?: number;
  changes: RecordedChange[];
  staged: StagedChange[];
  /** While it runs in a copy: what it has changed there so far. */
  draft?: FileChange[];
  /** Its work, if that waits in a copy for the rest of its plan. */
  unlanded?: FileChange[];
  /** Work that was good, and was put back only because the rest of its plan was cut short. */
  withdrawn?: { changes: FileChange[]; output: string };
  lessons: GivenLesson[];
}

export interface AttemptState extends Timed {
  /** 0 for the first try, then the number of the repair. */
  number: number;
  strategy?: RepairStrategy;
  /** The last model that it called. */
  model?: string;
  failure?: Failure;
  /** The blob that holds the conversation. Kept for repairs and failed attempts. */
  transcript?: string;
  /** Faults mended at the call, free of budget. */
  mends: Mend[];
}

export type Mend = { at: number; failure: Failure } & (
  { strategy: 'retry-tool'; waitMs: number } | { strategy: 'switch-model'; from: string; to: string }
);

/**
 * How a file on disk compares with a run's work: as the run left it, as it found it, with some hunks reverted, with
 * other edits beside or over the work, or with other edits and none of the work.
 */
export type Condition = 'after' | 'before' | 'mixed' | 'edited' | 'edited-back';

export interface RecordedChange extends FileChange {
  /** Only in a run that `asOnDisk` gave. */
  condition?: Condition;
  /** The hash of what an undo replaced, if the user had reverted some hunks before it. */
  undoneFrom?: string;
  /** Put back, because its unit failed or the user undid it. */
  reverted?: boolean;
  /** It was the user who undid it. */
  isUndone?: boolean;
  /** The user has reverted it, and has said what is to come of that. */
  isDismissed?: boolean;
  /** All the units whose commands were running, if several were. */
  sharedWith?: UnitId[];
}

/** The writes that still stand. */
export function standing(changes: RecordedChange[]): RecordedChange[] {
  return changes.filter((change) => !change.reverted);
}

/** How many finished units have had all their work taken back by the user. */
export function countPutBack({ changes, steps }: RunState): number {
  const paths = new Set(changes.filter((change) => change.isUndone || change.isDismissed).map(({ path }) => path));
  if (paths.size === 0) return 0;
  for (const { path } of standing(changes)) paths.delete(path);
  const isPutBack = (unit: UnitState): boolean => {
    const files = netChanges(unit.changes);
    return unit.status === 'done' && files.length > 0 && files.every(({ path }) => paths.has(path));
  };
  return [...steps.values()].flatMap(({ units }) => [...units.values()]).filter(isPutBack).length;
}

/** The run's commits that reached its branch. One that git refused to move the branch to is journalled all the same. */
export function commitsOnBranch({ commits, publishedCommit, job }: RunState): string[] {
  if (job.branch?.isPerUnit || publishedCommit === undefined) return commits;
  const last = commits.indexOf(publishedCommit);
  if (last >= 0) return commits.slice(0, last + 1);
  return publishedCommit === job.branch?.base ? [] : commits;
}

export function vanishedOf({ vanished }: RunState, { step, unit }: UnitId): Vanished[] {
  return vanished.filter((file) => file.step === step && file.unit === unit);
}

export function unitOf({ steps }: RunState, { step, unit }: UnitId): UnitState | undefined {
  return steps.get(step)?.units.get(unit);
}

export function isResumable({ status, undone, job }: RunState): boolean {
  return status !== 'running' && status !== 'succeeded' && !undone && !job.verifies;
}

/** The journal of a run that died leaves its work marked as running. */
export function shownStatus(run: RunState, status: WorkStatus): WorkStatus | 'interrupted' {
  return status === 'running' && run.status !== 'running' ? 'interrupted' : status;
}

/** Counts of units. A step that has not started counts as one. */
export function progressOf({
  steps,
}: Pick<RunState, 'steps'>): Record<'total' | 'done' | 'failed' | 'skipped' | 'unchanged', number> {
  const progress = { total: 0, done: 0, failed: 0, skipped: 0, unchanged: 0 };
  for (const { units, status, done, failed, skipped, unchanged } of steps.values()) {
    progress.total += status === 'done' ? units.size : Math.max(units.size, 1);
    progress.done += done;
    progress.failed += failed;
    progress.skipped += skipped;
    progress.unchanged += unchanged;
  }
  return progress;
}

/** A step's answer or log. With `forEach`, each file's under its path. */
export function outputOf(step: StepState): string {
  return joined(step, ({ output = '' }) => output);
}

/** As `outputOf`, but whole and unredacted, and of a command only its standard output. */
export function dataOf(step: StepState, blobs: Blobs): string {
  return joined(step, ({ data, output = '' }) => (data ? blobs.get(data).toString() : output));
}

function joined({ units }: StepState, textOf: (unit: UnitState) => string): string {
  const answered = [...units.values()].filter(({ output }) => output !== undefined);
  return answered.map((unit) => (unit.name ? `## ${unit.name}\n\n${textOf(unit)}` : textOf(unit))).join('\n\n');
}

/** The existing tests that these steps changed. `oldTestsPass` is absent if no check was there to say. */
export function testEditsIn(steps: StepState[]): { testEdits: string[]; oldTestsPass?: boolean } {
  const editors = steps.flatMap(({ units }) =>
    [...units.values()].filter((unit) => unit.status === 'done' && unit.testEdits),
  );
  const verdicts = editors.flatMap(({ oldTestsPass }) => oldTestsPass ?? []);
  const testEdits = [...new Set(editors.flatMap((unit) => unit.testEdits ?? []))].sort();
  return { testEdits, ...(verdicts.length > 0 && { oldTestsPass: verdicts.every(Boolean) }) };
}

/** Sets some fields of a part of the state, if there is such a part. */
export function update<Part extends object>(part: Part | undefined, fields: NoInfer<Partial<Part>>): void {
  if (part) Object.assign(part, fields);
}
