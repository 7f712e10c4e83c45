import { describeTestEdits, labelOf, leadOf, plural, type RunState, testEditsIn, type UnitState } from '../../core';
import { inEditorWords, wordsOf } from './wording';

/** Why a run did not succeed. The user's own screen may show a check's output, which an envelope may not. */
export function whatWentWrong(run: RunState): string {
  const { error } = run;
  if (!error) return '';
  const failed = failedUnits(run).filter(({ unit }) => (unit.code ?? 'run_failed') === error.code);
  const [first] = failed;
  const which = `"${first?.label}"${failed.length > 1 ? ` and ${plural(failed.length - 1, 'other unit')}` : ''}`;
  // In the editor there is always someone to ask, so this is the user's own answer.
  if (error.code === 'approval_required') return `${first ? which : 'It'} ended, as the request was denied.`;
  const { detail } = [...run.gates.values()].find(({ kind }) => kind === 'unknown') ?? {};
  if (error.code === 'provider_unavailable' && detail) return wordsOf({ ...error, hint: `It said: ${detail}` });
  if (error.code !== 'run_failed' || !first?.unit.failure) return wordsOf(error);
  return `${which} failed. ${inEditorWords(leadOf(first.unit.failure))}`;
}

export function failedUnits({ steps }: RunState): { label: string; step: string; unit: UnitState }[] {
  return [...steps].flatMap(([step, { units, failed }]) =>
    (failed > 0 ? [...units.values()] : [])
      .filter(({ status }) => status === 'failed')
      .map((unit) => ({ label: labelOf({ step, unit: unit.name }), step, unit })),
  );
}

/** Which existing tests the run changed, if any, and whether the old ones still pass. */
export const testEditsOf = ({ steps }: RunState): string => describeTestEdits(testEditsIn([...steps.values()]));
