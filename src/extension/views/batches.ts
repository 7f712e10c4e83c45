import {
  describeGroup,
  exampleOf,
  failureGroups,
  funnelOf,
  isResumable,
  type RunState,
  type StepState,
  type UnitState,
} from '../../core';
import { describeTrial } from '../dialogs/endings';
import { dotted, paragraphs } from '../words/screen-text';
import type { Uses } from '../services';
import { describeRest, hasRest, likelyRest } from '../running/trials';
import { inEditorWords } from '../words/wording';
import { paged } from './pages';
import type { Row } from './tree';

/** After a trial: what is left, and what it is likely to take. */
export function restRows({ documents }: Uses<'documents'>, run: RunState): Row[] {
  if (!hasRest(run)) return [];
  const words = describeTrial(run);
  return [
    {
      key: '\0rest',
      label: `${describeRest(run)} left`,
      description: likelyRest(run),
      tooltip: words,
      icon: ['debug-pause', 'charts.blue'],
      kind: 'rest tried tunable',
      run,
      open: () => documents.show(`${run.name}, forecast`, words, run.runId),
    },
  ];
}

/** A step's failures that share a cause, the largest group first, and the units that these rows hold. */
export function groupRows(
  run: RunState,
  { step, units, failed }: StepState,
  rowOf: (unit: UnitState) => Row,
): { rows: Row[]; grouped: Set<string> } {
  const groups = (failed > 1 ? failureGroups(run) : []).filter(
    (group) => group.step === step.id && group.units.length > 1,
  );
  const rows = paged(groups, (group) => ({
    key: `\0cause ${group.cause}`,
    label: inEditorWords(describeGroup(group)),
    description: inEditorWords(exampleOf(group)),
    tooltip: inEditorWords(paragraphs(describeGroup(group), `For example, ${exampleOf(group)}`)),
    icon: ['error', 'testing.iconFailed'],
    kind: dotted('group', isResumable(run) && 'retryable'),
    run,
    step: step.id,
    cause: group.cause,
    children: () =>
      paged(
        group.units.flatMap((name) => units.get(name) ?? []),
        rowOf,
      ),
  }));
  return { rows, grouped: new Set(groups.flatMap((group) => group.units)) };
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
