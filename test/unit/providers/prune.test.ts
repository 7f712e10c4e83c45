import assert from 'node:assert/strict';
import fc from 'fast-check';
import { prune, sizeOf } from '../../../src/core/providers/prune';

function conversation(taskChars: number, resultChars: number[]) {
  const turns = resultChars.flatMap((length, n) => [
    { role: 'assistant', text: '', calls: [{ id: `${n}`, name: 'read_file', input: '{}' }] },
    { role: 'tool', callId: `${n}`, name: 'read_file', text: `${'r'.repeat(length)} end ${n}` },
  ]);
  return { system: 'System.', messages: [{ role: 'user', text: `The task. ${'t'.repeat(taskChars)}` }, ...turns] };
}

describe('pruning', () => {
  it('gives up the oldest tool result first, and no more than it must', () => {
    const { messages } = prune(conversation(5000, [5000, 5000, 5000]), 17_000);
    const results = messages.filter(({ role }) => role === 'tool');
    assert.deepEqual(
      results.map(({ text }) => text.startsWith('[Removed')),
      [true, false, false],
    );
  });

  it('fits any conversation, and keeps the task, the last result’s end and each call with its result', () => {
    const holds = (task, results, maxChars) => {
      const pruned = prune(conversation(task, results), maxChars);
      const { messages } = pruned;
      assert.ok(sizeOf(pruned) <= maxChars);
      assert.ok(messages[0].text.startsWith('The task.') && messages.at(-1).text.endsWith(`end ${results.length - 1}`));
      assert.deepEqual(
        messages.flatMap(({ calls = [] }) => calls.map(({ id }) => id)),
        messages.flatMap(({ callId }) => callId ?? []),
      );
    };
    const results = fc.array(fc.nat(20_000), { minLength: 1, maxLength: 40, size: 'max' });
    fc.assert(fc.property(fc.nat(20_000), results, fc.integer({ min: 2000, max: 60_000 }), holds), { seed: 5 });
  });
});
