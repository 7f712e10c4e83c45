import {
  batchAccountOf,
  describeGroup,
  describeModel,
  exampleOf,
  type FailureGroup,
  isResumable,
  type RunState,
} from '../../core';
import { inEditorWords } from '../words/wording';
import { type Child, commandLink, listSection, muted, type Part, part, section, type Viewing } from './parts';

const LAST_SWEEPS = 20;

/** How far a batch's units came, at each stage and over its sweeps; why the rest failed; and what each model did. */
export function drawBatches(run: RunState, viewing: Viewing): Child {
  const { funnels, groups, models } = batchAccountOf(run);
  const stages = funnels.map(({ step, stages: all }) => {
    const whole = all[0]?.count ?? 1;
    const bars = all.map(({ label, count }, index) =>
      measure(label, count.toLocaleString('en-US'), whole, { [index < 2 ? 'pending' : 'done']: count }),
    );
    return [funnels.length > 1 && muted(step), part('ol.measures', { 'aria-label': `Stages of ${step}` }, bars)];
  });
  const sweeps = run.sweeps.map(({ done, failed, left }, index) =>
    measure(`sweep ${index + 1}`, `${done} done, ${failed} failed, ${left} left`, done + failed + left, {
      done,
      failed,
    }),
  );
  const drawCause = (group: FailureGroup): Child => [
    part('strong', {}, inEditorWords(describeGroup(group))),
    isResumable(run) && [
      ' ',
      commandLink('retryWithHint', { step: group.step, cause: group.cause }, 'Retry…', `Retry ${describeGroup(group)}`),
    ],
    muted(inEditorWords(exampleOf(group))),
  ];
  const sweepBars = sweeps.length > 1 && part('ol.measures', { 'aria-label': 'Sweeps' }, sweeps.slice(-LAST_SWEEPS));
  return [
    funnels.length > 0 && section('Progress', stages, sweepBars),
    listSection(viewing, 'Causes', groups, drawCause),
    funnels.length > 0 && models.length > 1 && listSection(viewing, 'Models', models, describeModel),
  ];
}

/** A bar of `amounts` by state, out of `whole`. The words beside it say the same. */
function measure(label: string, words: string, whole: number, amounts: Record<string, number>): Part {
  const bars = Object.entries(amounts).map(
    ([state, amount]) =>
      amount > 0 && part(`span.bar.${state}`, { '--length': `${((100 * amount) / whole).toFixed(2)}%` }),
  );
  return part(
    'li',
    {},
    part('span.name', { title: label }, label),
    part('div.scale', { 'aria-hidden': 'true' }, bars),
    part('span.muted', {}, words),
  );
}
