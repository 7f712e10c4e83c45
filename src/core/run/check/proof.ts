import type { CheckRun, Named } from '../../base/verdict';
import { failingNewTests, failingOldTests, isChangedOnPurpose, stillMissing } from '../../verdict/both-ways';
import { hasAssertion } from '../../verdict/doubts';
import { failuresOf, isWholeFile } from '../../verdict/outcomes';
import { within, without } from '../../verdict/verdict';
import { CODE } from '../../workspace/protect/protection';
import type { Bench } from './check';
import type { CheckRunner } from './runner';
import type { Stage } from './stage';
import type { TestChanges } from './test-changes';

/** A stage whose changed tests have been run both ways. */
export interface Replayed extends Stage {
  oldTestsPass?: boolean;
  /** The weakened tests that fail as they were. A wrong test or a removed feature looks the same, so a person may accept these. */
  arguable?: Named[];
}

/** Whether old tests might pass only because a new file of tests patches what they use. */
export function mayHideFailures({ base, verdict }: Stage, { toOldTests, toOldCode }: TestChanges): boolean {
  const addsProgram = toOldTests.some(({ path, after }) => after === null && CODE.test(path));
  const couldFail = toOldCode.length > 0 || verdict.fixed.length > 0;
  return addsProgram && couldFail && Boolean(base?.testsRun) && verdict.weakened.length === 0;
}

/** Runs the old tests on the new code. One that fails there was changed on purpose, or else was weakened. */
export async function replayOldTests(
  runner: CheckRunner,
  stage: Stage,
  bench: Bench,
  tests: TestChanges,
): Promise<Replayed> {
  const { check, base, work, verdict } = stage;
  if (!base) return stage;
  const purpose = 'with the tests as they were';
  const oldTests = await runner.recallOrRun(tests.toOldTests, check, bench, purpose);
  const all = failingOldTests({ base, work, oldTests });
  // The work's code or scripts may name a new file, and not load without it. That says nothing of the old tests.
  const onlyAdds = tests.edited.length === 0 && !tests.touchesInline;
  const failing = onlyAdds ? within(all, failuresOf(oldTests)).filter((test) => !isWholeFile(test)) : all;
  const newTests = failing.length > 0 && (await runner.recallOrRun(tests.toOldCode, check, bench, 'on the old code'));
  const isMeant = newTests && isChangedOnPurpose({ base, work, newTests });
  const suspects = isMeant ? failing.filter((test) => !isMeant(test)) : [];
  // One of them may only have flaked.
  const repeat = suspects.length > 0 && (await runner.runWith(tests.toOldTests, check, bench, purpose));
  const arguable = repeat ? within(suspects, failingOldTests({ base, work, oldTests: repeat })) : [];

  const unexcused = verdict.weakened.filter((test) => !isInChangedFile(test, tests));
  const missing = stillMissing(without(verdict.weakened, unexcused), { base, oldTests });
  const weakened = [...unexcused, ...missing, ...without(arguable, unexcused)];
  const fixed = without(verdict.fixed, weakened);
  const level = verdict.level === 'proven' && fixed.length === 0 ? 'checked' : verdict.level;
  const oldTestsPass = failing.length + missing.length === 0;
  return { ...stage, verdict: { ...verdict, level, fixed, weakened }, oldTestsPass, arguable };
}

/** Runs the new tests on the old code. Those that fail there, twice, prove the change. */
export async function proveByNewTests(
  runner: CheckRunner,
  stage: Replayed,
  bench: Bench,
  tests: TestChanges,
): Promise<Replayed> {
  const { check, base, work, verdict } = stage;
  if (!base || verdict.level !== 'checked' || verdict.flaky.length > 0 || tests.toOldCode.length === 0) return stage;
  const failingIn = (newTests: CheckRun): ReturnType<typeof failingNewTests> =>
    failingNewTests({ base, work, newTests }, (test) => isInChangedFile(test, tests));
  const { failed, unloaded } = failingIn(await runner.recallOrRun(tests.toOldCode, check, bench, 'on the old code'));
  const repeat = failed.length > 0 && (await runner.runWith(tests.toOldCode, check, bench, 'on the old code again'));
  const steady = repeat ? within(failed, failingIn(repeat).failed) : [];
  // Any test fails if what it imports is not there yet.
  const proofs = [...steady, ...(hasAssertion(tests.addedText) ? unloaded : [])];
  return proofs.length > 0 ? { ...stage, verdict: { ...verdict, level: 'proven', fixed: proofs } } : stage;
}

/** Where the runner names no file, any change to the tests may be this one's. */
export function isInChangedFile({ file }: Named, { touched }: TestChanges): boolean {
  return file === undefined ? touched.size > 0 : touched.has(file);
}
