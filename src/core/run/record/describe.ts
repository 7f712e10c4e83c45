import { listed, oneLine, plural } from '../../base/text';
import { formatDuration } from '../../base/time';
import { formatUsage } from '../../providers/ledger';
import type { Level } from '../../base/verdict';
import { LEVEL_WORDS, listLines } from '../../verdict/words';
import { kindOfChange } from '../../workspace/checkout/changes';
import { describeApproval } from './describe-approval';
import { describeActivity, labelOf, type RunEvent, type UnitOutcome, type WorkDone } from './events';
import { leadOf } from './lead';
import { countPutBack, progressOf, type RunState, type StepState } from './state';
import { levelsIn } from './verdicts';

// The words that the editor, the terminal and MCP share. All of it is plain text, which each must escape for itself.

/** An event as a line of the log. Events that only keep the books give none. */
export function describeEvent(event: RunEvent, run: RunState): string | undefined {
  if (run.job.verifies) return describeVerifying(event);
  switch (event.type) {
    case 'run-started':
    case 'run-resumed':
      return `${event.type === 'run-started' ? 'Started' : 'Resumed'} "${run.name}" (run ${run.runId}, ${run.job.mode} mode)`;
    case 'step-started': {
      const { step, units, noun = 'file' } = run.steps.get(event.step) ?? {};
      const over = event.passedOver.map(({ path, reason }) => `\n${event.step}: passed over ${path} (${reason})`);
      return `${event.step}: started${step?.forEach ? ` on ${plural(units?.size ?? 0, noun)}` : ''}${over.join('')}`;
    }
    case 'step-divided':
      return `${event.step}: going file by file`;
    case 'findings-counted':
      return `${event.step}: ${describeFindings(run.steps.get(event.step))}`;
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
      return event.paths.length > 0 ? `${labelOf(event)}: put back ${listed(event.paths, 20)}` : undefined;
    case 'unit-ended':
      return (
        outcomeLines(event)
          .map((line) => `${labelOf(event)}: ${line}`)
          .join('\n') || undefined
      );
    case 'activity':
      return event.forMs ? `${labelOf(event)}: ${describeActivity(event)}` : undefined;
    case 'work-withdrawn':
      return `${labelOf(event)}: ${event.reason}`;
    case 'step-ended':
      if (event.paused) return `${event.step}: paused`;
      return `${event.step}: ${run.steps.get(event.step)?.status}${event.reason ? `. ${event.reason}` : ''}`;
    case 'notice':
      return event.text;
    case 'run-ended':
      return `Run ${describeStatus(run)}: ${describeTotals(run)}`;
    default:
      return undefined;
  }
}

/** A run that only judges has one step, and its verdict says the rest. */
function describeVerifying(event: RunEvent): string | undefined {
  if (event.type === 'activity') return describeActivity(event);
  if (event.type === 'unit-ended') return describeTestEdits(event) || undefined;
  return event.type === 'notice' ? event.text : undefined;
}

function outcomeLines(outcome: UnitOutcome): string[] {
  const { status, verdict, commit, unchanged, output = '', reason, failure } = outcome;
  const lists = verdict && status === 'failed' ? listLines({ ...verdict, fixed: [], known: [] }) : [];
  if (status === 'skipped') return [];
  if (outcome.isKept) return [`failed, and what it mended is kept. ${failure?.message}`];
  if (status === 'failed')
    return [
      `failed. ${failure?.source === 'gave-up' || failure?.kind === 'unknown' ? leadOf(failure) : (reason ?? failure?.message)}`,
      ...lists,
    ];
  if (unchanged) return [`no change. ${oneLine(output, 200)}`];
  const lines = [
    commit && `committed ${commit.slice(0, 10)}${outcome.branch ? ` to ${outcome.branch}` : ''}`,
    describeTestEdits(outcome),
  ];
  return lines.filter((line): line is string => Boolean(line));
}

/** As in `succeeded (proven)`, or `succeeded (3 proven, 1 not checked)`. */
export function describeStatus(run: RunState): string {
  const levels = run.status === 'succeeded' ? describeLevels([...run.steps.values()]) : '';
  if (run.status === 'succeeded' && progressOf(run).total === 0) return 'succeeded (nothing to do)';
  return levels ? `${run.status} (${levels})` : run.status;
}

/** How strongly the work of these steps is vouched for. Nothing if there is no such work. */
export function describeLevels(steps: StepState[]): string {
  const counts = Object.entries(levelsIn(steps)).filter(([, count]) => count > 0) as [Level, number][];
  return counts.map(([level, count]) => `${counts.length > 1 ? `${count} ` : ''}${LEVEL_WORDS[level]}`).join(', ');
}

/** As in `3 done, 2 no change, 1 failed; 9 calls, 1,200 tokens, $0.02; 14 s`. */
export function describeTotals(run: RunState): string {
  const { done, failed, skipped, unchanged } = progressOf(run);
  const passedOver = [...run.steps.values()].reduce((sum, step) => sum + step.passedOver.length, 0);
  const paused = [...run.steps.values()].filter(({ isPaused }) => isPaused);
  const left = paused.reduce((sum, step) => sum + step.units.size - step.done - step.failed - step.skipped, 0);
  const putBack = countPutBack(run);
  const others = Object.entries({
    'put back': putBack,
    'no change': unchanged,
    failed,
    skipped,
    left,
    'passed over': passedOver,
  });
  const counts = [
    `${done - unchanged - putBack} done`,
    ...others.flatMap(([word, count]) => (count > 0 ? `${count} ${word}` : [])),
  ];
  const findings = [...run.steps.values()].flatMap((step) => describeFindings(step) ?? []);
  return `${[...counts, ...findings].join(', ')}; ${formatUsage(run.usage)}; ${formatDuration(run.activeMs)}`;
}

/** As in `12 of 41 findings left`. Nothing for a step with no list of findings. */
export function describeFindings({ findings }: Partial<StepState> = {}): string | undefined {
  return findings && `${findings.left.toLocaleString('en-US')} of ${plural(findings.first, 'finding')} left`;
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
  return testEdits.length > 0 ? `Existing tests were changed: ${listed(testEdits, 20)}. ${verdict}` : '';
}
