import { listed } from '../../base/text';
import { type Named, nameOf } from '../../base/verdict';
import { union } from '../../verdict/verdict';
import { refusalOfWeakened } from '../../verdict/words';
import type { Ruling } from '../check/judge-work';
import type { RunLog } from '../record/log';

export function withWeakened(ruling: Ruling, more: Named[]): Ruling {
  if (more.length === 0) return ruling;
  const weakened = union([ruling.verdict.weakened, more]);
  const verdict = { ...ruling.verdict, level: 'unchecked', weakened } as const;
  return { ...ruling, verdict, failure: refusalOfWeakened(weakened), acceptors: undefined };
}

/** The user may accept what the work did to tests, and never a check that fails. What is accepted stays listed. */
export function pastAccepted(ruling: Ruling, log: RunLog): Ruling {
  const { failure, verdict } = ruling;
  const accepted = log.state.job.verifies?.accept ?? [];
  if (!failure || failure.command !== undefined || accepted.length === 0) return ruling;
  const objections = verdict.weakened.length > 0 ? verdict.weakened : (failure.results ?? []);
  const idle = accepted.filter((name) => !objections.some((test) => isCalled(test, name)));
  if (idle.length > 0) log.notice(`No weakened test is called ${listed(idle)}.`);
  const left = objections.filter((test) => !accepted.some((name) => isCalled(test, name)));
  if (left.length === 0 && objections.length > 0)
    return { ...ruling, failure: undefined, verdict: { ...verdict, level: 'checked' } };
  return verdict.weakened.length > 0 ? { ...ruling, failure: refusalOfWeakened(left) } : ruling;
}

function isCalled(test: Named, typed: string): boolean {
  const name = typed.trim();
  const path = name.replaceAll('\\', '/').replace(/^\.\//, '');
  return (
    name === test.name || name.replace(' > ', ' › ') === nameOf(test) || name === nameOf(test) || path === test.file
  );
}
