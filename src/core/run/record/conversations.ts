import { describeFailure } from '../../base/failure';
import { readRange } from '../../base/read-range';
import { labelOf } from './events';
import { runFolder } from './history';
import { blobsIn, conversationsFile } from './journal';
import type { AttemptState, RunState, UnitState } from './state';

export interface UnitTranscript {
  unit: string;
  /** Each attempt's prompts, calls and results, and what its check or command printed. It is redacted. */
  text: string;
}

/** What was said and done in each unit of a run that has been started. */
export function transcriptsOf(state: RunState): UnitTranscript[] {
  const told = ({ strategy, model, transcript, failure }: AttemptState, index: number): string[] => [
    `══ Attempt ${[index + 1, strategy, model].filter(Boolean).join(', ')} ══`,
    ...(transcript ? [readTranscript(state, transcript).trimEnd()] : []),
    ...(failure ? [`── failed ──\n${describeFailure(failure)}`] : []),
  ];
  return [...state.steps.values()].flatMap(({ step, units }) =>
    [...units.values()]
      .filter(({ attempts }) => attempts.length > 0)
      .map((unit) => ({
        unit: labelOf({ step: step.id, unit: unit.name }),
        text: [...unit.attempts.flatMap(told), ...ending(unit, !step.agent)].join('\n\n'),
      })),
  );
}

/** One attempt's conversation. A journal of version 1 names a blob. */
export function readTranscript({ workspace, runId }: RunState, place: string): string {
  try {
    const folder = runFolder(workspace, runId);
    const [start, length] = place.split('+').map(Number);
    if (start === undefined || length === undefined) return blobsIn(folder).get(place).toString();
    return readRange(conversationsFile(folder), start, start + length).toString();
  } catch {
    return '(The conversation is no longer on disk.)';
  }
}

function ending({ output, checked }: UnitState, isCommand: boolean): string[] {
  if (isCommand) return output ? [`── output ──\n${output.trimEnd()}`] : [];
  return checked ? [`── check ──\n${checked.trimEnd()}`] : [];
}
