// What sets apart a unit whose task is a check's failures: which are its own, and what falls short of mending them.
import type { Failure } from '../../../base/failure';
import type { Result } from '../../../base/results';
import { listed, plural } from '../../../base/text';
import type { Named, Verdict } from '../../../base/verdict';
import { removalsIn } from '../../../verdict/removals';
import { describeResults, refusalOf } from '../../../verdict/words';
import { netChanges, netEntries, pathsOf } from '../../../workspace/checkout/changes';
import type { Ruling } from '../../check/judge-work';
import { testChangesIn } from '../../check/test-changes';
import type { Task } from '../task';
import type { Unit } from '../unit';

/** Why work that is no worse is not yet good, if so. */
export function shortfallOf(task: Task, verdict: Verdict): Failure | undefined {
  const left = task.findings || task.settlesForLess ? ownIn(task, verdict.known) : [];
  if (left.length === 0 || (task.settlesForLess && ownIn(task, verdict.fixed).length > 0)) return undefined;
  const noun = left.some(({ kind }) => kind === 'test') ? 'failing test' : 'finding';
  return {
    category: 'process-error',
    source: 'check',
    message: `The check still reports ${plural(left.length, noun)}${task.id.unit && ` in ${task.id.unit}`}.`,
    detail: describeResults(left).join('\n\n'),
    command: task.checks.find(({ listsFindings }) => listsFindings)?.command,
    results: left.slice(0, 20),
  };
}

/** Holds what the checks said to the unit's own findings. Of two attempts that fall short, the one that mends more is higher. */
export function withShortfall({ task }: Pick<Unit, 'task'>, ruling: Ruling): Ruling {
  const failure = (!ruling.failure || ruling.acceptors) && shortfallOf(task, ruling.verdict);
  if (!failure) return ruling;
  const standing = [...ruling.standing, ownIn(task, ruling.verdict.fixed).length];
  return { ...ruling, failure, standing, acceptors: undefined, verdict: { ...ruling.verdict, level: 'unchecked' } };
}

/** Remembers the checkout's changes if they are the best so far that mend something and break nothing. */
export function noteProgress(
  { task, attempts, checkout }: Pick<Unit, 'task' | 'attempts' | 'checkout'>,
  { fixed, broken, weakened }: Verdict,
): void {
  const mended = ownIn(task, fixed).length;
  if (broken.length + weakened.length === 0 && mended > (attempts.progress?.mended ?? 0))
    attempts.progress = { mended, changes: netEntries(checkout.changes) };
}

/** Findings go with the code that has them, so no check can tell a mend from a deletion. */
export function refusalOfRemovals({
  task,
  attempts,
  checkout,
  log,
}: Pick<Unit, 'task' | 'attempts' | 'checkout' | 'log'>): Failure | undefined {
  const { inspected, inputs } = log.state.job;
  const given = task.findings ?? (task.step.byFile !== undefined ? attempts.failing : []);
  const findings: Named[] = inspected
    ? (inputs.problems ?? '').split('\n').map((name) => ({ name, file: /^(.+?):\d/.exec(name)?.[1] }))
    : given.filter(({ kind }) => kind === 'finding');
  if (findings.length === 0) return undefined;
  const files = new Set(findings.map(({ file }) => file));
  const isEmptied = (hash: string | null): boolean => hash === null || log.blobs.find(hash)?.toString().trim() === '';
  const emptied = pathsOf(
    netChanges(checkout.changes).filter(({ path, after }) => files.has(path) && isEmptied(after)),
  );
  const removed = removalsIn(testChangesIn(checkout.changes, log.blobs).code, findings).map(({ name }) => name);
  const gone = emptied.length > 0 ? emptied : removed;
  const advice = 'Deleting code does not mend it. Put it back, and fix the cause of each finding.';
  return gone.length > 0 ? refusalOf(`The work deletes ${listed(gone)}.`, [], advice) : undefined;
}

/** A unit that is no file's has all of them. The lists of a verdict that has not been through the journal hold results. */
function ownIn({ id, findings = [] }: Task, items: Named[]): Result[] {
  const kinds = new Set(findings.map(({ kind }) => kind));
  return (items as Result[]).filter(({ file, kind }) => !id.unit || (file === id.unit && kinds.has(kind)));
}
