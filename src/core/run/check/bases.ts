import { join } from 'node:path';
import { SurfaceError } from '../../base/errors';
import { type Failure, Interrupted } from '../../base/failure';
import { listed } from '../../base/text';
import type { CheckRun } from '../../base/verdict';
import { judge, whyUnreadable } from '../../verdict/judge';
import { failuresOrWhole } from '../../verdict/outcomes';
import { failureOf } from '../../verdict/words';
import { reversed } from '../../workspace/checkout/changes';
import { Copy } from '../../workspace/checkout/copy/copy';
import { statOf } from '../../workspace/files/disk';
import { isSuite } from '../../workspace/protect/protection';
import { reachOf } from '../../workspace/protect/reach';
import type { Bench, Check } from './check';
import type { Comparison } from './comparison';
import { isMissing, MissingProgram } from './missing';
import type { CheckRunner } from './runner';

/** What checks say of the files as they were before the work. */
export class Bases {
  /** In place, the work is never taken out to look under it, so the last look before it has to serve. */
  private readonly latest = new Map<string, CheckRun>();
  private readonly tried = new Set<string>();
  private readonly repeats = new WeakMap<CheckRun, CheckRun>();

  constructor(
    private readonly runner: CheckRunner,
    private readonly comparison: Pick<Comparison, 'ofBase'>,
  ) {}

  /** Whether a check's base can matter before the check has been seen to fail. */
  isWanted({ command, expect, step }: Check, { checkout }: Bench): boolean {
    return expect === 'no-worse' || step.prove === true || isSuite(reachOf(checkout.root, command));
  }

  /** Before a model is paid: throws if no work could pass this check. A check that is `shared` looks only once. */
  async prepare(check: Check, bench: Bench, isShared: boolean): Promise<CheckRun | undefined> {
    this.assertOnBranch(check, bench);
    const isKnownToWork = bench.checkout instanceof Copy && this.latest.has(check.command);
    if (!this.isWanted(check, bench) || (isKnownToWork && (isShared || check.expect === 'pass'))) return undefined;
    const base = await this.of(check, bench);
    if (base) await this.accept(base, check, bench);
    return base;
  }

  /** Takes `run`, of the untouched files, for the base. */
  async accept(run: CheckRun, check: Check, bench: Bench): Promise<void> {
    const { step, expect, namesUnit } = check;
    await this.compare(run, check, bench);
    const mayInstall = step.allow !== undefined && !step.checkFirst && expect === 'pass';
    const failure = (): Failure => failureOf(run, judge(undefined, run, 'pass'));
    if (isMissing(run, check) && !mayInstall) throw new MissingProgram(step.id, failure(), run.missing);
    const why = expect === 'no-worse' && whyUnreadable(run);
    if (why) {
      this.runner.log.notice(`Before any work, \`${check.command}\` printed:\n${failure().detail}`);
      const message = `The check of step "${step.id}" fails before any work, and old failures could not be told from new ones, because ${why}.`;
      const hint = 'Give a check that runs to its end, or set expect: pass (--expect pass) if the work is to mend it.';
      throw new (namesUnit ? SurfaceError : Interrupted)('run_failed', message, { hint });
    }
    this.latest.set(check.command, run);
    if (expect === 'pass' && !(bench.checkout instanceof Copy)) await this.again(run, check, bench);
  }

  async of(check: Check, bench: Bench): Promise<CheckRun | undefined> {
    const back = reversed(bench.checkout.changes);
    if (back.length > 0 && !(bench.checkout instanceof Copy))
      return (await this.runner.recall(back, check, bench)) ?? this.latest.get(check.command);
    const base = await this.runner.recallOrRun(back, check, bench, 'on the base');
    await this.compare(base, check, bench);
    return base;
  }

  /** A failure that names nothing has no use for a base, but may be the copy's. That is looked into once for each step. */
  async tryCopy(check: Check, bench: Bench): Promise<void> {
    if (!(bench.checkout instanceof Copy) || this.tried.has(check.step.id)) return;
    this.tried.add(check.step.id);
    await this.of(check, bench);
  }

  /** One failure of a test may be a flake. This gives a second run of the base, where one can be had. */
  async again(base: CheckRun, check: Check, bench: Bench): Promise<CheckRun | undefined> {
    if (base.exitCode === -1 || failuresOrWhole(base).every(({ kind }) => kind === 'finding')) return base;
    const back = reversed(bench.checkout.changes);
    if (this.repeats.has(base) || (back.length > 0 && !(bench.checkout instanceof Copy))) return this.repeats.get(base);
    const repeat = await this.runner.runWith(back, check, bench, 'on the base again');
    this.repeats.set(base, repeat).set(repeat, base);
    return repeat;
  }

  /** A run in the workspace that agrees with the copy's serves as the second run of the base. */
  private async compare(base: CheckRun, check: Check, bench: Bench): Promise<void> {
    const again = (): Promise<CheckRun> =>
      this.runner.runWith(reversed(bench.checkout.changes), check, bench, 'on the base again');
    const atHome = await this.comparison.ofBase(base, check, bench, again);
    if (atHome) this.repeats.set(base, atHome).set(atHome, base);
  }

  private assertOnBranch({ command, step }: Check, { checkout }: Bench): void {
    if (!this.runner.log.state.job.branch) return;
    const absent = [...reachOf(checkout.workspace, command).files].filter((path) => !statOf(join(checkout.root, path)));
    if (absent.length === 0) return;
    const message = `The check of step "${step.id}" needs ${listed(absent)}, which is not on the branch.`;
    throw new Interrupted('dependency_missing', message, { hint: 'Commit it, and start the run again.' });
  }
}
