import type { Level, Named, Verdict } from '../../base/verdict';
import { mapLists, joined, without } from '../../verdict/verdict';
import { rootOf } from '../schedule/step-groups';
import type { RunState, StepState, UnitState } from './state';

/** Of each list but the known failures, which a later check needs whole. */
const MOST_JOURNALLED = 1000;
const WEAKEST_FIRST = ['unchecked', 'checked', 'proven'] as const;

/** What these steps come to. The level is that of their weakest work that is done. */
export function verdictIn(steps: StepState[]): Verdict {
  const verdicts = unitsIn(steps).flatMap(({ status, isKept, verdict }) => {
    if (!verdict) return [];
    // What failed work would have mended is not mended.
    return status === 'done' || isKept ? verdict : { ...verdict, fixed: [] };
  });
  const levels = levelsIn(steps);
  return joined(verdicts, WEAKEST_FIRST.find((level) => levels[level] > 0) ?? 'unchecked');
}

/** A step together with those that it added. */
export function withAdded({ steps }: RunState, { step }: StepState): StepState[] {
  return [...steps.values()].filter((other) => other.step.id === step.id || other.step.id.startsWith(`${step.id}/`));
}

export function hasVerdict(steps: StepState[]): boolean {
  return unitsIn(steps).some(({ verdict }) => verdict);
}

/** How many units are done at each level. Those that changed nothing count only if there are no others. */
export function levelsIn(steps: StepState[]): Record<Level, number> {
  const done = unitsIn(steps).filter(({ status, verdict }) => status === 'done' && verdict);
  const changers = done.filter(({ unchanged }) => !unchanged);
  const counts = { proven: 0, checked: 0, unchecked: 0 };
  for (const { verdict } of changers.length > 0 ? changers : done) counts[verdict?.level ?? 'unchecked']++;
  return counts;
}

/** How much a changed file needs reading, the most first. */
export const ATTENTIONS = ['doubted', ...WEAKEST_FIRST] as const;

export type Attention = (typeof ATTENTIONS)[number];

/** For each file that judged work changed: the weakest of what is said of it. A plan answers for its steps. */
export function attentionByFile(run: RunState): Map<string, Attention> {
  const attentions = new Map<string, Attention>();
  for (const state of run.steps.values()) {
    const root = state.step.addedBy === undefined ? undefined : run.steps.get(rootOf(state.step));
    const family = root ? withAdded(run, root) : [];
    const shared = hasVerdict(family) ? verdictIn(family) : undefined;
    for (const { status, isKept, changes, verdict = shared } of state.units.values()) {
      if ((status !== 'done' && !isKept) || !verdict) continue;
      const doubted = new Set([...verdict.doubts, ...verdict.weakened].map(({ file }) => file));
      for (const { path } of changes) {
        const said = [attentions.get(path), doubted.has(path) ? 'doubted' : verdict.level];
        attentions.set(path, ATTENTIONS.find((one) => said.includes(one)) ?? 'unchecked');
      }
    }
  }
  return attentions;
}

/** Doubted and unproven files first. Otherwise their order stays. */
export function inReadingOrder<File extends { path: string }>(
  files: File[],
  attentions: Map<string, Attention>,
): File[] {
  const rankOf = ({ path }: File): number => ATTENTIONS.indexOf(attentions.get(path) ?? 'unchecked');
  return files.toSorted((a, b) => rankOf(a) - rankOf(b));
}

/** Names and places alone. A known failure is recorded once for a step, and not with each of its units. */
export function forJournal(verdict: Verdict, step: StepState | undefined): Verdict {
  const bare = ({ name, file, line }: Named): Named => ({ name, file, line });
  const recorded = verdict.known.length > 0 && step ? knownIn(step) : [];
  return mapLists(verdict, (items, list) =>
    (list === 'known' ? without(items, recorded) : items.slice(0, MOST_JOURNALLED)).map(bare),
  );
}

function knownIn({ units }: StepState): Named[] {
  for (const { status, verdict } of units.values())
    if (status === 'done' && verdict?.known.length) return verdict.known;
  return [];
}

function unitsIn(steps: StepState[]): UnitState[] {
  return steps.flatMap(({ units }) => [...units.values()]);
}
