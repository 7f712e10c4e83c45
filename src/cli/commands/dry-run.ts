import { formatCost, plural, previewRun, type RunOptions, type StepPreview } from '../../core';
import type { Outcome } from '../outcome';
import { type Line, paint } from '../style';

export async function dryRun(options: RunOptions): Promise<Outcome> {
  const result = await previewRun(options);
  const lines = [
    paint('bold', result.name),
    ...result.steps.flatMap(stepLines),
    `In all: ${estimate(result)}. Repairs and planned steps come on top. Nothing was run.`,
  ];
  return { result, lines };
}

function stepLines(step: StepPreview): Line[] {
  const { id, model, units, passedOver, tokens } = step;
  if (step.isListed === false) return [`${id}: its units come from a list, which is made when the step starts`];
  const work = tokens > 0 ? `, ${model ?? 'no model chosen'}, ${estimate(step)}` : '';
  return [
    `${id}: ${plural(units.length, 'unit')}${work}`,
    ...units.filter(Boolean).map((path) => `  ${path}`),
    ...passedOver.map(({ path, reason }) => paint('dim', `  ${path}: passed over (${reason})`)),
  ];
}

function estimate({ tokens, costUsd }: Pick<StepPreview, 'tokens' | 'costUsd'>): string {
  return `about ${plural(tokens, 'token')}, ${formatCost(costUsd)}`;
}
