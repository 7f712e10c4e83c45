// What changed tests show, when the old ones are run on the new code and the new ones on the old.
import { type CheckRun, type Named, nameOf } from '../base/verdict';
import { failuresOrWhole, isWholeFile, namesAllTests, outcomesIn, testsOf } from './outcomes';
import { without } from './verdict';

/** One check on the four trees that old and new code and tests make. */
export interface FourRuns {
  base: CheckRun;
  work: CheckRun;
  oldTests: CheckRun;
  newTests: CheckRun;
}

/** The old tests that fail on the new code, less those that are known to fail and still do. */
export function failingOldTests({ base, work, oldTests }: Omit<FourRuns, 'newTests'>): Named[] {
  const outcomeOf = outcomesIn(oldTests, base);
  const onWork = outcomesIn(work, base);
  const candidates = testsOf(base).length > 0 && namesAllTests(base) ? testsOf(base) : failuresOrWhole(oldTests);
  return candidates.filter((test) => hasFailed(outcomeOf(test)) && onWork(test) !== 'failed');
}

/** A test was changed on purpose if its new form is still there, and would fail on the old code. */
export function isChangedOnPurpose({ base, work, newTests }: Omit<FourRuns, 'oldTests'>): (test: Named) => boolean {
  const onOldCode = outcomesIn(newTests, base);
  const onWork = outcomesIn(work, base);
  return (test) => hasFailed(onOldCode(test)) && onWork(test) === 'passed';
}

/** Of the tests that the work no longer runs, those that would not run even as they were. */
export function stillMissing(missing: Named[], { base, oldTests }: Pick<FourRuns, 'base' | 'oldTests'>): Named[] {
  const outcomeOf = outcomesIn(oldTests, base);
  const named = new Set(base.results.map(nameOf));
  const areFewer = (oldTests.testsRun ?? 0) < (base.testsRun ?? 0);
  return missing.filter((test) => (named.has(nameOf(test)) ? outcomeOf(test) === 'absent' : areFewer));
}

/** The new and changed tests that pass on the work, by how they went on the old code. */
export function failingNewTests(
  { base, work, newTests }: Omit<FourRuns, 'oldTests'>,
  isInChangedFile: (test: Named) => boolean,
): { failed: Named[]; unloaded: Named[] } {
  const onOldCode = outcomesIn(newTests, work);
  const onWork = outcomesIn(work, newTests);
  const failures = without(failuresOrWhole(newTests), failuresOrWhole(base)).filter(({ kind }) => kind === 'test');
  const isNamed = (test: Named): boolean => !isWholeFile(test) && (test.name !== work.command || !work.testsRun);
  const failed = failures.filter((test) => isNamed(test) && isInChangedFile(test) && onWork(test) === 'passed');
  const added = without(testsOf(work), testsOf(base)).filter(({ outcome }) => outcome === 'passed');
  return { failed, unloaded: added.filter((test) => onOldCode(test) === 'unloaded') };
}

/** The new test files that a suite did not run. Where it names no files, its count must have grown. */
export function neverRun(files: string[], base: CheckRun, work: CheckRun): string[] {
  const tests = testsOf(work);
  if (namesAllTests(work) && tests.length > 0 && tests.every(({ file }) => file))
    return files.filter((path) => !tests.some(({ file }) => file === path));
  const hasGrown = (work.testsRun ?? 0) > (base.testsRun ?? 0) || without(tests, testsOf(base)).length > 0;
  return hasGrown ? [] : files;
}

function hasFailed(outcome: string): boolean {
  return outcome === 'failed' || outcome === 'unloaded';
}
