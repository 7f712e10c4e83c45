import { type CheckRun, type Named, nameOf } from '../../base/verdict';
import { judge, type Judgement } from '../../verdict/judge';
import { failuresOf, hasPassed, outcomesIn } from '../../verdict/outcomes';
import { without } from '../../verdict/verdict';
import { failureOf } from '../../verdict/words';
import { changedPaths } from '../../workspace/checkout/changes';
import type { Bases } from './bases';
import type { Bench, Check } from './check';
import type { Comparison } from './comparison';
import { knownFlakes, rememberFlakes } from './kept-runs';
import { blamesAny, isMissing, MissingProgram } from './missing';
import type { CheckRunner } from './runner';
import type { Setup } from './setup';

/** More failures than this at once are no accident. */
const MOST_FLAKES = 10;

/** One check, run on the work and judged. */
export interface Stage extends Judgement {
  check: Check;
  work: CheckRun;
  base?: CheckRun;
}

/** A run's means of checking. */
export interface Checker {
  runner: CheckRunner;
  bases: Bases;
  setup: Setup;
  comparison: Comparison;
}

/** Runs one check on the work, and as often again as it takes to tell a flake from a failure or a mend. */
export async function runStage(checker: Checker, check: Check, bench: Bench, given?: CheckRun): Promise<Stage> {
  const { runner, bases } = checker;
  const changed = changedPaths(bench.checkout.changes);
  const isOwed = check.step.id !== bench.id.step;
  const looksFirst = !given && !(isOwed && check.namesUnit && check.expect === 'pass') && bases.isWanted(check, bench);
  let base = looksFirst ? await bases.of(check, bench) : given;
  const isUntouched = looksFirst && changed.length === 0 && check.expect === 'no-worse';
  const work = (isUntouched && base) || (await runner.run(check, bench));
  const tellsMore = failuresOf(work).length > 0 || (!isOwed && work.testsRun !== undefined) || isMissing(work, check);
  if (!base && tellsMore) base = await bases.of(check, bench);
  if (!base && !hasPassed(work)) await bases.tryCopy(check, bench);

  const stage = stageOf(check, work, base);
  const hasWorked = base ? !isMissing(base, check) : (runner.log.state.steps.get(check.step.id)?.done ?? 0) > 0;
  if (isMissing(work, check) && !hasWorked && !blamesAny(work.output, changed))
    throw new MissingProgram(check.step.id, failureOf(work, stage), work.missing);
  if (!given) return confirmed(checker, await pastFlakes(runner, stage, bench), bench);
  // The check has passed before, so a test that fails now was not for this work to mend.
  const steady = await pastFlakes(runner, stage, bench, stage.toMend);
  return { ...steady, verdict: { ...steady.verdict, level: 'checked', fixed: [] } };
}

function stageOf(check: Check, work: CheckRun, base: CheckRun | undefined): Stage {
  return { check, work, base, ...judge(base, work, check.expect) };
}

/** A test that passed on the base, failed once, and then passes twice on the same tree, is flaky. */
async function pastFlakes(runner: CheckRunner, stage: Stage, bench: Bench, suspects?: Named[]): Promise<Stage> {
  const { check, base, toMend, fault } = stage;
  if (!base || !fault || toMend.length === 0 || toMend.length > MOST_FLAKES) return stage;
  const onBase = outcomesIn(base, base);
  const remembered = suspects ?? (check.step.checkFirst !== undefined ? [] : knownFlakes(runner.log.runsFolder));
  const mayFlake = (test: Named): boolean =>
    onBase(test) === 'passed' || remembered.some((flake) => nameOf(flake) === nameOf(test));
  if (!toMend.every((result) => result.kind === 'test' && mayFlake(result))) return stage;

  let repeat = stage;
  for (const purpose of ['again, in case it flaked', 'once more']) {
    repeat = stageOf(check, await runner.run(check, bench, purpose), base);
    if (repeat.fault) return without(toMend, repeat.toMend).length === 0 ? repeat : stage;
  }
  return withFlakes(runner, repeat, toMend);
}

/** A mend is proof only once the test has been seen to fail twice without it. */
async function confirmed({ runner, bases }: Checker, stage: Stage, bench: Bench): Promise<Stage> {
  const { check, work, base, verdict, fault } = stage;
  if (!base || fault || verdict.fixed.length === 0) return stage;
  const repeat = await bases.again(base, check, bench);
  if (!repeat) return { ...stage, verdict: { ...verdict, level: 'checked' } };
  // A stored base may be out of date, so the work must also be no worse than this one.
  const second = await pastFlakes(runner, stageOf(check, work, repeat), bench);
  if (second.fault) return second;
  const unsteady = without(verdict.fixed, second.verdict.fixed);
  const fixed = without(verdict.fixed, [...unsteady, ...knownFlakes(runner.log.runsFolder)]);
  const mended: Stage = {
    ...stage,
    verdict: { ...verdict, fixed, level: fixed.length > 0 ? verdict.level : 'checked' },
  };
  const flakes = unsteady.length > MOST_FLAKES ? [] : unsteady.filter(({ name }) => name !== check.command);
  return flakes.length > 0 ? withFlakes(runner, mended, flakes, true) : mended;
}

/** The work may have caused a flake that is new, which keeps it from being proven. */
function withFlakes({ log }: CheckRunner, stage: Stage, tests: Named[], areOld = false): Stage {
  const { verdict } = stage;
  const areKnown = areOld || without(tests, knownFlakes(log.runsFolder)).length === 0;
  rememberFlakes(log.runsFolder, tests);
  const level = areKnown ? verdict.level : 'checked';
  return { ...stage, verdict: { ...verdict, level, flaky: [...verdict.flaky, ...tests] } };
}
