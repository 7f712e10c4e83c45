import { SurfaceError } from '../../base/errors';
import { describeFailure } from '../../base/failure';
import type { Checkouts } from '../../workspace/checkout/checkouts';
import type { RunStep } from '../record/events';
import { verdictIn } from '../record/verdicts';
import type { Bench } from './check';
import { baseFailing, judgeWork } from './judge-work';
import { owedAtEnd } from './owed';
import type { Checker } from './stage';

/** How often the checks run again because the user has gone on editing. */
const MAX_ROUNDS = 3;

interface Needs {
  checker: Checker;
  checkouts: Checkouts;
  root: string;
  /** Lends a tree that holds what the workspace holds. */
  withBench: <T>(step: RunStep, use: (bench: Bench) => Promise<T>) => Promise<T>;
}

/** Throws unless every check that the run owes has passed on the files as they now stand. Most have, and cost nothing. */
export async function checkFinalTree({ checker, checkouts, root, withBench }: Needs): Promise<void> {
  const { runner } = checker;
  const { log } = runner;
  const owed = owedAtEnd(log, root);
  const { known } = verdictIn([...log.state.steps.values()]);
  for (let round = 1; owed.length > 0; round++) {
    const tree = (await checkouts.watch.refresh()).id;
    const due = runner.dueOn(tree, owed);
    const [first] = due;
    if (!first) return;
    if (round > MAX_ROUNDS) {
      const message = `The files changed each of the ${MAX_ROUNDS} times that they were checked, so no check has seen them as they are.`;
      throw new SurfaceError('run_failed', message, { hint: 'Resume when they are at rest. No work is done again.' });
    }
    const { failure } = await withBench(first.step, (bench) =>
      judgeWork(checker, due, bench, { baseFor: (check) => baseFailing(check, known) }),
    );
    if (!failure) {
      // What a check wrote in a copy is gone with it.
      if ((await checkouts.watch.refresh()).id === tree) return;
      continue;
    }
    const { step } = due.find(({ command }) => command === failure.command) ?? first;
    log.notice(`On the files as they now stand, \`${failure.command}\` fails. ${describeFailure(failure)}`);
    throw new SurfaceError(
      'run_failed',
      `The check of step "${step.id}" passed earlier, and fails on the final files.`,
      {
        hint: 'Mend that and resume, or undo the run. If it need hold only when its step ends, set recheck: false there.',
      },
    );
  }
}
