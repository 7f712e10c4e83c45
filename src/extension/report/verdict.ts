import { LIST_WORDS, type RunState, summaryOfLevels, VERDICT_LISTS, verdictIn } from '../../core';
import { andMore, type Part, part, section, shownOf } from './parts';
import type { Viewing } from './units';

const FIRST_NAMES = 10;

/** What the checks say of the run. A click on a test or a finding opens it. */
export function drawVerdict(run: RunState, { extended }: Viewing): Part | false {
  const verdict = verdictIn([...run.steps.values()]);
  const lists = VERDICT_LISTS.filter((list) => verdict[list].length > 0).map((list) => {
    const title = LIST_WORDS[list];
    const most = shownOf(FIRST_NAMES, extended?.get(title));
    const lines = verdict[list].slice(0, most).map(({ name, file, line }) => {
      const link = { 'data-action': 'open', 'data-key': JSON.stringify({ name, file, line }) };
      return part(
        'li',
        {},
        file ? part('button.link', link, name) : name,
        file !== name && file && part('span.remark', {}, file),
      );
    });
    return part(
      'div.named',
      { 'data-key': list },
      part('p.muted', {}, title),
      part('ul', {}, lines),
      andMore(title, verdict[list].length, most),
    );
  });
  const summary = summaryOfLevels(run)?.replace(/^./, (first) => first.toUpperCase());
  const level = summary !== undefined && part('p', {}, summary);
  return (level || lists.length > 0) && section('Verdict', level, lists);
}
