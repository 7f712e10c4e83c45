import { labelOf, type RunState, type UnitState } from '../../core';

export const UNITS_AT_A_TIME = 50;
/** A unit shows only its last attempts, and an attempt only its last mends. */
export const MAX_ATTEMPTS = 12;
export const MAX_MENDS = 8;

/** What the reader has chosen to see. */
export interface Viewing {
  limit: number;
  /** Only this step's units. */
  step?: string;
  /** Labels of the units being read. They stay, whatever else pushes in ahead of them. */
  opened: Set<string>;
  /** How often Show More was clicked under each list, by its title. */
  extended?: Map<string, number>;
  /** What the reader has done with each ticket's branch, by its name. */
  fates?: Map<string, string>;
}

export interface ShownUnit {
  label: string;
  unit: UnitState;
}

/** The started units that matter most: failed, then repaired, then running. `hidden` counts the rest. */
export function chooseUnits(run: RunState, viewing: Viewing): { shown: ShownUnit[]; hidden: number } {
  const ranks: ShownUnit[][] = [[], [], [], [], []];
  for (const [step, { units }] of run.steps) {
    if (viewing.step !== undefined && viewing.step !== step) continue;
    for (const unit of units.values()) {
      if (unit.startedAt !== undefined) ranks[rankOf(unit)]?.push({ label: labelOf({ step, unit: unit.name }), unit });
    }
  }
  const all = ([] as ShownUnit[]).concat(...ranks);
  const shown = all.filter(({ label }, index) => index < viewing.limit || viewing.opened.has(label));
  return { shown, hidden: all.length - shown.length };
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
