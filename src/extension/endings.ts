import { formatUsage } from '../core/providers/ledger';
import { type RunState, standing } from '../core/run/state';
import { oneLine, plural } from '../core/text';
import { netChanges } from '../core/workspace/changes';
import type { Darn } from './darn';
import { clockTime } from './plain';
import { type Button, button, fixesFor, notify, wordsOf } from './problems';

/** A run's one notification: how it ended, and what to do next. */
export function announceEnding(darn: Darn, run: RunState): void {
  const name = oneLine(run.name, 60);
  const report = button('Show Report', 'darn.showReport', { run });
  if (run.error)
    return notify(
      run.status === 'failed' ? 'Error' : 'Warning',
      `${name}: ${wordsOf(run.error)}`,
      waysOn(darn, run, report),
    );
  const changed = netChanges(standing(run.changes)).length;
  const outcome = changed > 0 ? `changed ${plural(changed, 'file')}` : 'changed no file';
  const review = changed > 0 ? [button('Review Changes', 'darn.reviewChanges', { run })] : [];
  const spent = run.usage.calls > 0 ? ` (${formatUsage(run.usage)})` : '';
  const text = [`${name} succeeded and ${outcome}${spent}.`, ...run.notices.slice(0, 2)].join(' ');
  notify('Information', text, [...review, report]);
}

function waysOn(darn: Darn, run: RunState, report: Button): Button[] {
  const { error, resumeAt } = run;
  const fixes = (error ? fixesFor(error) : []).filter(({ title }) => title !== 'Show Log');
  if (run.status === 'failed') return [...fixes, report, button('Retry Failed', 'darn.retryFailed', { run })];
  if (resumeAt === undefined || resumeAt <= Date.now()) return [...fixes, button('Resume', 'darn.resumeRun', { run })];
  return [{ title: `Resume at ${clockTime(resumeAt)}`, act: () => darn.runner.resumeAt(run, resumeAt) }, ...fixes];
}
