import type * as z from 'zod';
import { changedFiles, clipMiddle, describeApproval, mapLists, resultOf, type RunState, troublesOf } from '../core';
import type { accountShape } from './schemas';

// An answer lands in another agent's context, so its size does not grow with the run.
const LIMITS = {
  outputs: 60_000,
  leastOutput: 500,
  failures: 20,
  evidence: 1500,
  files: 1000,
  passedOver: 100,
  names: 50,
  branches: 100,
};

export type Account = z.output<z.ZodObject<typeof accountShape>>;

/** How a run stands: its result, its failures and the files that it changed. */
export function accountOf(state: RunState): Account {
  const { steps, groups, branches, ...result } = resultOf(state);
  const share = Math.max(LIMITS.leastOutput, LIMITS.outputs / steps.length);
  const troubles = troublesOf(state).slice(0, LIMITS.failures);
  return {
    ...result,
    ...standingOf(state),
    steps: steps.map((step) => ({
      ...step,
      output: clipMiddle(step.output, share),
      verdict: step.verdict && mapLists(step.verdict, (names) => names.slice(0, LIMITS.names)),
      passedOver: step.passedOver?.slice(0, LIMITS.passedOver),
    })),
    branches: branches?.slice(0, LIMITS.branches),
    groups: groups
      ?.slice(0, LIMITS.failures)
      .map((group) => ({ ...group, count: group.units.length, units: group.units.slice(0, LIMITS.failures) })),
    failures: troubles.flatMap(({ label: unit, status, incidents }) =>
      incidents.slice(-1).map(({ failure: { category, message, detail } }) => {
        const repairs = incidents.flatMap(({ strategy }) => strategy ?? []);
        return { unit, status, category, message, evidence: detail && clipMiddle(detail, LIMITS.evidence), repairs };
      }),
    ),
    files: changedFiles(state).slice(0, LIMITS.files),
    notices: state.notices.slice(0, LIMITS.failures).map((text) => clipMiddle(text, LIMITS.evidence)),
  };
}

export function standingOf(state: RunState): Pick<Account, 'status' | 'waitingForApproval'> {
  const [request] = state.status === 'running' ? state.approvals.values() : [];
  const words = request && describeApproval(request);
  return {
    status: state.undone ? 'undone' : state.status,
    waitingForApproval: words && [words.question, ...words.brief].join('\n'),
  };
}
