import { isMap, isNode, isSeq, parseDocument } from 'yaml';

/** Where a step's prompt begins in a pipeline's text, or 0 if it is not there. */
export function promptOffset(text: string, stepId: string | undefined): number {
  const steps = parseDocument(text).get('steps');
  const step = isSeq(steps) ? steps.items.find((item) => isMap(item) && item.get('id') === stepId) : undefined;
  const prompt = isMap(step) ? step.get('prompt', true) : undefined;
  return (isNode(prompt) && prompt.range?.[0]) || 0;
}
