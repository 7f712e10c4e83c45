import type { Result } from '../base/results';
import { oneLine, plural } from '../base/text';
import { type CheckRun, type Expectation, type Named, nameOf, type Verdict } from '../base/verdict';
import {
  bareNameOf,
  failuresOf,
  failuresOrWhole,
  familyOf,
  hasPassed,
  namesAllTests,
  outcomesIn,
  testsOf,
} from './outcomes';
import { verdictOf, without } from './verdict';

/** What one check says of the work. */
export interface Judgement {
  verdict: Verdict;
  /** Why the check has not passed. The words follow "The check". Weakened tests are a matter of their own. */
  fault?: string;
  /** The failed results that stand in the way. */
  toMend: Result[];
}

/** Compares a check's run on the work with its run on the base, if there was one. */
export function judge(base: CheckRun | undefined, work: CheckRun, expect: Expectation): Judgement {
  const failures = failuresOf(work);
  const fresh = base ? newFailures(base, work) : failures;
  const toMend = expect === 'no-worse' ? fresh : failures;
  const fault = faultOf(work, expect, toMend, base);
  const lists = base && {
    fixed: fixedSince(base, work),
    broken: brokenAmong(fresh, base),
    known: without(failures, fresh),
    weakened: noLongerRun(base, work),
  };
  if (fault || work.testsRun === 0) return { verdict: verdictOf('unchecked', lists), fault, toMend };
  return { verdict: verdictOf(lists?.fixed.length ? 'proven' : 'checked', lists), toMend };
}

/** Why nothing in this run can be called a known failure, if so. The words follow "because". */
export function whyUnreadable(run: CheckRun): string | undefined {
  if (hasPassed(run) || (run.testsRun === 0 && !run.gap)) return undefined;
  if (run.exitCode === -1) return 'it did not end within timeoutMs';
  return run.badReport ?? run.gap ?? (failuresOf(run).length > 0 ? undefined : 'it names no failed test or finding');
}

function faultOf(work: CheckRun, expect: Expectation, toMend: Result[], base?: CheckRun): string | undefined {
  const { exitCode, missing, badReport, tampered } = work;
  if (exitCode === -1) return 'did not end within timeoutMs';
  if (missing && exitCode !== 0) return `needs ${oneLine(missing, 60)}, which was not found (exit code ${exitCode})`;
  if (badReport) return `does not count, because ${badReport}`;
  const isNoWorse = expect === 'no-worse' && base && !hasPassed(base) && toMend.length === 0 && !whyUnreadable(work);
  if (hasPassed(work) || isNoWorse)
    return tampered.length > 0 ? 'does not count, because files that define it were changed' : undefined;
  if (expect === 'no-worse' && toMend.length > 0) return `found ${plural(toMend.length, 'new failure')}`;
  if (exitCode === 0) return `exited with 0, but reported ${plural(toMend.length, 'failed test')}`;
  return `failed with exit code ${exitCode}`;
}

/** A failure is known if the base had one of the same name, or else one that is now gone: a case of the same test, or the test before it moved. */
function newFailures(base: CheckRun, work: CheckRun): Result[] {
  const old = new Set(base.results.map(nameOf));
  const gone = without(failuresOf(base), work.results).filter(({ kind }) => kind === 'test');
  const unmatched = without(failuresOf(work), failuresOf(base));
  const renamed = unmatched.filter((failure) => !old.has(nameOf(failure)));
  const elsewhere = without(renamed, gone, familyOf);
  // If a namesake that passed has gone too, it may be the one that fails now.
  const lost = new Set(without(testsOf(base), [...work.results, ...gone]).map(bareNameOf));
  const movable = without(gone, renamed, familyOf).filter((test) => !lost.has(bareNameOf(test)));
  return [...unmatched.filter((failure) => old.has(nameOf(failure))), ...without(elsewhere, movable, bareNameOf)];
}

/** A base that stopped early says nothing of what it did not reach. */
function brokenAmong(fresh: Result[], base: CheckRun): Result[] {
  const outcomeOf = outcomesIn(base, base);
  return whyUnreadable(base) ? fresh.filter((failure) => outcomeOf(failure) === 'passed') : fresh;
}

function fixedSince(base: CheckRun, work: CheckRun): Result[] {
  const outcomeOf = outcomesIn(work, base);
  const isWhole = !whyUnreadable(work);
  return without(failuresOrWhole(base), failuresOf(work)).filter((failure) =>
    failure.kind === 'finding' ? isWhole : outcomeOf(failure) === 'passed',
  );
}

/** A test that ran on the base must run on the work. Counts are the last resort. */
function noLongerRun(base: CheckRun, work: CheckRun): Named[] {
  const outcomeOf = outcomesIn(work, base);
  const named = testsOf(base).filter((test) => outcomeOf(test) === 'absent');
  const fewer = (base.testsRun ?? 0) - (work.testsRun ?? 0) - named.length;
  const isCounted = !(namesAllTests(base) && namesAllTests(work)) && !whyUnreadable(work);
  return isCounted && fewer > 0 ? [...named, { name: `${plural(fewer, 'test')} that the runner only counts` }] : named;
}
