import { oneLine, plural } from '../../base/text';
import { formatDuration } from '../../base/time';
import { formatUsage } from '../../providers/ledger';
import { kindOfChange } from '../../workspace/checkout/changes';
import { describeApproval } from './describe-approval';
import { labelOf, type RunEvent, type WorkDone } from './events';
import { progressOf, type RunState } from './state';

// The words that the editor, the terminal and MCP share. All of it is plain text, which each must escape for itself.

/** An event as a line of the log. Events that only keep the books give none. */
export function describeEvent(event: RunEvent, run: RunState): string | undefined {
  switch (event.type) {
    case 'run-started':
    case 'run-resumed':
      return `${event.type === 'run-started' ? 'Started' : 'Resumed'} "${run.name}" (run ${run.runId}, ${run.job.mode} mode)`;
    case 'step-started': {
      const { step, units, noun = 'file' } = run.steps.get(event.step) ?? {};
      const over = event.passedOver.map(({ path, reason }) => `\n${event.step}: passed over ${path} (${reason})`);
      return `${event.step}: started${step?.forEach ? ` on ${plural(units?.size ?? 0, noun)}` : ''}${over.join('')}`;
    }
    case 'attempt-started':
      return event.strategy && `${labelOf(event)}: repair ${event.number}, ${event.strategy}`;
    case 'attempt-ended':
      return event.failure && `${labelOf(event)}: ${event.failure.message} [${event.failure.category}]`;
    case 'resent':
      return `${labelOf(event)}: ${event.failure.message} Resending${event.waitMs ? ` in ${formatDuration(event.waitMs)}` : ''}.`;
    case 'model-switched':
      return `Switched from ${event.from} to ${event.to}.`;
    case 'gate-changed': {
      const { provider, state, reason, detail } = event.gate;
      return state === 'stopped'
        ? `${provider} is stopped: ${reason}.${detail ? ` It said: ${detail}` : ''}`
        : undefined;
    }
    case 'approval-asked':
      return `${labelOf(event.request)}: waiting for approval. ${describeApproval(event.request).question}`;
    case 'lessons-given':
      return `${labelOf(event)}: given ${event.lessons.map(({ title }) => `the lesson "${title}"`).join(', ')}`;
    case 'file-changed':
      return `${labelOf(event)}: ${kindOfChange(event.change)} ${event.change.path}`;
    case 'files-restored':
      return event.paths.length > 0 ? `${labelOf(event)}: put back ${listed(event.paths)}` : undefined;
    case 'unit-ended':
      if (event.commit && !event.testEdits) return `${labelOf(event)}: committed ${event.commit.slice(0, 10)}`;
      if (event.unchanged) return `${labelOf(event)}: no change. ${oneLine(event.output ?? '', 200)}`;
      if (event.status !== 'failed') return event.testEdits && `${labelOf(event)}: ${describeTestEdits(event)}`;
      return `${labelOf(event)}: failed. ${event.reason ?? event.failure?.message}`;
    case 'work-withdrawn':
      return `${labelOf(event)}: ${event.reason}`;
    case 'step-ended':
      if (event.paused) return `${event.step}: paused`;
      return `${event.step}: ${run.steps.get(event.step)?.status}${event.reason ? `. ${event.reason}` : ''}`;
    case 'notice':
      return event.text;
    case 'run-ended':
      return `Run ${event.status}: ${describeTotals(run)}`;
    default:
      return undefined;
  }
}

/** As in `3 done, 2 no change, 1 failed; 9 calls, 1,200 tokens, $0.02; 14 s`. */
export function describeTotals(run: RunState): string {
  const { done, failed, skipped, unchanged } = progressOf(run);
  const passedOver = [...run.steps.values()].reduce((sum, step) => sum + step.passedOver.length, 0);
  const paused = [...run.steps.values()].filter(({ isPaused }) => isPaused);
  const left = paused.reduce((sum, step) => sum + step.units.size - step.done - step.failed - step.skipped, 0);
  const others = Object.entries({ 'no change': unchanged, failed, skipped, left, 'passed over': passedOver });
  const counts = [
    `${done - unchanged} done`,
    ...others.flatMap(([word, count]) => (count > 0 ? `${count} ${word}` : [])),
  ];
  return `${counts.join(', ')}; ${formatUsage(run.usage)}; ${formatDuration(run.activeMs)}`;
}

/** Nothing if no existing test was changed. */
export function describeTestEdits({
  testEdits = [],
  oldTestsPass,
}: Pick<WorkDone, 'testEdits' | 'oldTestsPass'>): string {
  const verdict =
    oldTestsPass === undefined
      ? 'No check ran the old tests.'
      : `The old tests ${oldTestsPass ? 'still pass' : 'no longer pass'}.`;
  return testEdits.length > 0 ? `Existing tests were changed: ${listed(testEdits)}. ${verdict}` : '';
}

function listed(paths: string[], most = 20): string {
  return paths.slice(0, most).join(', ') + (paths.length > most ? ` and ${paths.length - most} more` : '');
}
