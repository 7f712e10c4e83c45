import type { Expectation } from '../../base/verdict';
import { findingsCommandsOf } from '../../pipeline/pipeline';
import { renderCommand, renderText, type Values } from '../../pipeline/template';
import type { Checkout } from '../../workspace/checkout/checkout';
import type { ProtectedFiles } from '../../workspace/protect/protected-files';
import type { GuardedShell } from '../../workspace/shell/guarded-shell';
import type { RunStep, UnitId } from '../record/events';
import type { RunState } from '../record/state';
import { checkTemplates, namesUnit } from '../schedule/values';

/** One command of a step's `check`, with its values filled in. */
export interface Check {
  command: string;
  step: RunStep;
  expect: Expectation;
  /** The JUnit or SARIF files that it writes. */
  report?: string;
  /** It is about one unit of a `forEach`, and not about the whole project. */
  namesUnit: boolean;
  /** Its failures are the step's list. */
  listsFindings?: boolean;
}

/** Where checks run, and for whom. */
export interface Bench {
  id: UnitId;
  checkout: Checkout;
  shell: GuardedShell;
  protectedFiles?: ProtectedFiles;
}

/** A step's checks, in order. Its `report` belongs to the last. */
export function checksOf(state: RunState, step: RunStep, values: Values, written = step.check): Check[] {
  const listing = checkTemplates(state, findingsCommandsOf(step));
  return checkTemplates(state, written).map((template, index, all) => ({
    command: renderCommand(template, values),
    step,
    expect: listing.includes(template) ? 'no-worse' : (step.expect ?? 'pass'),
    listsFindings: listing.includes(template),
    report: step.report && index === all.length - 1 ? renderText(step.report, values) : undefined,
    namesUnit: namesUnit(template),
  }));
}

/** The first check with each command. */
export function distinct(checks: Check[]): Check[] {
  const seen = new Set<string>();
  return checks.filter(({ command }) => !seen.has(command) && seen.add(command));
}
