import { listSourceOf, PROJECT_CHECK } from '../../pipeline/pipeline';
import { inputValues, isUnitValue, type Values, valuesUsed } from '../../pipeline/template';
import type { Blobs } from '../../workspace/checkout/blobs';
import type { RunStep } from '../record/events';
import { fieldOf, type Item } from '../record/items';
import { dataOf, outputOf, type RunState } from '../record/state';

export interface ValueSource {
  state: RunState;
  item?: Item;
  fileText?: () => string;
  findings?: () => string;
  /** With these, a step's output is its data, whole and unredacted. Without, it is what people are shown of it. */
  blobs?: Blobs;
}

export function valuesOf({ state, item, fileText, findings, blobs }: ValueSource): Values {
  return (name) => {
    if (name === 'item') return item?.line ?? '';
    if (name.startsWith('item.')) return fieldOf(item?.line ?? '', name) ?? '';
    if (name === 'file.path') return item?.file ?? '';
    if (name === 'file.text') return fileText?.() ?? '';
    if (name === 'findings') return findings?.() ?? '';
    if (!name.startsWith('steps.')) return inputValues(state.job.inputs)(name);
    const step = state.steps.get(name.slice('steps.'.length, -'.output'.length));
    if (!step) return '';
    return blobs ? dataOf(step, blobs) : outputOf(step);
  };
}

/** A step's checks as they are written, in order, with `auto` looked up. */
export function checkTemplates({ job }: Pick<RunState, 'job'>, check: RunStep['check']): string[] {
  const asText = (command: string): string => command.replaceAll('{{', '{{{{');
  return [check ?? []].flat().flatMap((one) => (one === PROJECT_CHECK ? [job.check ?? []].flat().map(asText) : one));
}

export function namesUnit(template: string): boolean {
  return valuesUsed(template).some(isUnitValue);
}

/** Whether a later step passes this one's output to a command, or takes its list from it. */
export function isOutputPassedOn({ job }: RunState, { id }: RunStep): boolean {
  return job.pipeline.steps.some((step) => {
    const list = listSourceOf(step) ?? { step: '' };
    const commands = [step.run, 'run' in list && list.run, step.check].flatMap((command) => command || []);
    return (
      ('step' in list && list.step === id) || commands.some((text) => valuesUsed(text).includes(`steps.${id}.output`))
    );
  });
}
