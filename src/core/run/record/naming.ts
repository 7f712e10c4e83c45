import { basename } from 'node:path';
import { listed, oneLine } from '../../base/text';
import { changedPaths } from '../../workspace/checkout/changes';
import type { RunState } from './state';

const SHORT_ID_CHARS = 4;

/** The end of a run's id, which rows show and commands take. */
export const shortId = (runId: string): string => runId.slice(-SHORT_ID_CHARS);

/** Whether an id is the one meant: given whole, or by at least four characters of its end or its start. */
export function isMeantBy(runId: string, given: string): boolean {
  return given.length >= SHORT_ID_CHARS && (runId.endsWith(given) || runId.startsWith(given));
}

/** The inputs that tell a run from others of its pipeline. A run with a title has them in that. */
export function inputsOf({ job: { title, inputs, pipeline } }: RunState): string {
  const given = Object.entries(title ? {} : inputs).filter(([name, value]) => value !== pipeline.inputs[name]?.default);
  return oneLine(given.map(([, value]) => value).join(', '), 60);
}

/** As in `Greet (Ada)`. */
export function nameWithInputs(run: RunState): string {
  const inputs = inputsOf(run);
  return oneLine(run.name, 60).replace(/\.$/, '') + (inputs && ` (${inputs})`);
}

/** Where a run's work is, as in `on darn/fix` or `cart.js, tax.js`. */
export function placeOf({ job: { branch }, changes }: RunState): string {
  if (branch) return branch.isPerUnit ? '' : `on ${branch.name}`;
  const own = changes.filter(({ reverted, isUndone }) => !reverted || isUndone);
  return oneLine(
    listed(
      changedPaths(own).map((path) => basename(path)),
      2,
    ),
    60,
  );
}
