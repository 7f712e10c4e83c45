import { describeFailure } from '../../base/failure';
import { nameOf } from '../../base/verdict';
import { PROJECT_CHECK } from '../../pipeline/pipeline';
import { type RunState, unitOf, type UnitState } from '../record/state';
import type { RunRequest } from '../request/spec';

export const VERIFY_STEP = 'verify';

/** The one unit of a run that only verified. */
export function verifiedUnitOf(run: RunState): UnitState | undefined {
  return run.job.verifies && unitOf(run, { step: VERIFY_STEP, unit: '' });
}

/** A job that mends what such a run found. Tests may change only if they were what was wrong. */
export function mendRequest(run: RunState): RunRequest {
  const { failure, verdict } = verifiedUnitOf(run) ?? {};
  const doubts = `These lines may serve the tests and not the task:\n${verdict?.doubts.map(nameOf).join('\n')}`;
  const step = {
    id: 'mend',
    agent: 'writer',
    prompt: 'A change was verified, with this result. Mend it, and keep what it set out to do.\n\n{{inputs.found}}',
    check: PROJECT_CHECK,
    expect: 'no-worse',
    testEdits: verdict?.weakened.length ? 'review' : 'refuse',
  } as const;
  return {
    pipeline: { name: 'Fix what was found', inputs: { found: {} }, steps: [step] },
    inputs: { found: failure ? describeFailure(failure) : doubts },
    after: run.runId,
  };
}
