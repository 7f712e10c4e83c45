import { batchAccountOf, describeGroup, describeModel, exampleOf, isResumable, type RunState } from '../../core';
import { inEditorWords } from '../words/wording';
import { andMore, type Part, part, present, section, shownOf } from './parts';
import type { Viewing } from './units';

const FIRST_GROUPS = 20;
const LAST_SWEEPS = 20;

/** How far a batch's units came, at each stage and over its sweeps; why the rest failed; and what each model did. */
export function drawBatches(run: RunState, { extended }: Viewing): Part[] {
  const { funnels, groups, models } = batchAccountOf(run);
  const stages = funnels.map(({ step, stages: all }) => {
    const whole = all[0]?.count ?? 1;
    const bars = all.map(({ label, count }, index) =>
      measure(label, count.toLocaleString('en-US'), whole, { [index < 2 ? 'pending' : 'done']: count }),
    );
    return [
      funnels.length > 1 && part('p.muted', {}, step),
      part('ol.measures', { 'aria-label': `Stages of ${step}` }, bars),
    ];
  });
  const sweeps = run.sweeps.map(({ done, failed, left }, index) =>
    measure(`sweep ${index + 1}`, `${done} done, ${failed} failed, ${left} left`, done + failed + left, {
      done,
      failed,
    }),
  );
  const most = shownOf(FIRST_GROUPS, extended?.get('Causes'));
  const causes = groups.slice(0, most).map((group) => {
    const key = JSON.stringify([group.step, group.cause]);
    const attributes = { 'data-action': 'retry', 'data-key': key, 'aria-label': `Retry ${describeGroup(group)}` };
    return part(
      'li',
      { 'data-key': key },
      part('strong', {}, inEditorWords(describeGroup(group))),
      isResumable(run) && part('button.link.remark', attributes, 'Retry…'),
      part('p.muted', {}, inEditorWords(exampleOf(group))),
    );
  });
  return present([
    funnels.length > 0 &&
      section(
        'Progress',
        stages,
        sweeps.length > 1 && part('ol.measures', { 'aria-label': 'Sweeps' }, sweeps.slice(-LAST_SWEEPS)),
      ),
    groups.length > 0 && section('Causes', part('ul', {}, causes), andMore('Causes', groups.length, most)),
    funnels.length > 0 &&
      models.length > 1 &&
      section(
        'Models',
        part(
          'ul',
          {},
          models.map((model) => part('li', {}, describeModel(model))),
        ),
      ),
  ]);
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
