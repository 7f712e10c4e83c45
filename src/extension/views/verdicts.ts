import { basename } from 'node:path';
import { LIST_WORDS, type Named, nameOf, type RunState, VERDICT_LISTS, verdictIn, type VerdictList } from '../../core';
import { openNamed } from '../documents/open-named';
import { ICONS } from './icons';
import { paged } from './pages';
import type { Icon, Row } from './tree';

const LIST_ICONS: Record<VerdictList, Icon> = {
  broken: ICONS.failed,
  weakened: ['warning', 'testing.iconFailed'],
  doubts: ['question', 'list.warningForeground'],
  flaky: ['sync', 'list.warningForeground'],
  fixed: ICONS.done,
  known: ['history', 'testing.iconSkipped'],
};

/** A row for each of a run's lists of tests and findings. A click on one of those opens it. */
export function verdictRows(run: RunState): Row[] {
  const verdict = verdictIn([...run.steps.values()]);
  return VERDICT_LISTS.filter((list) => verdict[list].length > 0).map((list) => {
    const items = verdict[list];
    const rowOf = ([index, item]: [number, Named]): Row => ({
      key: String(index),
      label: item.name,
      description: item.file !== item.name ? basename(item.file ?? '') : undefined,
      tooltip: nameOf(item),
      open: item.file ? () => openNamed(run.workspace, item) : undefined,
    });
    const [first] = items;
    const row = { key: `\0${list}`, icon: LIST_ICONS[list] };
    // The side bar has few rows, so a list of one is its own row.
    if (first && items.length === 1) {
      const tooltip = `${LIST_WORDS[list]}: ${nameOf(first)}`;
      return { ...rowOf([0, first]), ...row, label: LIST_WORDS[list], description: first.name, tooltip };
    }
    const description = items.length.toLocaleString('en-US');
    return { ...row, label: LIST_WORDS[list], description, children: () => paged([...items.entries()], rowOf) };
  });
}
