import type { Settings } from '../../base/settings';
import { findingsCommandsOf } from '../../pipeline/pipeline';
import type { Checkout } from '../../workspace/checkout/checkout';
import type { Checkouts } from '../../workspace/checkout/checkouts';
import { ProtectedFiles } from '../../workspace/protect/protected-files';
import type { GuardedShell } from '../../workspace/shell/guarded-shell';
import type { Bench } from '../check/check';
import { stepsOwed } from '../check/owed';
import type { Checker } from '../check/stage';
import type { RunStep, UnitId } from '../record/events';
import type { RunLog } from '../record/log';
import type { RunState } from '../record/state';
import type { Host } from '../request/host';
import type { Run } from '../run';
import { Access } from './work/access';
import { agentAccessOf } from './work/agent-access';
import { Attempts } from './attempts';
import type { Commits } from './landing/commits';
import type { Findings } from '../schedule/findings';
import type { Learning } from '../learning/learning';
import { ModelCalls } from './work/model-calls';
import { Questions } from '../asking/questions';
import { describeRules } from './work/rules';
import { shellFor } from './work/shell';
import type { Slots } from '../schedule/slots';
import { isWriter } from '../schedule/step-groups';
import { type Outline, outlineOf, type Task, taskOf } from './task';
import { checkTemplates } from '../schedule/values';

/** The parts of one unit while it is worked on. Each stage of its life picks the few that it uses. */
export interface Unit {
  task: Task;
  attempts: Attempts;
  log: RunLog;
  settings: Settings;
  checkout: Checkout;
  /** Its agent's way to the checkout's files and commands. */
  access: Access;
  /** What its agent is told that it may change and run. */
  rules: string;
  calls: ModelCalls;
  questions: Questions;
  lessons: Pick<Learning, 'advise'>;
  /** What the user has said for the units of this pass. */
  hint?: string;
  checker: Checker;
  findings: Findings;
  /** Where its checks and commands run: in its checkout or, at landing, in another. */
  benchIn: (checkout: Checkout) => Bench;
  inspect?: Host['inspect'];
  slots: Slots;
  checkouts: Pick<Checkouts, 'land' | 'turns'>;
  commits?: Commits;
}

/** Wires a unit together. Throws a `SurfaceError`, before anything is spent, if its file or `saveAs` cannot be used. */
export function openUnit(run: Run, step: RunStep, id: UnitId, checkout: Checkout, slots: Slots): Unit {
  const { log, host, fallback, checker, checkouts, commits } = run;
  const { settings, isUnsaved, newProblems, inspect } = host;
  const { state, blobs } = log;
  const attempts = new Attempts(log, id, checkout);
  const questions = new Questions(run.approvals, id, state.job.mode, () => attempts.current.deadline);
  const calls = new ModelCalls({ id, models: run.modelsOf(step), settings, fallback, log, approve: questions.approve });

  const outline = outlineOf(log, step, id);
  const protectedFiles = isWriter(step) ? protectionOf(state, step, outline, checkout) : undefined;
  const shellIn = (tree: Checkout): GuardedShell => shellFor(run, step, tree, protectedFiles);
  const benchIn = (tree: Checkout): Bench => ({ id, checkout: tree, shell: shellIn(tree), protectedFiles });
  const shell = shellIn(checkout);
  const allowed = [...new Set([...(step.allow ?? []), ...outline.checks])];
  const report = (text: string): void => log.emit({ type: 'activity', ...id, text });
  const access = new Access({
    checkout,
    blobs,
    shell,
    protectedFiles,
    allowed,
    checks: outline.checks,
    beforeCheck: () => attempts.current.deadline.paused(checker.setup.inCheckout(step, id, checkout)),
    questions,
    report,
    isUnsaved,
    newProblems,
  });
  const rights = { only: outline.only, allowed, isChecked: outline.checks.length > 0, isSandboxed: shell.isSandboxed };
  const rules = step.agent ? describeRules(step, rights) : '';

  const task = taskOf(log, step, id, checkout.root, access.files);
  const own = { task, attempts, checkout, access, rules, calls, questions, benchIn, slots };
  const unit = {
    ...own,
    log,
    settings,
    lessons: run.learning,
    hint: run.sweep.hint,
    checker,
    findings: run.findings,
    inspect,
    checkouts,
    commits,
  };
  if (step.agent) calls.agentAccess = agentAccessOf(unit, host, checkouts);
  return unit;
}

function protectionOf(
  state: RunState,
  step: RunStep,
  { file, hasFailingTests, checks, only }: Outline,
  checkout: Checkout,
): ProtectedFiles {
  const { protect, testEdits } = step;
  const isListedByCheck = findingsCommandsOf(step).length > 0;
  const others = stepsOwed(state).filter((other) => other.step.id !== step.id);
  return new ProtectedFiles({
    root: checkout.root,
    checks: [...checks, ...others.flatMap((other) => checkTemplates(state, other.step.check))],
    protect,
    only,
    mayEditTests: testEdits === 'review',
    exempt: isListedByCheck ? undefined : file,
    ownTest: hasFailingTests ? undefined : file,
    mendsFindings: (isListedByCheck && !hasFailingTests) || state.job.inspected,
    isOwn: (path) =>
      state.isMadeByRun.get(path) ?? checkout.changes.find((change) => change.path === path)?.before === null,
  });
}
