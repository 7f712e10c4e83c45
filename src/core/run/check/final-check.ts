import { SurfaceError } from '../../base/errors';
import { describeFailure } from '../../base/failure';
import type { CheckRun, Named } from '../../base/verdict';
import { verdictIn } from '../record/verdicts';
import { benchFor } from '../unit/work/shell';
import type { Run } from '../run';
import type { Check } from './check';
import { failingInWorkspace } from './in-workspace';
import { CopyAtFault } from './comparison';
import { baseFailing, judgeWork } from './judge-work';
import { owedAtEnd, stepsOwed } from './owed';

/** How often the checks run again because the user has gone on editing. */
export const MAX_ROUNDS = 3;
export const NEVER_AT_REST = `The files changed each of the ${MAX_ROUNDS} times that they were checked, so no check has seen them as they are.`;

/** Throws unless every check that the run owes has passed on the files as they now stand. Most have, and cost nothing. */
export async function checkFinalTree(run: Run): Promise<void> {
  const owed = owedAtEnd(run.log, run.root);
  if (owed.length === 0) return;
  const { known } = verdictIn([...run.log.state.steps.values()]);
  await checkAtRest(run, owed, known);
  await checkSweepsInWorkspace(run, owed, known);
}

async function checkAtRest(run: Run, owed: Check[], known: Named[]): Promise<void> {
  const { checker, checkoutChoice, log } = run;
  for (let round = 1; ; round++) {
    // A scan that has only just ended is as fresh as a new one would be.
    const tree = (await run.checkouts.watch.refresh(1)).id;
    const due = checker.runner.dueOn(tree, owed);
    const [first] = due;
    if (!first) return;
    if (round > MAX_ROUNDS)
      throw new SurfaceError('run_failed', NEVER_AT_REST, {
        hint: 'Resume when they are at rest. No work is done again.',
      });
    const checkout = await checkoutChoice.forCheck(first.step);
    const baseFor = (check: Check): CheckRun => baseFailing(check, known);
    const { failure } = await judgeWork(checker, due, benchFor(run, first.step, checkout), { baseFor }).finally(() =>
      checkout.close(),
    );
    if (failure) {
      const { step } = due.find(({ command }) => command === failure.command) ?? first;
      log.notice(`On the files as they now stand, \`${failure.command}\` fails. ${describeFailure(failure)}`);
      const message = `The check of step "${step.id}" passed earlier, and fails on the final files.`;
      const hint =
        'Mend that and resume, or undo the run. If it need hold only when its step ends, set recheck: false there.';
      throw new SurfaceError('run_failed', message, { hint });
    }
    // What a check wrote in a copy is gone with it.
    if ((await checker.comparison.treeNow()) === tree) return;
  }
}

/** A sweep's checks of the whole project run in the workspace once, and not after each unit. */
async function checkSweepsInWorkspace(
  { log, checker, checkoutChoice }: Run,
  owed: Check[],
  known: Named[],
): Promise<void> {
  const sweeps = stepsOwed(log.state).filter((state) => state.step.forEach && state.done > state.unchanged);
  const unproven = sweeps.filter(
    ({ units }) => ![...units.values()].some(({ verdict }) => verdict?.level === 'proven'),
  );
  const checks = owed.filter(({ step, namesUnit }) => !namesUnit && unproven.some((some) => some.step.id === step.id));
  if (!checks[0]) return;

  const differing = await failingInWorkspace(checker, checks, { step: checks[0].step.id, unit: '' }, known);
  if (!differing) return;
  const fault = new CopyAtFault(differing.check);
  checkoutChoice.avoidCopies(differing.check.step, fault);
  log.notice(describeFailure(differing.failure));
  throw new SurfaceError('run_failed', `The work passed in copies, and fails in your folder: ${fault.message}.`, {
    hint: 'Undo the run and start it again. It will then work in place.',
  });
}
