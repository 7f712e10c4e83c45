// A copy must not change the answer. Projects depend on where they are in more ways than a list can hold, so Darn compares.
import { SurfaceError } from '../../base/errors';
import { oneLine } from '../../base/text';
import { type CheckRun, nameOf } from '../../base/verdict';
import { failuresOf, hasPassed } from '../../verdict/outcomes';
import type { Checkouts } from '../../workspace/checkout/checkouts';
import { Copy } from '../../workspace/checkout/copy/copy';
import type { TreeId } from '../../workspace/checkout/tree-id';
import type { RunStep, UnitId } from '../record/events';
import { benchFor, type ShellNeeds } from '../unit/work/shell';
import type { Bench, Check } from './check';
import { recallFinding, rememberFinding } from './compared';
import type { CheckRunner } from './runner';

/** A check answers otherwise in a copy than in the workspace, so its step must work in place. */
export class CopyAtFault extends SurfaceError {
  constructor(readonly check: Check) {
    super('run_failed', `\`${oneLine(check.command, 60)}\` gives another answer in a copy than in your folder`, {
      hint: 'Set isolation: none on its step.',
    });
  }
}

interface Needs extends ShellNeeds {
  checkouts: Pick<Checkouts, 'unwatched' | 'watch'>;
}

/** Runs in the workspace those checks that changed no file in a copy. A branch has no folder of the user's to compare with. */
export class Comparison {
  private readonly bases = new Map<string, Promise<CheckRun | undefined>>();

  constructor(
    private readonly run: Needs,
    private readonly runner: CheckRunner,
  ) {}

  /** The first time that the base fails in a copy, throws if the workspace differs. Else gives a second run of it, if one was made. */
  async ofBase(
    base: CheckRun,
    check: Check,
    bench: Bench,
    again: () => Promise<CheckRun>,
  ): Promise<CheckRun | undefined> {
    const isAtRest = base.treeBefore === base.treeAfter && base.exitCode !== -1;
    if (hasPassed(base) || !isAtRest || !(bench.checkout instanceof Copy) || this.run.log.state.job.branch)
      return undefined;
    const key = check.namesUnit ? `\0${check.step.id}` : check.command;
    const known = this.bases.get(key);
    if (known) return known.then(() => undefined);
    const comparing = this.compare(base, check, bench.id, again);
    this.bases.set(key, comparing);
    return comparing;
  }

  benchFor(step: RunStep, id: UnitId): Bench {
    return benchFor(this.run, step, this.run.checkouts.unwatched(id));
  }

  async treeNow(): Promise<TreeId> {
    return (await this.run.checkouts.watch.refresh()).id;
  }

  private async compare(
    base: CheckRun,
    check: Check,
    id: UnitId,
    again: () => Promise<CheckRun>,
  ): Promise<CheckRun | undefined> {
    const isAtBase = async (): Promise<boolean> => (await this.treeNow()).toString(16) === base.treeBefore;
    const atHome = (): Promise<CheckRun> => this.runner.run(check, this.benchFor(check.step, id), 'in your folder');
    const { log } = this.run;
    const failures = ['alike', check.command, ...signsOf(base), ...(failuresOf(base).length > 0 ? [] : wordsOf(base))];
    if (recallFinding(log, failures) || !(await isAtBase())) return undefined;
    const first = await atHome();
    if (!(await isAtBase())) return undefined;
    if (!differ([base], [first])) {
      rememberFinding(log, failures, 'The workspace fails in the same way.');
      return first;
    }
    // A flake differs too, but not twice in the same way.
    const inCopy = [base, await again()];
    const isSteady = differ(inCopy, [first]) && differ(inCopy, [first, await atHome()]);
    if (isSteady && (await isAtBase())) throw new CopyAtFault(check);
    this.runner.keep(base, check);
    return inCopy[1];
  }
}

/** Whether the runs of one side all show something that none of the other's does. */
function differ(ours: CheckRun[], theirs: CheckRun[]): boolean {
  const sides = (read: (run: CheckRun) => string[]): boolean[] =>
    [
      [ours, theirs],
      [theirs, ours],
    ].map(([some = [], others = []]) => {
      const [first = [], ...rest] = some.map(read);
      const always = rest.map((signs) => new Set(signs));
      const elsewhere = new Set(others.flatMap(read));
      return first.some((sign) => always.every((signs) => signs.has(sign)) && !elsewhere.has(sign));
    });
  if (sides(signsOf).includes(true)) return true;
  // With no results to go by, each side must have words of its own: a cold build merely prints more.
  const isNameless = [...ours, ...theirs].every((run) => failuresOf(run).length === 0);
  return isNameless && sides(wordsOf).every(Boolean);
}

function signsOf(run: CheckRun): string[] {
  return [`exit ${run.exitCode}`, ...failuresOf(run).map(nameOf).sort()];
}

/** Its lines, without times, counts and the like. */
function wordsOf({ output }: CheckRun): string[] {
  return output.replace(/\S+/g, (word) => (/\d/.test(word) ? '' : word)).split('\n');
}
