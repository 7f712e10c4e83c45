import { SurfaceError } from '../../base/errors';
import type { Result } from '../../base/results';
import { listed, oneLine, plural } from '../../base/text';
import type { CheckRun } from '../../base/verdict';
import { judge, whyUnreadable } from '../../verdict/judge';
import { failuresOf } from '../../verdict/outcomes';
import { failureOf } from '../../verdict/words';
import type { Checkouts } from '../../workspace/checkout/checkouts';
import { type Bench, type Check, checksOf } from '../check/check';
import { CopyAtFault } from '../check/comparison';
import { isMissing } from '../check/missing';
import type { Checker } from '../check/stage';
import type { RunStep } from '../record/events';
import type { CheckoutChoice } from '../unit/checkout-choice';
import { benchFor, type ShellNeeds } from '../unit/work/shell';
import { valuesOf } from './values';

interface Needs extends ShellNeeds {
  checker: Checker;
  checkouts: Pick<Checkouts, 'watch'>;
  checkoutChoice: CheckoutChoice;
}

/** What the steps with `forEach: { findings }` have left to mend. Most answers come from check runs that were made anyway. */
export class Findings {
  private readonly latest = new Map<string, Result[]>();

  constructor(private readonly run: Needs) {}

  /** Runs the step's check for its list. Throws, before anything is spent, if that cannot be read. */
  async list(step: RunStep): Promise<Result[]> {
    const { checkoutChoice, checker } = this.run;
    const checkout = await checkoutChoice.forCheck(step);
    const bench = benchFor(this.run, step, checkout);
    try {
      const runs: CheckRun[] = [];
      for (const check of this.checksOf(step)) {
        const run = await checker.runner.run(check, bench);
        // A copy may be why it names no file, so that is looked into first.
        await checker.bases.accept(run, { ...check, expect: isMissing(run, check) ? check.expect : 'pass' }, bench);
        this.assertNamesFiles(run);
        runs.push(run);
      }
      return this.note(step, runs);
    } catch (error) {
      if (!(error instanceof CopyAtFault)) throw error;
      checkoutChoice.avoidCopies(step, error);
    } finally {
      checkout.close();
    }
    return this.list(step);
  }

  /** The findings in a unit's untouched checkout. One that shares its checks makes do with the last that were seen. */
  async in(bench: Bench, step: RunStep, sharesChecks: boolean): Promise<Result[]> {
    const { runner } = this.run.checker;
    const found: Result[] = [];
    for (const check of this.checksOf(step)) {
      const known = await runner.recall([], check, bench);
      const latest = this.latest.get(step.id);
      if (!known && latest && sharesChecks) return latest;
      const run = known ?? (await runner.recallOrRun([], check, bench, 'on the base'));
      this.assertNamesFiles(run);
      found.push(...failuresOf(run));
    }
    return found;
  }

  /** Tells how many are left, if a check has seen the workspace as it is. */
  async count(step: RunStep): Promise<void> {
    const checks = this.checksOf(step);
    if (checks.length === 0) return;
    const { id } = await this.run.checkouts.watch.refresh(Infinity);
    const runs = checks.flatMap((check) => this.run.checker.runner.saidOf(check, id) ?? []);
    if (runs.length === checks.length && !runs.some(whyUnreadable)) this.note(step, runs);
  }

  private note({ id }: RunStep, runs: CheckRun[]): Result[] {
    const { log } = this.run;
    const found = runs.flatMap(failuresOf);
    this.latest.set(id, found);
    // Work that goes to branches of its own leaves no one tree to count in.
    if (!log.state.job.branch?.isPerUnit && log.state.steps.get(id)?.findings?.left !== found.length)
      log.emit({ type: 'findings-counted', step: id, left: found.length });
    const placeless = found.filter(({ file }) => !file).map(({ name }) => oneLine(name, 80));
    if (placeless.length > 0)
      log.notice(`No unit is given ${plural(placeless.length, 'failure')} with no file: ${listed(placeless, 3)}`);
    return found;
  }

  private assertNamesFiles(run: CheckRun): void {
    const failures = failuresOf(run);
    const isPlaceless = failures.length > 0 && failures.every(({ file }) => !file);
    const why = whyUnreadable(run) ?? (isPlaceless && 'its failures name no file');
    if (!why) return;
    this.run.log.notice(`\`${run.command}\` printed:\n${failureOf(run, judge(undefined, run, 'pass')).detail}`);
    throw new SurfaceError('run_failed', `\`${oneLine(run.command)}\` gives no list of findings, because ${why}.`, {
      hint: 'Give a check that runs to its end and prints path:line: message, or name its SARIF or JUnit file in report.',
    });
  }

  private checksOf(step: RunStep): Check[] {
    const { log } = this.run;
    return checksOf(log.state, step, valuesOf(log)).filter(({ listsFindings }) => listsFindings);
  }
}
