import type { Failure } from '../../base/failure';
import { oneLine, plural } from '../../base/text';
import type { Result } from '../../base/results';
import type { CheckRun, Named, Verdict } from '../../base/verdict';
import { neverRun } from '../../verdict/both-ways';
import { judge, whyUnreadable } from '../../verdict/judge';
import { testsOf } from '../../verdict/outcomes';
import { ofAllChecks, without } from '../../verdict/verdict';
import { failureOf, refusalOf, refusalOfWeakened } from '../../verdict/words';
import { changedPaths, type FileChange, netChanges } from '../../workspace/checkout/changes';
import { CODE, isSuite } from '../../workspace/protect/protection';
import { reachOf } from '../../workspace/protect/reach';
import type { Bench, Check } from './check';
import { isInChangedFile, mayHideFailures, proveByNewTests, type Replayed, replayOldTests } from './proof';
import { type Checker, runStage, type Stage } from './stage';
import { type TestChanges, testChangesIn } from './test-changes';

/** What all of its checks say of the work in a checkout. */
export interface Ruling {
  verdict: Verdict;
  /** Why the work is not good, if it is not. */
  failure?: Failure;
  /** Present if it fails only for weakened tests: who may accept those. A reviewer may not, if they no longer even run. */
  acceptors?: ('user' | 'reviewer')[];
  /** How near it came. Of two, the greater is the one with the greater number where they first differ. */
  standing: number[];
  /** What the checks printed. */
  output: string;
  /** The existing tests that it changed, and whether they would pass as they were. */
  testEdits?: string[];
  oldTestsPass?: boolean;
}

export interface JudgeOptions {
  /** Run changed and new tests both ways. Work that has had that already, before it was merged, does without. */
  proves?: boolean;
  /** Existing tests may change under review. Else a change to them has been allowed outright, or was put back. */
  reviewsTests?: boolean;
  /** Stands in for running a check on the base. */
  baseFor?: (check: Check) => CheckRun;
}

/** Runs `checks` in order until one fails, and says what follows. */
export async function judgeWork(
  checker: Checker,
  checks: Check[],
  bench: Bench,
  options: JudgeOptions = {},
): Promise<Ruling> {
  const { runner } = checker;
  const { checkout } = bench;
  const { stages, isUnsettled } = await runUntilSettled(checker, checks, bench, options);
  const last = stages.at(-1);
  if (last?.fault) return rulingOf(stages, failureOf(last.work, last));
  if (isUnsettled) {
    const advice = 'A check must leave the code as it is, the second time that it runs.';
    return rulingOf(stages, refusalOf('The check does not settle: it changed the code twice.', [], advice));
  }

  const tree = BigInt(`0x${last?.work.treeAfter ?? 0}`);
  const tests = testChangesIn(stages.length > 0 || options.reviewsTests ? checkout.changes : [], runner.log.blobs);
  const proofs: Replayed[] = [];
  for (const stage of stages) proofs.push(await withTestChanges(checker, stage, bench, tests, options));
  const ruling = rulingOnTests(proofs, tests, options);
  if (!ruling.failure || ruling.acceptors) runner.vouch(checks, tree);
  return ruling;
}

/** Runs `checks` on the untouched files, for a step whose task is their failure. */
export async function judgeBeforeWork({ runner, bases }: Checker, checks: Check[], bench: Bench): Promise<Ruling> {
  const stages: Stage[] = [];
  for (const check of checks) {
    const work = await runner.run(check, bench);
    await bases.accept(work, check, bench);
    const stage = { check, work, ...judge(undefined, work, 'pass') };
    stages.push(stage);
    if (stage.fault) return rulingOf(stages, failureOf(work, stage));
  }
  if (stages.every(({ work }) => work.treeBefore === work.treeAfter))
    runner.vouch(checks, await bench.checkout.treeId());
  return rulingOf(stages);
}

/** What checks say of their base, taken as the work. */
export function rulingOnBase(runs: [Check, CheckRun][]): Ruling {
  const stages = runs.map(([check, work]) => ({ check, work, ...judge(work, work, check.expect) }));
  const failed = stages.find(({ fault }) => fault);
  return failed
    ? rulingOf(stages.slice(0, stages.indexOf(failed) + 1), failureOf(failed.work, failed))
    : rulingOf(stages);
}

/** A check run vouches for one tree. If a stage changes files, those before it run again; if it changes code, so does it. */
async function runUntilSettled(
  checker: Checker,
  checks: Check[],
  bench: Bench,
  { baseFor }: JudgeOptions,
): Promise<{ stages: Stage[]; isUnsettled?: boolean }> {
  const { checkout } = bench;
  const own = new Set(changedPaths(checkout.changes));
  const isCode = ({ path }: FileChange): boolean => own.has(path) || CODE.test(path);
  const passed = new Map<Check, Stage>();
  let due = checks;
  for (let round = 1; due.length > 0; round++) {
    let stale = 0;
    for (const check of due) {
      const mark = checkout.changes.length;
      const stage = await runStage(checker, check, bench, baseFor?.(check));
      passed.delete(check);
      if (stage.fault) return { stages: [...passed.values(), stage] };
      passed.set(check, stage);
      const changes = netChanges(checkout.changes.slice(mark));
      if (round > 1 && changes.some(isCode)) return { stages: [...passed.values()], isUnsettled: true };
      if (round === 1 && changes.length > 0) stale = passed.size - Number(!changes.some(isCode));
    }
    due = checks.slice(0, stale);
  }
  return { stages: [...passed.values()] };
}

async function withTestChanges(
  { runner }: Checker,
  stage: Stage,
  bench: Bench,
  tests: TestChanges,
  { proves, reviewsTests }: JudgeOptions,
): Promise<Replayed> {
  const { check, work, verdict } = stage;
  const runsTests = (): boolean => work.testsRun !== undefined || isSuite(reachOf(bench.checkout.root, check.command));
  if (tests.touched.size === 0 || !runsTests()) return stage;
  const isReplayed =
    proves && (tests.touchesInline || (tests.edited.length > 0 ? reviewsTests : mayHideFailures(stage, tests)));
  const weakened = verdict.weakened.filter((test) => tests.edited.length === 0 || !isInChangedFile(test, tests));
  const replayed = isReplayed
    ? await replayOldTests(runner, stage, bench, tests)
    : { ...stage, verdict: { ...verdict, weakened } };
  return proves && replayed.verdict.weakened.length === 0 ? proveByNewTests(runner, replayed, bench, tests) : replayed;
}

function rulingOnTests(stages: Replayed[], tests: TestChanges, { proves, reviewsTests }: JudgeOptions): Ruling {
  const answers = stages.flatMap(({ oldTestsPass }) => oldTestsPass ?? []);
  const edits = tests.edited.length > 0 &&
    (reviewsTests || answers.length > 0) && {
      testEdits: tests.edited,
      oldTestsPass: answers.length > 0 ? answers.every(Boolean) : undefined,
    };
  const weakened = stages.flatMap(({ verdict }) => verdict.weakened);
  if (weakened.length > 0) {
    const isArguable =
      without(
        weakened,
        stages.flatMap(({ arguable = [] }) => arguable),
      ).length === 0;
    return {
      ...rulingOf(stages, refusalOfWeakened(weakened)),
      ...edits,
      acceptors: isArguable ? ['user', 'reviewer'] : ['user'],
    };
  }
  const suites = stages.flatMap(({ base, work }) => (proves && base && work.testsRun ? { base, work } : []));
  const unrun = tests.added.filter((path) => suites.every(({ base, work }) => neverRun([path], base, work).length > 0));
  if (suites.length === 0 || unrun.length === 0) return { ...rulingOf(stages), ...edits };
  const advice = 'A test that never runs shows nothing. Put it where the check finds it, or remove it.';
  const files = unrun.map((file) => ({ name: file, file }));
  return rulingOf(stages, refusalOf(`The check does not run ${plural(unrun.length, 'new test file')}.`, files, advice));
}

function rulingOf(stages: Stage[], failure?: Failure): Ruling {
  const verdict = ofAllChecks(stages.map((stage) => stage.verdict));
  const last = stages.at(-1);
  const passing = stages.flatMap(({ work }) => testsOf(work)).filter(({ outcome }) => outcome === 'passed');
  const standing = [
    -Number(verdict.weakened.length > 0),
    stages.filter(({ fault }) => !fault).length,
    passing.length,
    -Number(last !== undefined && whyUnreadable(last.work) !== undefined),
    -(last?.toMend.length ?? 0),
  ];
  const output = stages.map(({ work }) => `$ ${oneLine(work.command)}\n${work.output}`).join('\n');
  return { verdict: failure ? { ...verdict, level: 'unchecked' } : verdict, failure, standing, output };
}

/** A base of which nothing is known but what was failing. */
export function baseFailing({ command }: Check, failing: Named[]): CheckRun {
  const results = failing.map((named): Result => ({ ...named, kind: 'finding', outcome: 'failed' }));
  return {
    command,
    treeBefore: '',
    treeAfter: '',
    exitCode: Number(results.length > 0),
    output: '',
    tampered: [],
    results,
  };
}
