import { SurfaceError } from '../../base/errors';
import type { Failure } from '../../base/failure';
import { remembered } from '../../base/maps';
import { steadyText } from '../../base/signature';
import { didYouMean, oneLine, plural } from '../../base/text';
import type { UnitId } from './events';
import { errorOf, leadOf } from './lead';
import type { RunState } from './state';
import type { FailureGroup } from './totals';

// Grouping only orders what a person reads, and which units they may pick. No repair rests on it.

const CAUSE_CHARS = 80;

/** A finding's code or rule, as in `TS2345`, `E0308`, `F401` or `[no-var]`. */
const CODE = /\b[A-Z]{1,4}\d{3,5}\b|(?<=[[(])[@a-z][\w/@-]+(?=[\])]$)/;

/** The failed units of `forEach` steps by cause, the largest group first. */
export function failureGroups({ steps }: RunState): FailureGroup[] {
  const groups = new Map<string, FailureGroup>();
  for (const { step, units, noun } of steps.values()) {
    for (const { name, status, failure } of step.forEach ? units.values() : []) {
      if (status !== 'failed' || !failure) continue;
      const cause = causeOf(failure, name);
      const key = `${step.id}\n${cause}`;
      const group = groups.get(key) ?? { step: step.id, cause, units: [], noun, example: leadOf(failure) };
      group.units.push(name);
      groups.set(key, group);
    }
  }
  return [...groups.values()].sort((a, b) => b.units.length - a.units.length);
}

/** As in `31 files: TS2345`. */
export function describeGroup({ cause, units, noun }: FailureGroup): string {
  return `${plural(units.length, noun)}: ${cause}`;
}

/** The first unit of a group and how it failed. */
export function exampleOf({ units: [unit = ''], example }: FailureGroup): string {
  return example.includes(unit) ? example : `${unit}: ${example}`;
}

/** The units of the group with this number, counted from 1, or of those with this cause. */
export function unitsOfGroup(state: RunState, wanted: string | number): UnitId[] {
  const groups = failureGroups(state);
  const text = String(wanted).trim().toLowerCase();
  const isNumber = /^\d+$/.test(text);
  const exact = groups.filter(({ cause }, index) =>
    isNumber ? index + 1 === Number(text) : cause.toLowerCase() === text,
  );
  const found = exact.length > 0 || isNumber ? exact : groups.filter(({ cause }) => cause.toLowerCase().includes(text));
  if (found.length > 0) return found.flatMap(({ step, units }) => units.map((unit) => ({ step, unit })));
  const help = didYouMean(text, isNumber ? [] : groups.map(({ cause }) => cause));
  throw new SurfaceError('not_found', `Run ${state.runId} has no such group of failures.${help}`, {
    hint: groups.length > 0 ? `Give a cause, or a number from 1 to ${groups.length}.` : 'None of its files has failed.',
  });
}

const causes = new WeakMap<Failure, string>();

function causeOf(failure: Failure, unit: string): string {
  return remembered(causes, failure, () => findCause(failure, unit));
}

function findCause(failure: Failure, unit: string): string {
  const { message, results: [first] = [] } = failure;
  const error = errorOf(failure);
  if (!error) return message.replaceAll(unit, '…');
  const [code] = (first?.kind !== 'test' && CODE.exec(first?.name ?? error)) || [];
  if (code) return code;
  const words = steadyText(error.replaceAll(unit, '…'))
    .replace(/(?<!\w)(['"`]).*?\1(?!\w)/g, '$1…$1')
    .replace(/[\w@.-]*[/\\][\w@./\\-]+/g, '…')
    .replace(/\b\d+(?:\.\d+)?\b/g, 'N')
    .replace(/^(?:[…:(),\s]|N\b)+/, '');
  return /\p{L}{2}/u.test(words) ? oneLine(words, CAUSE_CHARS) : message;
}
