import assert from 'node:assert/strict';
import { LlmFailureGate, MAX_CONSECUTIVE_FAILURES } from '../../../src/index';

function gateAfter(...outcomes) {
  const gate = new LlmFailureGate();
  for (const outcome of outcomes.flat()) {
    if (outcome === 'ok') gate.succeeded();
    else gate.record(outcome, { quality: outcome.startsWith('empty') });
  }
  return gate;
}

describe('LlmFailureGate', () => {
  const nearly = Array(MAX_CONSECUTIVE_FAILURES - 1).fill('502 Bad Gateway');

  it('stops at five failures in a row, and only in a row', () => {
    assert.equal(gateAfter(nearly, 'ok', nearly).stopped, false);
    assert.match(gateAfter(nearly, 'socket hang up').fatal, /5 consecutive.*socket hang up/);
  });

  it('stops at once on a key or a quota, and keeps the first reason', () => {
    assert.ok(gateAfter('401 invalid api key').stopped);
    assert.ok(gateAfter('empty answer: insufficient_quota').stopped);
    assert.equal(gateAfter('401 invalid api key', nearly, nearly).fatal, gateAfter('401 invalid api key').fatal);
  });

  it("takes its caller's diagnosis and patience", () => {
    const gate = new LlmFailureGate();
    for (let n = 0; n < 6; n++) gate.record('401 invalid api key', { terminal: false, patient: true });
    assert.equal(gate.stopped, false);
    gate.record('down');
    assert.equal(gate.fatal, '7 consecutive failures, the last: down');
    const told = new LlmFailureGate();
    told.record('no credit left here', { terminal: true });
    assert.equal(told.fatal, 'no credit left here');
  });

  it('counts quality misses and skips without stopping', () => {
    const gate = gateAfter(Array(20).fill('empty answer'));
    gate.skip();
    assert.deepEqual([gate.failed, gate.skipped, gate.stopped], [20, 1, false]);
  });
});
