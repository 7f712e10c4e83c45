// What a run owes: every check that has passed must still pass when the run ends, unless its step says `recheck: false`.
import { join } from 'node:path';
import { type FileChange, isAboutFolder, netChanges, pathsOf } from '../../workspace/checkout/changes';
import { readVersion } from '../../workspace/checkout/versions';
import { textOrNothing } from '../../workspace/files/disk';
import type { RunStep, UnitId } from '../record/events';
import { itemOf } from '../record/items';
import type { RunLog } from '../record/log';
import { type RunState, standing, type StepState, type UnitState } from '../record/state';
import { isWriter } from '../schedule/step-groups';
import { checkTemplates, namesUnit, valuesOf } from '../schedule/values';
import { type Check, checksOf, distinct } from './check';

/** A unit of a sweep that changes a shared file is tried against this many others. The rest wait for the run's end. */
const SAMPLE_OF_UNITS = 5;

type Records = Pick<RunLog, 'state' | 'blobs'>;

/** The steps whose checks have passed and must go on passing. A planner's is the check of the last step that it added. */
export function stepsOwed({ steps, job }: RunState): StepState[] {
  // No tree holds the work of two units that each have a branch.
  if (job.branch?.isPerUnit) return [];
  const all = [...steps.values()];
  const handedOn = new Set(all.map(({ step }) => step.addedBy));
  return all.filter(({ step, done }) => done > 0 && step.check && step.recheck !== false && !handedOn.has(step.id));
}

/** The checks that others have passed, and that these changes of a unit could break. */
export function owedBy(records: Records, root: string, id: UnitId, made: readonly FileChange[]): Check[] {
  const own = records.state.steps.get(id.step)?.step;
  const changes = netChanges(made);
  if (!own || changes.length === 0) return [];
  const isBroad = changes.some((change) => isForeign(change, own, id.unit) && !(own.forEach && change.before === null));
  return distinct(
    stepsOwed(records.state).flatMap((owed) => {
      const touched = pathsOf(changes).flatMap((path) => owed.units.get(path) ?? []);
      const others = isBroad ? doneIn(owed).slice(own.forEach ? -SAMPLE_OF_UNITS : 0) : [];
      const units = [...touched, ...others].filter(({ status }) => status === 'done');
      return [
        ...unitChecks(records, root, owed, units),
        ...(owed.step.id === id.step ? [] : wholeChecks(records, owed)),
      ];
    }),
  );
}

/** A check that names its unit vouches for it until its file changes, or some unit changes a file that is not its own. */
export function owedAtEnd(records: Records, root: string): Check[] {
  const { state } = records;
  const owed = stepsOwed(state);
  const ofUnits = owed.filter(({ step }) => checkTemplates(state, step.check).some(namesUnit));
  const order = new Map(ofUnits.length > 0 ? state.changes.map((change, index) => [change, index]) : []);
  const foreign = [...state.steps.values()].flatMap(({ step, units }) =>
    [...units.values()].flatMap((unit) => {
      const last = standing(unit.changes).findLast((change) => isForeign(change, step, unit.name));
      return last ? { unit, index: order.get(last) ?? 0 } : [];
    }),
  );
  const latest = foreign.sort((a, b) => b.index - a.index).slice(0, 2);
  const left = new Map(standing(state.changes).map(({ path, after }) => [path, after]));
  const isStale = (unit: UnitState): boolean =>
    latest.some((other) => other.unit !== unit && other.index >= (unit.changesBefore ?? 0)) ||
    unit.changes.some(({ path }) => left.has(path) && (readVersion(root, path)?.hash ?? null) !== left.get(path));
  return distinct([
    ...ofUnits.flatMap((step) => unitChecks(records, root, step, doneIn(step).filter(isStale))),
    ...owed.flatMap((step) => wholeChecks(records, asPromised(state, step))),
  ]);
}

/** A step that went on file by file owes in the end what it set out to do. A shard has only its share of that. */
function asPromised({ job }: RunState, state: StepState): StepState {
  return state.isDivided && !job.shard ? { ...state, step: { ...state.step, forEach: undefined } } : state;
}

/** A saved answer, and what a command makes anew, such as a report, are taken to break nothing. */
function isForeign(change: FileChange, step: RunStep, unit: string): boolean {
  const { path, before } = change;
  return !isAboutFolder(change) && path !== unit && (isWriter(step) || (!step.agent && before !== null));
}

function doneIn({ units }: StepState): UnitState[] {
  return [...units.values()].filter(({ status }) => status === 'done');
}

function wholeChecks(records: Records, { step }: StepState): Check[] {
  return checksOf(records.state, step, valuesOf(records)).filter((check) => !check.namesUnit);
}

function unitChecks({ state, blobs }: Records, root: string, { step }: StepState, units: UnitState[]): Check[] {
  if (!step.forEach) return [];
  return units.flatMap(({ name }) => {
    const item = itemOf(state, blobs, { step: step.id, unit: name });
    const values = valuesOf({ state, item, blobs, fileText: () => textOrNothing(join(root, name)) });
    return checksOf(state, step, values).filter((check) => check.namesUnit);
  });
}
