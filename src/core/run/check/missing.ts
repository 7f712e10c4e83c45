import { basename } from 'node:path';
import { type Failure, Interrupted } from '../../base/failure';
import { oneLine } from '../../base/text';
import type { CheckRun } from '../../base/verdict';
import { isProgramMissing } from '../../workspace/shell/guarded-shell';
import type { Check } from './check';

/** A command of the pipeline cannot run at all, so no unit of its step can succeed. */
export class MissingProgram extends Interrupted {
  constructor(
    step: string,
    readonly failure: Failure,
    program?: string,
  ) {
    const what = program ? `${oneLine(program, 60)}, which` : 'a program that';
    super('dependency_missing', `The ${failure.source} of step "${step}" needs ${what} was not found.`, {
      hint: "Install the program or the project's dependencies, then resume.",
    });
  }
}

/** A script that is not there may be what the work is to write, unless the check was meant to run before it. */
export function isMissing(run: CheckRun, { step, expect, namesUnit }: Check): boolean {
  if (isProgramMissing(run)) return true;
  if (!run.missing || run.exitCode === 0) return false;
  const isScript = /[/\\]|\.\w+$/.test(run.missing);
  const comesFirst = expect === 'no-worse' || step.checkFirst === true;
  return !isScript || (comesFirst && !namesUnit);
}

/** A script that the unit changed may be what calls the missing program. */
export function blamesAny(output: string, paths: string[]): boolean {
  const complaints = output.split('\n').filter((line) => /not found|No such file|not recognized/.test(line));
  return paths.some((path) => complaints.some((line) => line.includes(`${basename(path)}:`)));
}
