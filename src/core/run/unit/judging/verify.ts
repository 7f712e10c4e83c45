import { AttemptFailed, type Failure, rejected } from '../../../base/failure';
import type { Result } from '../../../base/results';
import { clipMiddle } from '../../../base/text';
import type { CheckRun } from '../../../base/verdict';
import { whyUnreadable } from '../../../verdict/judge';
import { failuresOf } from '../../../verdict/outcomes';
import { refusalOf } from '../../../verdict/words';
import { changedPaths, netChanges } from '../../../workspace/checkout/changes';
import { Copy } from '../../../workspace/checkout/copy/copy';
import { type Check, distinct } from '../../check/check';
import { baseFailing, judgeBeforeWork, judgeWork, type Ruling, rulingOnBase } from '../../check/judge-work';
import { owedBy } from '../../check/owed';
import { testChangesIn } from '../../check/test-changes';
import type { WorkDone } from '../../record/events';
import { format } from '../work/format';
import { noteProgress, refusalOfRemovals, withShortfall } from './mending';
import { pastObjections } from './objections';
import { completesGroup, isRevision, isWriter } from '../../schedule/step-groups';
import type { Unit } from '../unit';

const CHECK_OUTPUT_CHARS = 1000;

/** What a unit's checks add to its result. */
export type Verified = Pick<WorkDone, 'verdict' | 'checked' | 'testEdits' | 'oldTestsPass'>;

type Parts = Pick<Unit, 'task' | 'attempts' | 'checkout' | 'checker' | 'benchIn' | 'slots' | 'log'>;

/** Checks the base where that can matter, before a model is paid. Gives a result if that leaves nothing to do. */
export async function lookAtBase(unit: Parts): Promise<Verified | undefined> {
  const { task, attempts, checkout, checker, log } = unit;
  const { step, checks, judgedBy } = task;
  if (judgedBy.length === 0 || log.state.job.known) return undefined;
  const bench = unit.benchIn(checkout);
  const { deadline } = attempts.current;
  const ruling = step.checkFirst && (await deadline.paused(judgeBeforeWork(checker, checks, bench)));
  if (ruling && !ruling.failure && !step.prove) return verified(ruling);
  const isReviewer = step.agent === 'reviewer';
  const bases: [Check, CheckRun][] = [];
  for (const check of isReviewer ? [] : judgedBy) {
    const base = await deadline.paused(checker.bases.prepare(check, bench, isInCompany(unit) && !check.namesUnit));
    if (base) bases.push([check, base]);
  }
  if (ruling && ruling.failure) {
    attempts.ruling = ruling;
    attempts.given = ruling.failure;
    attempts.failing = await failingIn(unit, ruling.failure);
    attempts.climb.reach(ruling);
  } else if (bases.length > 0 && netChanges(checkout.changes).length === 0) {
    attempts.climb.reach(rulingOnBase(bases));
  }
  return undefined;
}

/** Gives a unit of a list of findings those that its file has now, which earlier work may have mended. */
export async function lookAtFindings(unit: Parts & Pick<Unit, 'findings'>): Promise<void> {
  const { task, checkout, findings } = unit;
  if (!task.checks.some(({ listsFindings }) => listsFindings)) return;
  const all = await findings.in(unit.benchIn(checkout), task.step, isInCompany(unit));
  task.findings = all.filter(({ file }) => file === task.id.unit);
  task.prompt = task.freshPrompt(task.findings);
}

async function failingIn({ task, checker, checkout }: Parts, { command }: Failure): Promise<Result[]> {
  const check = task.step.byFile !== undefined && task.checks.find((one) => one.command === command);
  const run = check && checker.runner.saidOf(check, await checkout.treeId());
  return run && !whyUnreadable(run) ? failuresOf(run) : [];
}

/** Throws unless the work in the unit's checkout passes all that judges it there. */
export async function verify(unit: Unit): Promise<Verified> {
  const { task, attempts, access, checkout, checker, log } = unit;
  const { step } = task;
  const [refused] = access.files.refusedByDisk;
  if (refused !== undefined) {
    const message = `The disk refused a write to ${refused}.`;
    throw rejected('guard', message);
  }
  const removal = refusalOfRemovals(unit);
  if (removal) throw new AttemptFailed(removal);
  const { known } = log.state.job;
  await attempts.current.deadline.paused(checker.setup.inCheckout(step, task.id, checkout));
  await format(unit);
  const judged = await attempts.current.deadline.paused(
    judgeWork(checker, checksDue(unit), unit.benchIn(checkout), {
      proves: isWriter(step),
      reviewsTests: step.testEdits === 'review',
      baseFor: known && ((check) => baseFailing(check, known)),
    }),
  );
  const held = withShortfall(unit, judged);
  if (held.failure) noteProgress(unit, held.verdict);
  const ruling = await pastObjections(unit, held);
  attempts.ruling = ruling;
  attempts.climb.reach(ruling);
  const tampered = [...access.tampered];
  access.tampered.clear();
  // With no model to re-prompt, a failed check can only mean running the command again.
  if (ruling.failure) throw new AttemptFailed(step.agent ? ruling.failure : { ...ruling.failure, source: 'command' });
  if (task.checks.length > 0 && tampered.length > 0) {
    const message = 'The check does not count, because files that define it were changed.';
    throw new AttemptFailed(refusalOf(message, [], `Put back: ${tampered.join(', ')}`));
  }
  const problems = await editorProblems(unit);
  if (problems) throw new AttemptFailed(problems);
  const isWork = isWriter(step) || ruling.output !== '' || (step.agent && task.saveAs !== undefined);
  return isWork && completesGroup(log.state, step) ? verified(ruling) : { testEdits: ruling.testEdits };
}

/** Whether the unit's checks of the whole project wait for its landing, where one run of them serves a group of units. */
export function sharesChecks(unit: Parts): boolean {
  const { task, checkout, log } = unit;
  return isInCompany(unit) && !task.step.prove && testChangesIn(checkout.changes, log.blobs).touched.size === 0;
}

/** The checks of others that the unit's changes could break. Those of a sweep of answers or commands wait for the run's end. */
export function checksOwed({ task: { id, step }, checkout, log }: Pick<Unit, 'task' | 'checkout' | 'log'>): Check[] {
  const isWhole = completesGroup(log.state, step) || isRevision(log.state, step);
  if (!isWhole || (step.forEach && !isWriter(step) && !(checkout instanceof Copy))) return [];
  return owedBy(log, checkout.root, id, checkout.changes);
}

function isInCompany({ checkout, slots, log }: Parts): boolean {
  return !log.state.job.branch?.isPerUnit && checkout instanceof Copy && slots.concurrency > 1 && !checkout.endTurn;
}

/** A copy that lacks what other units have landed cannot be held to their checks until it lands itself. */
function checksDue(unit: Parts): Check[] {
  const { task, checkout } = unit;
  const isBehind = checkout instanceof Copy && checkout.isBehind && !isRevision(unit.log.state, task.step);
  const checks = distinct([...task.checks, ...(isBehind ? [] : checksOwed(unit))]);
  const hasWhole = checks.some(({ namesUnit }) => !namesUnit);
  return hasWhole && sharesChecks(unit) ? checks.filter(({ namesUnit }) => namesUnit) : checks;
}

function verified({ verdict, output, testEdits, oldTestsPass }: Ruling): Verified {
  return { verdict, checked: output ? clipMiddle(output, CHECK_OUTPUT_CHARS) : undefined, testEdits, oldTestsPass };
}

async function editorProblems({ task, attempts, checkout, inspect, benchIn, log }: Unit): Promise<Failure | undefined> {
  const { inspected, inputs } = log.state.job;
  if (!inspected || !isWriter(task.step)) return undefined;
  const changed = changedPaths(attempts.changes);
  const problems = await inspect?.({ inputs, changed }, attempts.current.deadline.signal);
  return problems
    ? refusalOf('The check found problems in the editor.', [], benchIn(checkout).shell.shown(problems))
    : undefined;
}
