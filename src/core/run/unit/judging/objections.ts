// What can still stand between passing checks and done work: weakened tests, doubts, and a want of proof.
import { join } from 'node:path';
import { isApproved } from '../../../base/approval';
import { AttemptFailed, type Failure } from '../../../base/failure';
import { clipMiddle, fenced } from '../../../base/text';
import { type Named, nameOf } from '../../../base/verdict';
import { reasonOf, refusalOf } from '../../../verdict/words';
import { doubtsIn } from '../../../verdict/doubts';
import { review } from '../../../workers/agents';
import { AgentMemory } from '../../../workers/assignment';
import { inspectorsBrief } from '../../../workers/prompts';
import { changedPaths } from '../../../workspace/checkout/changes';
import { diffOf } from '../../../workspace/checkout/diff';
import { textOrNothing } from '../../../workspace/files/disk';
import { isTest } from '../../../workspace/protect/protection';
import type { Ruling } from '../../check/judge-work';
import { testChangesIn } from '../../check/test-changes';
import { assign } from '../work/assignment';
import { isReviewed, isWriter } from '../../schedule/step-groups';
import type { Unit } from '../unit';

const TESTS_CHARS = 6000;
const MOST_TEST_FILES = 20;

/** The ruling once the inspector, and in `prompt` mode the user, have had their say. With no inspector, doubts stand. */
export async function pastObjections(unit: Unit, judged: Ruling, hasInspector = true): Promise<Ruling> {
  const { task, log } = unit;
  const { step } = task;
  if (!isWriter(step)) return judged;
  const { failure, acceptors } = judged;
  const isForReviewer = acceptors?.includes('reviewer') && isReviewed(log.state, step);
  const isAccepted = failure && acceptors && (isForReviewer || (await overrules(unit, failure)));
  if (failure && !isAccepted) return judged;

  const tests = task.checks.length > 0 ? testsBehind(unit, judged) : undefined;
  const doubts = tests === undefined ? [] : doubtsIn(testChangesIn(unit.checkout.changes, log.blobs).code, tests);
  const isInDoubt = doubts.length > 0 && !hasInspector && judged.verdict.level === 'proven';
  const level = isAccepted || isInDoubt ? 'checked' : judged.verdict.level;
  const ruling = { ...judged, failure: undefined, verdict: { ...judged.verdict, level, doubts } };
  const objection = doubts.length > 0 && hasInspector ? await inspect(unit, doubts, tests ?? '') : undefined;
  if (objection && !(await overrules(unit, objection))) return refused(ruling, objection);
  if (!step.prove || !step.check || level === 'proven') return ruling;
  const advice = 'Add a test that fails without your change and passes with it, where the check will run it.';
  return refused(ruling, refusalOf(`The work is not proven. ${reasonOf(ruling.verdict)}`, [], advice), judged.standing);
}

function refused(ruling: Ruling, failure: Failure, standing = [-1]): Ruling {
  return { ...ruling, failure, standing, verdict: { ...ruling.verdict, level: 'unchecked' } };
}

/** The tests that the work mends, and what they said as they failed. */
function testsBehind(
  { attempts, checkout, benchIn }: Pick<Unit, 'attempts' | 'checkout' | 'benchIn'>,
  { verdict }: Ruling,
): string {
  const run = benchIn(checkout).protectedFiles?.reach.files ?? [];
  const paths = new Set([
    ...verdict.fixed.flatMap(({ file }) => file ?? []),
    ...run,
    ...changedPaths(checkout.changes),
  ]);
  const files = [...paths].filter(isTest).slice(0, MOST_TEST_FILES);
  const failures = [attempts.given, ...attempts.failures].flatMap(
    (failure) => (failure?.command && failure.detail) || [],
  );
  return [...files.map((path) => `${path}\n${textOrNothing(join(checkout.root, path))}`), ...failures.slice(0, 1)].join(
    '\n\n',
  );
}

/** One call, in a conversation of its own. Gives the inspector's objection, if it has one. */
async function inspect(unit: Unit, doubts: Named[], tests: string): Promise<Failure | undefined> {
  const { task, attempts, access, checkout, log } = unit;
  access.report('asking the inspector');
  const prompt = inspectorsBrief({
    task: clipMiddle(task.prompt, TESTS_CHARS),
    diff: fenced(await diffOf(log.blobs, checkout.changes), 'diff'),
    tests: fenced(clipMiddle(tests, TESTS_CHARS)),
    doubts: doubts.map(nameOf).join('\n'),
  });
  const assignment = await assign(unit, { agent: 'reviewer' }, '');
  const own = { prompt, followUp: undefined, rules: '', ownFile: undefined, memory: new AgentMemory() };
  const { approved, comments } = await review({ ...assignment, ...own }).catch((error: unknown) => {
    if (!(error instanceof AttemptFailed) || error.failure.source !== 'answer') throw error;
    return { approved: false, comments: 'The inspector gave no usable answer.' };
  });
  for (const [message, system] of own.memory.systems) attempts.memory.systems.set(message, system);
  const advice = `${comments}\nMake the code right for every input, and not only for the tests.`;
  return approved ? undefined : refusalOf('The check passes, but the inspector objects to how.', doubts, advice);
}

async function overrules(
  { questions, checkout, log }: Pick<Unit, 'questions' | 'checkout' | 'log'>,
  failure: Failure,
): Promise<boolean> {
  if (questions.mode !== 'prompt') return false;
  const changed = changedPaths(checkout.changes);
  return isApproved(
    await questions.ask({ kind: 'overrule', failure, changed, diff: await diffOf(log.blobs, checkout.changes) }),
  );
}
