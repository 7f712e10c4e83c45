import type { Result } from '../base/results';
import { type CheckRun, type Named, nameOf } from '../base/verdict';

/** `unloaded`: its file or its package failed as a whole. `absent`: it was skipped, or never started. */
export type Outcome = 'passed' | 'failed' | 'unloaded' | 'absent';

/** A script may swallow the runner's exit code, so a failed test counts by itself. A finding may be a mere warning. */
export function failuresOf({ results, exitCode }: CheckRun): Result[] {
  return results.filter(({ kind, outcome }) => outcome === 'failed' && (kind === 'test' || exitCode !== 0));
}

export function hasPassed(run: CheckRun): boolean {
  return run.exitCode === 0 && !run.badReport && failuresOf(run).length === 0;
}

/** The tests that it names, and that were not skipped. */
export function testsOf({ results }: CheckRun): Result[] {
  return results.filter(({ kind, outcome }) => kind === 'test' && outcome !== 'skipped');
}

/** Some runners name only the tests that fail, and count the rest. */
export function namesAllTests(run: CheckRun): boolean {
  return testsOf(run).length >= (run.testsRun ?? 0);
}

/** A failed check that names nothing counts as one test, named by its command. */
export function failuresOrWhole(run: CheckRun): Result[] {
  const failures = failuresOf(run);
  return failures.length > 0 || hasPassed(run) ? failures : [{ kind: 'test', name: run.command, outcome: 'failed' }];
}

/** A result that stands for a file which could not be loaded, and not for a test in it. */
export function isWholeFile({ name, file }: Named): boolean {
  return name === file;
}

/** One name for all the cases of a parametrised test, whose own names may change from run to run. */
export function familyOf({ name, file }: Named): string {
  return nameOf({ file, name: name.replace(/\[.*|(?<=^Test\w*)\/.*/s, '') });
}

/** What a test keeps of its name when it moves to another file. */
export function bareNameOf({ name }: Named): string {
  return familyOf({ name });
}

/** Looks up how a test of the tree `base` went in `run`. A test that is new in another file has moved there. */
export function outcomesIn(run: CheckRun, base: CheckRun): (test: Named) => Outcome {
  const tests = run.results.filter(({ kind }) => kind === 'test');
  const old = new Set(base.results.map(nameOf));
  const newcomers = tests.filter((test) => !old.has(nameOf(test)));
  const byName = outcomesBy(tests, nameOf);
  const byFamily = outcomesBy(tests, familyOf);
  const byBareName = outcomesBy(newcomers, bareNameOf);
  const byFile = outcomesBy(tests, ({ file }) => file ?? '');
  const unloaded = new Set(failuresOf(run).flatMap((failure) => (isWholeFile(failure) ? failure.name : [])));
  const whole = hasPassed(run) ? 'passed' : 'failed';
  const isCutShort = whole === 'failed' && (run.gap !== undefined || failuresOf(run).length === 0);
  // A runner such as doctest says nothing at all when every test passes.
  const isTerse = !namesAllTests(run) || (run.testsRun === undefined && base.testsRun === undefined);
  let suites: Set<string> | undefined;

  return (test) => {
    if (test.name === run.command) return whole;
    const named = byName.get(nameOf(test)) ?? byFamily.get(familyOf(test)) ?? byBareName.get(bareNameOf(test));
    if (named) return named;
    if (isWholeFile(test) && byFile.has(test.name)) return byFile.get(test.name) === 'absent' ? 'absent' : 'passed';
    // A suite is a result only while it fails by itself, as when its set-up throws.
    suites ??= new Set(testsOf(run).flatMap(suitesOf));
    if (suites.has(nameOf(test))) return 'passed';
    if (isCutShort || unloaded.has(test.file ?? '')) return 'unloaded';
    return isTerse ? 'passed' : 'absent';
  };
}

function suitesOf({ name, file }: Named): string[] {
  return [...name.matchAll(/ > |::|\//g)].map(({ index }) => nameOf({ file, name: name.slice(0, index) }));
}

/** Of tests with one key, a failure tells most, and a skip least. */
function outcomesBy(tests: Result[], keyOf: (test: Named) => string): Map<string, Outcome> {
  const inOrder = ['skipped', 'passed', 'failed'].flatMap((wanted) =>
    tests.filter(({ outcome }) => outcome === wanted),
  );
  return new Map(inOrder.map((test) => [keyOf(test), test.outcome === 'skipped' ? 'absent' : test.outcome]));
}
