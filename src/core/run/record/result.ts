import type { ErrorCode } from '../../base/errors';
import { isPassing } from '../../base/failure';
import type { Usage } from '../../providers/ledger';
import { plural } from '../../base/text';
import { nameOf, type Verdict } from '../../base/verdict';
import { mapLists } from '../../verdict/verdict';
import { failureGroups } from './causes';
import { type Forecast, forecastOf } from './forecast';
import { modelTallies } from './tallies';
import type { FailureGroup, ModelTally } from './totals';
import { type EndStatus, labelOf, type PassedOver, type RunError } from './events';
import { outputOf, type RunState, type StepState, testEditsIn, type WorkStatus } from './state';
import { type BranchResult, branchResults } from './unit-branches';
import { hasVerdict, verdictIn, withAdded } from './verdicts';

export interface RunResult {
  runId: string;
  status: RunState['status'];
  usage: Usage;
  steps: StepResult[];
  /** Present while units of a `forEach` have yet to be tried. */
  forecast?: Forecast;
  /** The failed units of `forEach` steps, by cause. Absent if there are none. */
  groups?: FailureGroup[];
  /** What each model solved and cost. Absent if none was called. */
  models?: ModelTally[];
  /** For a run on a branch. */
  branch?: { name: string; base: string; commits: number };
  /** In place of `branch`, where each unit gets its own. */
  branches?: BranchResult[];
  /** Present unless the run succeeded or is paused. */
  error?: RunError;
}

/** `done`, `failed` and `skipped` count units. */
export interface StepResult {
  id: string;
  status: WorkStatus;
  output: string;
  done: number;
  failed: number;
  skipped: number;
  /** How many of the done are writers that changed nothing. */
  unchanged: number;
  /** What the checks say of its work, and of the steps that it added. The level is that of the weakest unit. */
  verdict?: Verdict<string>;
  /** For a list of findings: how many there were when it began, and how many are left. */
  findings?: StepState['findings'];
  /** For a paused step: how many units wait for a resume. */
  left?: number;
  /** Files that a `forEach` matched and could not use. */
  passedOver?: PassedOver[];
  /** With `testEdits: review`: the existing tests that it, or the steps that it added, changed. */
  testEdits?: string[];
  /** Whether the check passes with those tests as they were. */
  oldTestsPass?: boolean;
}

/** Where several apply, the first wins. Any other code is more telling than `run_failed`. */
const PRECEDENCE: ErrorCode[] = [
  'cancelled',
  'budget_exhausted',
  'provider_unavailable',
  'approval_required',
  'guardrail_blocked',
];

// A hint names no command, since each surface has its own.
const USUAL_HINT = "Look at the run's failures for the cause. Resuming tries what is left again.";
const HINTS: Partial<Record<ErrorCode, string>> = {
  approval_required: 'Resuming asks again. In auto mode, repairs need no approval.',
  guardrail_blocked: 'Look at the files and the prompt of that unit before you run it again.',
  dependency_missing: 'Install the program, then resume.',
  path_not_allowed: 'Keep saveAs inside the workspace, and out of .git and .darn.',
};

export function resultOf(state: RunState): RunResult {
  const { runId, status, usage, error } = state;
  const all = [...state.steps.values()];
  const steps = all.map((step): StepResult => {
    const { step: definition, done, failed, skipped, unchanged, passedOver } = step;
    const { id } = definition;
    const isReviewed = definition.testEdits === 'review';
    const family = withAdded(state, step);
    const edits = testEditsIn(family);
    const tests = (isReviewed || edits.testEdits.length > 0) && edits;
    const verdict = hasVerdict(family) && { verdict: mapLists(verdictIn(family), (items) => items.map(nameOf)) };
    const counts = {
      done,
      failed,
      skipped,
      unchanged,
      ...(step.isPaused && { left: step.units.size - done - failed - skipped }),
      ...(step.findings && { findings: step.findings }),
      ...(passedOver.length > 0 && { passedOver }),
    };
    return { id, status: step.status, output: outputOf(step), ...counts, ...verdict, ...tests };
  });
  const { branch } = state.job;
  const forecast = forecastOf(state);
  const groups = failureGroups(state);
  const models = modelTallies(state);
  return {
    runId,
    status,
    usage: { ...usage },
    steps,
    ...(forecast && { forecast }),
    ...(groups.length > 0 && { groups }),
    ...(models.length > 0 && { models }),
    ...(branch?.isPerUnit && { branches: branchResults(state) }),
    ...(branch &&
      !branch.isPerUnit && { branch: { name: branch.name, base: branch.base, commits: state.commits.length } }),
    ...(error && { error }),
  };
}

/**
 * How a run whose steps have all ended came out. `abort` is what ended it from outside, if anything did,
 * and `open` a question that nobody was there to answer.
 */
export function endingOf(state: RunState, abort?: RunError, open?: RunError): { status: EndStatus; error?: RunError } {
  const steps = [...state.steps.values()];
  const unfinished = steps.filter(({ status }) => status !== 'done');
  // A step that was put back with its plan comes before the one that failed, which is the more telling.
  const errors = unfinished.toSorted((a, b) => Number(b.failed > 0) - Number(a.failed > 0)).flatMap(errorsOf);
  if (abort && unfinished.length > 0) errors.unshift(abort);
  if (open) errors.push(open);
  const foremost = PRECEDENCE.flatMap((code) => errors.filter((one) => one.code === code));
  const error = foremost[0] ?? errors.find(({ code }) => code !== 'run_failed') ?? errors[0];
  if (!error) return { status: steps.some(({ isPaused }) => isPaused) ? 'paused' : 'succeeded' };
  if (error.code === 'cancelled') return { status: 'cancelled', error };
  const stops: ErrorCode[] = ['budget_exhausted', 'provider_unavailable', 'approval_required', 'session_unavailable'];
  return { status: stops.includes(error.code) ? 'stopped' : 'failed', error };
}

/** One error for each way in which a step fell short. An optional step may fall short, but not of the spend cap. */
function errorsOf({ step, status: own, units, error, reason }: StepState): RunError[] {
  if (own === 'pending') return [];
  if (step.optional) return error?.code === 'budget_exhausted' ? [error] : [];
  const failed = [...units.values()].filter(({ status }) => status === 'failed');
  const errors = [...new Set(failed.map(({ code }) => code ?? 'run_failed'))].map((code): RunError => {
    const alike = failed.filter((unit) => (unit.code ?? 'run_failed') === code);
    const { name = '', failure, reason: why, hint } = alike[0] ?? {};
    const others = alike.length > 1 ? ` and ${plural(alike.length - 1, 'other unit')}` : '';
    const message = [`"${labelOf({ step: step.id, unit: name })}"${others} failed.`, failure?.message, why];
    return {
      code,
      message: message.filter(Boolean).join(' '),
      hint: HINTS[code] ?? hint ?? USUAL_HINT,
      retryable: isPassing(failure?.kind),
    };
  });
  // Why the step ended early matters as much as what failed before it did.
  if (error?.code === 'run_failed' && errors[0]) errors[0].message += ` ${error.message}`;
  if (error) errors.push(error);
  const skipped: RunError = {
    code: 'run_failed',
    message: `"${step.id}" was skipped. ${reason}`,
    hint: USUAL_HINT,
    retryable: false,
  };
  return errors.length > 0 ? errors : [skipped];
}
