import { listed, plural } from '../base/text';
import { nameOf } from '../base/verdict';
import { describeFindings, describeStatus, describeTestEdits } from '../run/record/describe';
import { labelOf } from '../run/record/events';
import { leadOf } from '../run/record/lead';
import { type RunState, type StepState, testEditsIn, type UnitState } from '../run/record/state';
import { verdictIn } from '../run/record/verdicts';
import { checkTemplates } from '../run/schedule/values';
import { describeLevel, LIST_WORDS } from '../verdict/words';
import { kindOfChange, netChanges } from '../workspace/checkout/changes';
import { changedFiles, titleOf } from './account';
import { code } from './markdown';

/** With their headings, and a line each for the rest, these come to fewer than 40 lines. */
const MOST = { changed: 7, proof: 8, look: 8 };

/** A short description for a pull request: what changed, what proves it and what needs a look. `unit` picks one branch of a backlog. */
export function pullRequestText(run: RunState, unit?: UnitState): string {
  const all = [...run.steps.values()];
  const steps = all.map((state): StepState =>
    unit ? { ...state, units: new Map(state.units.get(unit.name) === unit ? [[unit.name, unit]] : []) } : state,
  );
  const verdict = verdictIn(steps);
  const own = unit && netChanges(unit.unlanded ?? []).map((file) => ({ path: file.path, change: kindOfChange(file) }));
  const files = own ?? changedFiles(run);
  const checks = new Set(steps.flatMap(({ step }) => checkTemplates(run, step.check)));
  const shards = run.job.shards ?? [];
  const changed = [
    // A merge changes no file itself. Its items are what the shards did.
    ...(shards.length > 0 ? Object.values(run.job.items ?? {}).flat() : []).map(code),
    ...files.map(({ path, change }) => `${code(path)}: ${change}`),
  ];
  const proof = [
    describeLevel(verdict).replace(/^./, (first) => first.toUpperCase()),
    ...[...checks].slice(0, 3).map((check) => `Checked by ${code(check)}`),
    ...new Set(verdict.fixed.map((result) => `Fixed: ${code(nameOf(result))}`)),
  ];
  const look = [
    ...(unit || run.status === 'succeeded' ? [] : [`The run's status is ${describeStatus(run)}.`]),
    ...steps.flatMap((step) => (step.findings?.left && describeFindings(step)) || []),
    ...[describeTestEdits(testEditsIn(steps))].filter(Boolean).map(code),
    ...(verdict.known.length > 0 ? [`${plural(verdict.known.length, 'older failure')} still there`] : []),
    ...(['weakened', 'doubts', 'flaky'] as const).flatMap((list) =>
      standingIn(steps, list).map((item) => `${LIST_WORDS[list]}: ${code(item)}`),
    ),
    ...shards.flatMap(({ groups }) =>
      groups.map(({ units, cause }) => `Not done: ${code(`${listed(units, 3)}: ${cause}`)}`),
    ),
    ...steps.flatMap(({ step, units }) =>
      [...units.values()].flatMap(({ name, failure }) =>
        failure ? `Not done: ${code(`${name || labelOf({ step: step.id, unit: name })}: ${leadOf(failure)}`)}` : [],
      ),
    ),
  ];
  return `${[
    code(unit?.name ?? run.job.inputs.goal ?? run.job.inputs.instruction ?? titleOf(run)),
    section('What changed', changed, MOST.changed),
    section('What proves it', proof, MOST.proof),
    section('What needs a look', look, MOST.look),
    `Darn run ${code(run.runId)}. Its report has the rest.`,
  ].join('\n\n')}\n`;
}

/** Of the work that is in the change. What a failed attempt raised went with it. */
function standingIn(steps: StepState[], list: 'weakened' | 'doubts' | 'flaky'): string[] {
  const units = steps
    .flatMap((step) => [...step.units.values()])
    .filter(({ status, isKept }) => status === 'done' || isKept);
  return [...new Set(units.flatMap(({ verdict }) => verdict?.[list].map(nameOf) ?? []))];
}

function section(title: string, items: string[], most: number): string {
  const shown = items.length > most ? [...items.slice(0, most - 1), `… and ${items.length - most + 1} more`] : items;
  return `## ${title}\n\n${(shown.length > 0 ? shown : ['Nothing.']).map((item) => `- ${item}`).join('\n')}`;
}
