import {
  describeFindings,
  describeGroup,
  exampleOf,
  type FailureGroup,
  failureGroups,
  formatUsage,
  isResumable,
  plural,
  type RunState,
  shownStatus,
  type StepState,
  type UnitState,
  type WorkStatus,
} from '../../core';
import { dotted, paragraphs } from '../words/screen-text';
import { shortNames } from '../words/short-names';
import { inEditorWords } from '../words/wording';
import { ICONS } from './icons';
import { paged } from './pages';
import type { Row } from './tree';
import { spending, unitRow } from './units';

const ORDER: WorkStatus[] = ['failed', 'running', 'pending', 'skipped', 'done'];

/** A step and, beneath it, its units. A step with no `forEach` stands for its one unit, and holds the attempts. */
export function stepRow(run: RunState, state: StepState): Row {
  const { step, units, done, failed, skipped, unchanged } = state;
  const status = shownStatus(run, state.status);
  const only = units.get('');
  // A new key closes the row once the attempts no longer matter.
  if (only) return { ...unitRow(run, step.id, only), key: `${step.id} ${done}`, label: step.id, expanded: done === 0 };
  const why = inEditorWords(state.error?.message ?? state.reason ?? '');
  const counts = dotted(
    describeFindings(state),
    failed && `${failed} failed`,
    `${done}/${units.size}`,
    unchanged && `${unchanged} no change`,
    skipped && `${skipped} skipped`,
  );
  // Units that passed would only push the run's changes out of sight.
  const expanded = failed > 0 || (units.size > 0 && units.size <= 10 && (status === 'running' || unchanged > 0));
  return {
    // The editor opens or closes a row only under a new key.
    key: `${step.id} ${expanded}`,
    label: step.id,
    description: units.size > 0 ? dotted(counts, spending(state, run)) : why || status,
    tooltip: paragraphs(`${step.id}: ${status}`, why, state.usage.calls && formatUsage(state.usage)),
    icon: ICONS[state.isPaused && failed === 0 ? 'paused' : status],
    run,
    step: step.id,
    kind: dotted('step', failed > 0 && isResumable(run) && 'retryable'),
    expanded,
    children: units.size > 0 ? () => [...unitRows(run, state), ...passedOverRows(state)] : undefined,
  };
}

/** The failures that share a cause, the largest group first, and then the other units with the failed ones first. */
function unitRows(run: RunState, state: StepState): Row[] {
  const { step, units, failed, noun, isPaused } = state;
  const rowOf = (unit: UnitState): Row => ({
    ...unitRow(run, step.id, unit),
    label: (noun === 'file' && labelsOf(state).get(unit.name)) || unit.name,
  });
  const groups = (failed > 1 ? failureGroups(run) : []).filter(
    (group) => group.step === step.id && group.units.length > 1,
  );
  const grouped = new Set(groups.flatMap((group) => group.units));
  // What a trial has left has one row of its own.
  const others = [...units.values()].filter(
    ({ name, status }) => !grouped.has(name) && !(isPaused && status === 'pending'),
  );
  const groupRow = (group: FailureGroup): Row => ({
    key: `\0cause ${group.cause}`,
    label: inEditorWords(describeGroup(group)),
    tooltip: inEditorWords(paragraphs(describeGroup(group), `For example, ${exampleOf(group)}`)),
    icon: ICONS.failed,
    kind: dotted('group', isResumable(run) && 'retryable'),
    run,
    step: step.id,
    cause: group.cause,
    children: () =>
      paged(
        group.units.flatMap((name) => units.get(name) ?? []),
        rowOf,
      ),
  });
  return [
    ...paged(groups, groupRow),
    ...paged(
      ORDER.flatMap((status) => others.filter((unit) => unit.status === status)),
      rowOf,
    ),
  ];
}

function passedOverRows({ passedOver }: StepState): Row[] {
  if (passedOver.length === 0) return [];
  const children = (): Row[] =>
    paged(passedOver, ({ path, reason }) => ({ key: path, label: path, description: reason }));
  return [{ key: '\0over', label: `${plural(passedOver.length, 'file')} passed over`, icon: ICONS.skipped, children }];
}

const labels = new WeakMap<StepState['units'], Map<string, string>>();

/** A unit goes by its file's name, so that there is room beside it for why it failed. */
function labelsOf({ units }: StepState): Map<string, string> {
  const known = labels.get(units);
  const names = known?.size === units.size ? known : shortNames([...units.keys()]);
  labels.set(units, names);
  return names;
}
