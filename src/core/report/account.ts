import type { Failure, RepairStrategy } from '../base/failure';
import { describeLevels } from '../run/record/describe';
import { plural } from '../base/text';
import { nameOf, VERDICT_LISTS } from '../base/verdict';
import { labelOf } from '../run/record/events';
import { type RunState, standing, type UnitState, type WorkStatus } from '../run/record/state';
import { type Attention, attentionByFile, inReadingOrder, levelsIn, verdictIn } from '../run/record/verdicts';
import { describeLevel, LEVEL_WORDS, LIST_WORDS } from '../verdict/words';
import { kindOfChange, netChanges } from '../workspace/checkout/changes';

/** What went wrong in a unit, and what was done about it. */
export interface UnitTrouble {
  label: string;
  status: WorkStatus;
  /** Why repairs ended. */
  reason?: string;
  incidents: Incident[];
}

export interface Incident {
  failure: Failure;
  /** The answer to it. Absent if there was none. */
  strategy?: RepairStrategy;
  /** The model that took over, if one did. */
  nextModel?: string;
}

export interface ChangedFile {
  path: string;
  change: 'created' | 'changed' | 'deleted';
  /** What the checks say of the work that changed it. */
  attention?: Attention;
}

/** The units that met a failure: those that failed first, then those that got over it. */
export function troublesOf({ steps }: RunState): UnitTrouble[] {
  const troubles = [...steps].flatMap(([step, { units }]) =>
    [...units.values()].flatMap((unit) => {
      const { name, status, reason } = unit;
      const incidents = incidentsOf(unit);
      return incidents.length > 0 ? [{ label: labelOf({ step, unit: name }), status, reason, incidents }] : [];
    }),
  );
  return troubles.sort((a, b) => Number(b.status === 'failed') - Number(a.status === 'failed'));
}

/** In the order that they happened. */
export function incidentsOf({ attempts, failure: last }: UnitState): Incident[] {
  const incidents = attempts.flatMap(({ mends, failure, model }, index): Incident[] => {
    const mended = mends.map((mend) => ({
      failure: mend.failure,
      strategy: mend.strategy,
      nextModel: mend.strategy === 'switch-model' ? mend.to : undefined,
    }));
    const next = attempts[index + 1];
    const nextModel = next?.strategy === 'switch-model' && next.model !== model ? next.model : undefined;
    return failure ? [...mended, { failure, strategy: next?.strategy, nextModel }] : mended;
  });
  return last && incidents.at(-1)?.failure.message !== last.message ? [...incidents, { failure: last }] : incidents;
}

/** The writers that changed nothing, each with what it said. */
export function unchangedUnits({ steps }: RunState): { label: string; reason: string }[] {
  return [...steps].flatMap(([step, { units }]) =>
    [...units.values()].flatMap(({ name, unchanged, output = '' }) =>
      unchanged ? [{ label: labelOf({ step, unit: name }), reason: output }] : [],
    ),
  );
}

/** The net effect of the writes that still stand. The files that most need reading come first. */
export function changedFiles(run: RunState): ChangedFile[] {
  const attentions = attentionByFile(run);
  return inReadingOrder(netChanges(standing(run.changes)), attentions).map((file) => ({
    path: file.path,
    change: kindOfChange(file),
    attention: attentions.get(file.path),
  }));
}

/** What the run's work is called in a commit or a pull request. */
export function titleOf({ name, steps }: RunState): string {
  const counts = [...steps.values()].flatMap(({ findings }) => findings ?? []);
  const mended = counts.reduce((sum, { first, left }) => sum + first - left, 0);
  return mended > 0 ? `Mend ${plural(mended, 'finding')}` : name;
}

/** As in `changed, not checked`. */
export function describeChange({ change, attention }: ChangedFile): string {
  return attention ? `${change}, ${LEVEL_WORDS[attention]}` : change;
}

/** For a run that has succeeded: its level and why, or how many units are at each. */
export function summaryOfLevels(run: RunState): string | undefined {
  const steps = [...run.steps.values()];
  const levels = Object.values(levelsIn(steps)).filter((count) => count > 0);
  if (run.status !== 'succeeded' || levels.length === 0) return undefined;
  return levels.length === 1 ? describeLevel(verdictIn(steps)) : `${describeLevels(steps)}. Read what is not proven.`;
}

/** That summary, and then a line for each test and finding: at most `most` of each list. */
export function verdictLines(run: RunState, most = 5): string[] {
  const summary = summaryOfLevels(run);
  const verdict = verdictIn([...run.steps.values()]);
  const named = VERDICT_LISTS.flatMap((list) => {
    const names = [...new Set(verdict[list].map(nameOf))];
    const shown = names.length > most ? [...names.slice(0, most), `… and ${names.length - most} more`] : names;
    return shown.map((name) => `${LIST_WORDS[list]}: ${name}`);
  });
  return summary ? [`Verdict: ${summary}`, ...named] : named;
}
