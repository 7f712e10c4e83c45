import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { parsePipelineValue } from '../../../src/core/pipeline/parse';
import { runFolder } from '../../../src/core/run/record/history';
import { applyEvent, startState } from '../../../src/core/run/record/reducer';
import { drawReport } from '../../../src/extension/report/page';
import { buggy, checked, fix, play } from '../../support/play';

const FAILURE = { category: 'process-error', source: 'check', message: 'The check failed.' };

const draw = (run, viewing = {}) => drawReport(run, { extended: new Map(), opened: new Set(), ...viewing }, 5000);
const find = (parts, wanted: string) =>
  parts.flatMap((part) =>
    typeof part === 'string'
      ? []
      : part.attributes.class?.split(' ')[0] === wanted
        ? [part]
        : find(part.children, wanted),
  );
const keys = (parts) => parts.map(({ attributes }) => attributes['data-key']);

function started(steps: object[]) {
  const job = { pipeline: parsePipelineValue({ steps }), inputs: {}, mode: 'auto' as const };
  return startState({ type: 'run-started', version: 1, runId: 'r', workspace: '', job, at: 1 });
}

/** Unit 9000 fails, and every hundredth of the others is repaired. */
function largeRun() {
  const run = started([{ id: 'each', run: 'x', forEach: '*' }]);
  const emit = (event) => applyEvent(run, { step: 'each', at: 2, ...event });
  const units = Array.from({ length: 10_000 }, (_, number) => String(number));
  emit({ type: 'step-started', units, passedOver: [] });
  for (const unit of units) {
    emit({ type: 'unit-started', unit });
    emit({ type: 'attempt-started', unit, number: 0 });
    emit({ type: 'attempt-ended', unit, failure: unit.endsWith('00') ? FAILURE : undefined });
    emit({ type: 'unit-ended', unit, status: unit === '9000' ? 'failed' : 'done' });
  }
  return run;
}

describe('The run report', () => {
  it('shows a bounded part of a large run: failed units, then repaired ones', () => {
    const { parts } = draw(largeRun());
    assert.deepEqual(keys(find(parts, 'unit')).slice(0, 2), ['each › 9000', 'each › 100']);
    assert.equal(find(parts, 'track').length, 50);
    assert.match(JSON.stringify(parts), /9,950 more\. /);
  });

  it('keeps a unit that is being read', () => {
    const { parts } = draw(largeRun(), { opened: new Set(['each › 9900']) });
    assert.equal(keys(find(parts, 'unit')).at(-1), 'each › 9900');
  });

  it('puts each step to the right of those that it needs, with no edge that others imply', () => {
    const needs = { last: ['first', 'left', 'right'], left: ['first'], right: ['first'], first: [] };
    const { parts } = draw(started(Object.entries(needs).map(([id, needs]) => ({ id, needs, run: 'x' }))));
    const places = find(parts, 'step').map(({ attributes }) =>
      ['data-key', '--x', '--y'].map((name) => attributes[name]).join(' '),
    );
    assert.deepEqual(places, ['first 0px 0px', 'left 228px 0px', 'right 228px 64px', 'last 456px 0px']);
    assert.equal(find(parts, 'edges')[0].children[0].attributes.d.match(/M/g).length, 4);
  });

  it('shows nothing as running once the process has died', () => {
    const run = started([{ id: 'job', run: 'x' }]);
    for (const event of [
      { type: 'step-started', units: [''], passedOver: [] },
      { type: 'unit-started' },
      { type: 'attempt-started', number: 0 },
    ])
      applyEvent(run, { step: 'job', unit: '', at: 2, ...event });
    const states = () => new Set(find(draw(run).parts, 'icon').map(({ attributes }) => attributes['aria-label']));
    assert.deepEqual(states(), new Set(['running']));
    run.status = 'interrupted';
    assert.deepEqual(states(), new Set(['interrupted']));
  });

  it('leaves the time between an ending and a resume out of every duration', () => {
    const run = started([{ id: 'job', run: 'x' }]);
    const HOUR = 3_600_000;
    const sitting = (from: number, status: string) => [
      { type: 'step-started', units: [''], passedOver: [], at: from },
      { type: 'unit-started', at: from },
      { type: 'unit-ended', status, at: from + 2000 },
      { type: 'step-ended', status, at: from + 2000 },
      { type: 'run-ended', status: status === 'done' ? 'succeeded' : status, at: from + 2000 },
    ];
    const resumed = { type: 'run-resumed', mode: 'auto', at: HOUR };
    for (const event of [...sitting(1, 'failed'), resumed, ...sitting(HOUR, 'done')])
      applyEvent(run, { step: 'job', unit: '', ...event });
    const page = JSON.stringify(draw(run).parts);
    assert.match(page, /1 done; .*; 4(\.0)? s/);
    assert.doesNotMatch(page, /\d (h|min)\b/);
  });

  it("reads the check's output and the conversations on request, and says so when they are gone", async () => {
    const run = await play({ steps: [checked], files: buggy, primary: ['It looks right.', fix] });
    const [output, first, repair] = draw(run.state()).texts.values();
    assert.match(output(), /add gave 1/);
    assert.match(first(), /It looks right/);
    assert.match(repair(), /edit_file/);
    rmSync(runFolder(run.workspace), { recursive: true });
    assert.match(first(), /no longer on disk/);
  });
});
