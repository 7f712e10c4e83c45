import { join } from 'node:path';
import { SurfaceError } from '../../base/errors';
import type { Result } from '../../base/results';
import { isUnitValue, renderCommand, renderText, type Values } from '../../pipeline/template';
import { describeResults } from '../../verdict/words';
import { textOrNothing } from '../../workspace/files/disk';
import { Refusal } from '../../workspace/files/refusal';
import type { UnitFiles } from '../../workspace/files/unit-files';
import { literalGlob } from '../../workspace/search/globs';
import { type Check, checksOf } from '../check/check';
import type { RunStep, UnitId } from '../record/events';
import { itemOf } from '../record/items';
import type { RunLog } from '../record/log';
import { valuesOf } from '../schedule/values';

const SHOWN_FINDINGS = 100;

/** What one unit is set to do: its step, with the values filled in. */
export interface Task {
  id: UnitId;
  step: RunStep;
  /** Its own file, if it is one file of a `forEach`. An item of a list may be no file. */
  file?: string;
  /** In a list of findings: those that its file had when it last looked. */
  findings?: Result[];
  /** Its attempts are over, and any progress will do. */
  settlesForLess?: boolean;
  prompt: string;
  /** The prompt, with the unit's file as it is now. */
  freshPrompt: (findings?: Result[]) => string;
  command?: string;
  /** Its own checks, in order. */
  checks: Check[];
  /** The checks that will judge its work: its own, or those of a later step of its plan. */
  judgedBy: Check[];
  saveAs?: string;
  /** Values as they are: whole, and with their secrets. */
  data: Values;
}

/** What can be told of a task without reading its file. */
export interface Outline {
  file?: string;
  hasFailingTests?: boolean;
  /** The commands that will judge it. */
  checks: string[];
  /** The globs of what it may change. */
  only?: string[];
}

type Records = Pick<RunLog, 'state' | 'blobs'>;

export function outlineOf({ state, blobs }: Records, step: RunStep, id: UnitId): Outline {
  const item = itemOf(state, blobs, id);
  const values = valuesOf({ state, item, blobs });
  const literal: Values = (name) => (isUnitValue(name) ? literalGlob(values(name)) : values(name));
  return {
    file: item?.file,
    hasFailingTests: item?.hasFailingTests,
    checks: checksOf(state, step, values, step.check ?? step.judgedBy).map(({ command }) => command),
    only: step.only?.map((glob) => renderText(glob, literal)),
  };
}

/** Throws a `SurfaceError`, before anything is spent, if the unit's file or `saveAs` cannot be used. */
export function taskOf({ state, blobs }: Records, step: RunStep, id: UnitId, root: string, files: UnitFiles): Task {
  const item = itemOf(state, blobs, id);
  const source = { state, item, fileText: () => files.readWhole(id.unit) };
  const shown = valuesOf(source);
  const data = valuesOf({ state, item, blobs, fileText: () => textOrNothing(join(root, id.unit)) });
  const freshPrompt = (results: Result[] = []): string => {
    const findings = (): string => describeResults(results, SHOWN_FINDINGS).join('\n\n');
    if (!step.agent) return '';
    return step.addedBy ? step.prompt : renderText(step.prompt, valuesOf({ ...source, findings }));
  };
  try {
    const checks = checksOf(state, step, data);
    return {
      id,
      step,
      // A test that fails is to be read, and the code is to change.
      file: item?.hasFailingTests ? undefined : item?.file,
      checks,
      judgedBy: step.judgedBy && !step.check ? checksOf(state, step, data, step.judgedBy) : checks,
      command: step.run && renderCommand(step.run, data),
      prompt: freshPrompt(),
      freshPrompt,
      saveAs: step.saveAs && files.locate(renderText(step.saveAs, shown)).relative,
      data,
    };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const code = error.kind === 'invalid' ? 'not_found' : 'path_not_allowed';
    throw new SurfaceError(code, error.message, { hint: `Check the forEach and saveAs of step "${step.id}".` });
  }
}
