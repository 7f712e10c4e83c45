import { funnelOf, type RunState } from '../../core';
import { describeTrial } from '../dialogs/endings';
import { describeRest, hasRest, likelyRest } from '../running/trials';
import { dotted } from '../words/screen-text';
import { ICONS } from './icons';
import { type Row, showing } from './tree';

/** After a trial: what is left, and what it is likely to take. */
export function restRows(run: RunState): Row[] {
  if (!hasRest(run)) return [];
  const words = describeTrial(run);
  return [
    {
      key: '\0rest',
      label: `${describeRest(run)} left`,
      description: likelyRest(run),
      tooltip: words,
      icon: ICONS.paused,
      kind: 'rest tune finish',
      run,
      open: showing(`${run.name}, forecast`, words, run.runId),
    },
  ];
}

/** How far the units of a step with several checks came. With one check, the step's own row says as much. */
export function funnelRows(run: RunState): Row[] {
  return [...run.steps.values()].flatMap((state): Row | [] => {
    const stages = state.failed > 0 ? funnelOf(run, state) : [];
    if (stages.filter(({ label }) => label.startsWith('passed ')).length < 2) return [];
    const labels = stages.map(({ label, count }) => `${count.toLocaleString('en-US')} ${label}`);
    return {
      key: `\0funnel ${state.step.id}`,
      label: 'Stages',
      description: dotted(stages.map(({ count }) => count).join(' › '), state.step.id),
      tooltip: labels.join('\n'),
      icon: ['filter'],
      children: () => labels.map((label, index) => ({ key: String(index), label })),
    };
  });
}
