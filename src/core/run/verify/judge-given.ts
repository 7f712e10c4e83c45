import { join } from 'node:path';
import { AttemptFailed, type Failure, Interrupted } from '../../base/failure';
import { SetUpError } from '../../base/set-up-error';
import { TimedOut } from '../../base/time';
import type { CheckRun } from '../../base/verdict';
import { whyUnreadable } from '../../verdict/judge';
import { hasPassed } from '../../verdict/outcomes';
import { type FileChange, reversed } from '../../workspace/checkout/changes';
import type { Checkout } from '../../workspace/checkout/checkout';
import { Copy } from '../../workspace/checkout/copy/copy';
import { isCache } from '../../workspace/checkout/copy/listing';
import { removeTree } from '../../workspace/checkout/versions';
import { statOf } from '../../workspace/files/disk';
import { type Project, projectOf } from '../../workspace/project-file';
import type { Check } from '../check/check';
import { Comparison, CopyAtFault } from '../check/comparison';
import { baseFailing, judgeWork, type Ruling } from '../check/judge-work';
import type { RunStep, UnitId } from '../record/events';
import { learnSecrets } from '../request/known-secrets';
import type { Run } from '../run';
import { pastObjections } from '../unit/judging/objections';
import { Slots } from '../schedule/slots';
import { openUnit, type Unit } from '../unit/unit';
import { pastAccepted, withWeakened } from './accept';
import { weakenedByDefinition } from './definitions';

/** Judges the workspace, to which `changes` lead from the base. With no changes given, there is no base. */
export async function judgeGiven(run: Run, step: RunStep, id: UnitId, changes?: FileChange[]): Promise<Ruling> {
  const { log, checkoutChoice, checkouts } = run;
  if (!changes) log.notice(`There is no base, so every failure counts. Commit the files as they were before the work.`);
  const copy = await checkouts.copy(id);
  try {
    copy.startFrom(reversed(changes ?? []));
    const project = projectOf(copy.root);
    copy.write(changes ?? []);
    adopt(run, project);
    if (!(await checkoutChoice.obstacle(step)))
      return await (changes ? judgeInCopy(run, unitIn(run, step, copy)) : judgeAlone(run, unitIn(run, step, copy), []));
  } catch (error) {
    if (!(error instanceof CopyAtFault)) throw error;
    checkoutChoice.avoidCopies(step, error);
  } finally {
    copy.close();
  }
  return judgeAlone(run, unitIn(run, step, checkouts.unwatched(id)), changes ?? []);
}

/** The base says how the work is checked. Only if it has no check does the work. */
function adopt({ log, root }: Run, { check: ofBase, setup }: Project): void {
  const check = log.state.job.check ?? ofBase ?? projectOf(root).check;
  if (!check) {
    const hint = 'Give the command that runs its tests with --check, or as "check" in .darn/project.yaml.';
    throw new SetUpError('not_found', 'No test command was found for this project.', { about: 'check', hint });
  }
  const job = { ...log.state.job, check, projectSetup: setup };
  learnSecrets(root, job);
  log.emit({ type: 'job-changed', job });
  // The journal's copy lacks its secrets.
  log.state.job = job;
}

function unitIn(run: Run, step: RunStep, checkout: Checkout): Unit {
  return openUnit(run, step, checkout.author, checkout, new Slots(1, false));
}

async function judgeInCopy(run: Run, unit: Unit): Promise<Ruling> {
  const { task, checker, checkout, attempts, log } = unit;
  const bench = unit.benchIn(checkout);
  const changes = [...checkout.changes];
  const judged = await judgeWork(checker, task.checks, bench, { proves: true, reviewsTests: true });
  await assertFairCopy(run, unit);
  if (judged.failure?.command) return withBaseNoted(unit, judged, judged.failure);
  const weakened = await weakenedByDefinition(unit, changes);
  const ruling = pastAccepted(withWeakened(judged, weakened), log);
  try {
    return await log.inTime(task.step, (deadline) => {
      attempts.current = { number: 0, deadline };
      return pastObjections(unit, ruling, run.modelsOf(task.step).length > 0);
    });
  } catch (error) {
    const isModelDown = error instanceof Interrupted || error instanceof AttemptFailed || error instanceof TimedOut;
    if (!isModelDown || log.signal.aborted) throw error;
    log.notice(`The inspector could not be asked. ${error.message}`);
    return pastObjections(unit, ruling, false);
  }
}

/** If both fail without naming their failures, nothing says that the work is to blame. */
async function withBaseNoted(
  { task, checker, checkout, benchIn }: Unit,
  ruling: Ruling,
  failure: Failure,
): Promise<Ruling> {
  const check = task.checks.find(({ command }) => command === failure.command) as Check;
  const recall = (changes: FileChange[]): Promise<CheckRun | undefined> =>
    checker.runner.recall(changes, check, benchIn(checkout));
  const work = await recall([]);
  const base = await recall(reversed(checkout.changes));
  const why = work && base && whyUnreadable(base) && whyUnreadable(work);
  if (!why || check.expect === 'pass') return ruling;
  const message = `${failure.message} It fails on the base too, and the two cannot be compared, because ${why}.`;
  return { ...ruling, failure: { ...failure, source: 'command', message } };
}

/** What fails only in a copy fails on its base too, and would pass for an old failure. Throws if the workspace differs. */
async function assertFairCopy(run: Run, { task, checkout, benchIn }: Unit): Promise<void> {
  const { runner } = run.checker;
  const bench = benchIn(checkout);
  for (const check of task.checks) {
    const work = await runner.recall([], check, bench);
    const base = await runner.recall(reversed(checkout.changes), check, bench);
    if (!work || hasPassed(work) || (base && hasPassed(base))) continue;
    const again = (): Promise<CheckRun> => runner.run(check, bench, 'again');
    await leavingNoCaches(run, () => new Comparison(run, runner).ofBase(work, check, bench, again));
  }
}

/** A check that runs in the workspace makes folders such as `.pytest_cache` there. Those that are new go again. */
async function leavingNoCaches<T>({ root, checkouts: { watch } }: Run, work: () => Promise<T>): Promise<T> {
  const paths = async (): Promise<string[]> => {
    const snapshot = await watch.refresh();
    return [...snapshot.entries.keys(), ...snapshot.ignored()].map((path) => join(root, path));
  };
  const before = new Set(await paths());
  try {
    return await work();
  } finally {
    const made = (await paths()).filter((path) => !before.has(path));
    for (const path of made.filter((one) => isCache(one, statOf(one)))) await removeTree(path);
  }
}

/** With no run on the base to be had, but for one that was made when the workspace held it. */
async function judgeAlone(run: Run, unit: Unit, changes: FileChange[]): Promise<Ruling> {
  const { task, checker, checkout, log } = unit;
  const bench = unit.benchIn(checkout);
  // A run in a copy that is at fault must not serve, so those in the workspace are kept under a name of their own.
  const inPlace = ({ command }: Check): string => `in place: ${command}`;
  const bases = new Map<Check, CheckRun | undefined>();
  for (const check of task.checks) {
    const base = await checker.runner.recall(reversed(changes), { ...check, command: inPlace(check) }, bench);
    bases.set(check, base && changes.length > 0 ? { ...base, command: check.command } : undefined);
  }
  if (!(checkout instanceof Copy) && [...bases.values()].includes(undefined))
    log.notice('The work is checked in your folder, with no base, so every failure counts.');
  const baseFor = (check: Check): CheckRun => bases.get(check) ?? baseFailing(check, []);
  const judged = await leavingNoCaches(run, () => judgeWork(checker, task.checks, bench, { baseFor }));
  if (checkout instanceof Copy) await assertFairCopy(run, unit);
  for (const check of checkout instanceof Copy ? [] : task.checks) {
    const work = await checker.runner.recall([], check, bench);
    if (work) checker.runner.keep({ ...work, command: inPlace(check) }, check);
  }
  return pastObjections(unit, pastAccepted(judged, log), false);
}
