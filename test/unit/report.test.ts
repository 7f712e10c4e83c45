import assert from 'node:assert/strict';
import { junitReport } from '../../src/core/report/junit';
import { markdownReport } from '../../src/core/report/markdown';
import type { EventBody } from '../../src/core/run/record/events';
import { applyEvent, startState } from '../../src/core/run/record/reducer';

const HOSTILE = '<img src=x> @team `` ``` | [a](b) ]]> &amp; "q"\n# Heading\u001b[31m\u0000\ud800';

/** A pass in which every unit wrote its file and then failed with `text`. */
function failedPass(units: string[], text: string, last: EventBody[] = []) {
  const steps = [{ id: 'pass', agent: 'writer' as const, prompt: '', needs: [], forEach: ['*'] }];
  const job = { pipeline: { name: text, inputs: {}, steps }, inputs: {}, mode: 'auto' as const };
  const state = startState({ type: 'run-started', version: 1, runId: 'run', workspace: '/', job, at: 1 });
  const failure = { category: 'process-error' as const, message: text, detail: text };
  const events = units.flatMap((unit): EventBody[] => [
    { type: 'attempt-started', step: 'pass', unit, number: 0 },
    { type: 'file-changed', step: 'pass', unit, change: { path: unit, before: 'a', after: 'b' } },
    { type: 'attempt-ended', step: 'pass', unit, failure },
    { type: 'unit-ended', step: 'pass', unit, status: 'failed', failure, reason: text },
  ]);
  const opening: EventBody = { type: 'step-started', step: 'pass', units: [...units, 'never started'], passedOver: [] };
  for (const event of [opening, ...events, { type: 'notice', text } as const, ...last])
    applyEvent(state, { ...event, at: 2 });
  return state;
}

describe('reports', () => {
  it('keep untrusted text inside code in Markdown', () => {
    const report = markdownReport(failedPass([HOSTILE], HOSTILE));
    const prose = report
      .replace(/^( *)(`{3,})text\n(?:\1.*\n)*?\1\2$/gm, '')
      .replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g, '');
    assert.match(report, /@team/);
    assert.doesNotMatch(prose, /img|@team|Heading|`/);
  });

  it('fit a pull request, however large the run', () => {
    const report = markdownReport(
      failedPass(
        Array.from({ length: 10_000 }, (_, n) => `src/${n}.ts`),
        'long '.repeat(1000),
      ),
    );
    assert.ok(report.length < 65_536, `${report.length}`);
    assert.match(report, /10000 failed[^]*… and 9,9\d\d more/);
  });

  it('keep untrusted text as text in JUnit, with only characters that XML allows', () => {
    const report = junitReport(failedPass([HOSTILE], HOSTILE));
    assert.match(report, /tests="2" failures="1" errors="0" skipped="1"/);
    assert.doesNotMatch(report, /<img|\]\]>|&(?!#\d+;)|"q"|(?!\n)\p{Cc}|\p{Cs}/u);
  });

  it('do not show a stopped run as green in JUnit', () => {
    const error = { code: 'provider_unavailable' as const, message: 'No model is left.', hint: '', retryable: false };
    const report = junitReport(failedPass([], 'Pass', [{ type: 'step-ended', step: 'pass', error }]));
    assert.match(report, /errors="1" skipped="1"[^]*<error message="No model is left\." type="provider_unavailable"/);
  });
});
