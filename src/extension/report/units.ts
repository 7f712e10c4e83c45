import { labelOf, type RunState, type UnitState } from '../../core';
import { cut, type Part, type Viewing } from './parts';

const FIRST_UNITS = 50;
/** A unit shows only its last attempts, and an attempt only its last mends. */
export const MAX_ATTEMPTS = 12;
export const MAX_MENDS = 8;

export interface ShownUnit {
  label: string;
  unit: UnitState;
}

/** The started units that matter most: failed, then repaired, then running. `more` leads to the rest. */
export function chooseUnits(run: RunState, viewing: Viewing): { shown: ShownUnit[]; more: Part | false } {
  const steps = [...run.steps].filter(([step]) => step === (viewing.step ?? step));
  const all = steps
    .flatMap(([step, { units }]) =>
      [...units.values()]
        .filter(({ startedAt }) => startedAt)
        .map((unit) => ({ label: labelOf({ step, unit: unit.name }), unit, rank: rankOf(unit) })),
    )
    .sort((a, b) => a.rank - b.rank);
  const { shown, more } = cut(viewing, 'Units', all, FIRST_UNITS);
  return { shown: all.filter(({ label }, index) => index < shown.length || viewing.opened.has(label)), more };
}

export function metFailure({ failure, attempts }: UnitState): boolean {
  return failure !== undefined || attempts.some((attempt) => attempt.failure || attempt.mends.length > 0);
}

function rankOf(unit: UnitState): number {
  if (unit.status === 'failed') return 0;
  if (unit.attempts.some(({ failure }) => failure)) return 1;
  if (metFailure(unit)) return 2;
  return unit.status === 'running' ? 3 : 4;
}
