import { LIST_WORDS, type Named, type RunState, summaryOfLevels, VERDICT_LISTS, verdictIn } from '../../core';
import { action, bullets, type Child, muted, type Part, part, remark, section, type Viewing } from './parts';

const FIRST_NAMES = 10;

/** What the checks say of the run. A click on a test or a finding opens it. */
export function drawVerdict(run: RunState, viewing: Viewing): Part | false {
  const verdict = verdictIn([...run.steps.values()]);
  const drawNamed = ({ name, file, line }: Named): Child =>
    file ? [action('open', JSON.stringify({ name, file, line }), name), remark(file !== name && file)] : name;
  const lists = VERDICT_LISTS.filter((list) => verdict[list].length > 0).map((list) =>
    part(
      'div.named',
      { 'data-key': list },
      muted(LIST_WORDS[list]),
      bullets(viewing, list, verdict[list], FIRST_NAMES, drawNamed),
    ),
  );
  const summary = summaryOfLevels(run)?.replace(/^./, (first) => first.toUpperCase());
  const level = summary !== undefined && part('p', {}, summary);
  return (level || lists.length > 0) && section('Verdict', level, lists);
}
