import assert from 'node:assert/strict';
import { pacer } from '../../src/core/base/time';

describe('a pacer', () => {
  it('lets waiting work run before a loop begins', async () => {
    const order = [];
    setImmediate(() => order.push('waiting'));
    await pacer()();
    order.push('loop');
    assert.deepEqual(order, ['waiting', 'loop']);
  });
});
