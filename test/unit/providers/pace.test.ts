import assert from 'node:assert/strict';
import { Pace } from '../../../src/core/providers/pace';

/** A wave in which each refusal leaves `others` calls in flight. */
function refuse(pace: Pace, others: number[], hasWait: boolean) {
  others.forEach((count, index) => pace.refused({ others: count, isNewWave: index === 0, hasWait }));
  return pace;
}

function successesForASlot(pace: Pace) {
  let count = 0;
  for (const before = pace.limit; pace.limit === before; count++) pace.succeeded();
  return count;
}

describe('the pace of calls', () => {
  it('drops to what the provider took, and earns a slot for each 10 × limit successes', () => {
    const pace = refuse(new Pace(Infinity), [7, 6, 5, 4], false);
    assert.deepEqual([pace.limit, successesForASlot(pace), successesForASlot(pace)], [4, 40, 50]);
  });

  it('stays when all were told to wait, and else goes down to one', () => {
    assert.equal(refuse(new Pace(8), [2, 1, 0], true).limit, 8);
    assert.equal(refuse(new Pace(8), [2, 1, 0], false).limit, 1);
  });

  it('tries more less often when each try costs a wait', () => {
    const pace = refuse(new Pace(Infinity), [4], true);
    const tries = [1, 2, 3].map(() => [successesForASlot(pace), refuse(pace, [4], true)][0]);
    assert.deepEqual(tries, [40, 80, 160]);
  });
});
