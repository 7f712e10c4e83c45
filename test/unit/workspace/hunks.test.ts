import assert from 'node:assert/strict';
import fc from 'fast-check';
import { editsBetween, hunksIn, hunksOfMix } from '../../../src/core/workspace/checkout/hunks';

describe('Hunks', () => {
  const lines = (text: string) => [...text];

  it('lead back to the old text when reverted in any order, however lines repeat', () => {
    const text = fc.array(fc.constantFrom('a', 'b', '}', ''), { maxLength: 14 });
    const property = fc.property(text, text, fc.infiniteStream(fc.nat()), (before, after, choices) => {
      const edits = editsBetween(before, after);
      let now = after;
      for (let left = edits.length, hunks; (hunks = hunksIn(edits, after, now)).length > 0; left--) {
        assert.ok(left > 0);
        const { line, count, old } = hunks[choices.next().value % hunks.length];
        now = now.toSpliced(line, count, ...old);
      }
      assert.deepEqual(now, before);
    });
    fc.assert(property, { seed: 14, numRuns: 2000 });
  });

  it("move with the user's typing, which is never one of them", () => {
    const after = lines('aBcdeFg');
    const edits = editsBetween(lines('abcdefg'), after);
    const placed = (now: string) => hunksIn(edits, after, lines(now)).map(({ index, line }) => [index, line]);
    assert.deepEqual(placed('12aBcdeFg'), [
      [0, 3],
      [1, 7],
    ]);
    assert.deepEqual(placed('a?cdeFg'), [[1, 5]]);
    assert.equal(hunksOfMix(edits, after, lines('a?cdeFg')), undefined);
  });
});
