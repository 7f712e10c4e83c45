import { describeFailure } from '../base/failure';
import type { RunState, StepState, UnitState } from '../run/record/state';
import { clipMiddle } from '../base/text';
import { describeLevel, listLines } from '../verdict/words';
import { type Incident, incidentsOf } from './account';
import { printable } from './printable';

/** The characters of evidence for one unit. */
const MAX_EVIDENCE = 2000;

interface Case {
  verdict?: 'failure' | 'error' | 'skipped';
  xml: string;
}

/** A run as JUnit XML: each step is a suite, and each unit a test case. */
export function junitReport({ name, steps, startedAt, updatedAt }: RunState): string {
  const suites = [...steps.values()].map((step) => ({ step, cases: casesOf(step) }));
  const written = suites.map(({ step, cases }) => {
    const timestamp = new Date(step.startedAt ?? startedAt).toISOString().slice(0, 19);
    const attributes = { name: step.step.id, ...counts(cases), time: seconds(step), timestamp };
    return element('testsuite', attributes, `\n${cases.map(({ xml }) => `    ${xml}\n`).join('')}  `);
  });
  const totals = { ...counts(suites.flatMap(({ cases }) => cases)), time: seconds({ startedAt, endedAt: updatedAt }) };
  const root = element('testsuites', { name, ...totals }, `\n${written.map((suite) => `  ${suite}\n`).join('')}`);
  return `<?xml version="1.0" encoding="UTF-8"?>\n${root}\n`;
}

function casesOf(step: StepState): Case[] {
  const { step: definition, units, error, status, reason } = step;
  const cases = [...units.values()].map((unit) => unitCase(step, unit));
  const own = (verdict: 'error' | 'skipped', attributes: Record<string, string>): Case => ({
    verdict,
    xml: element('testcase', { classname: definition.id, name: definition.id }, element(verdict, attributes)),
  });
  // A step that was stopped has only skipped units, which CI would show as green.
  if (error && !definition.optional) return [...cases, own('error', { message: error.message, type: error.code })];
  return cases.length > 0 || status === 'done' ? cases : [own('skipped', { message: reason ?? 'It did not run.' })];
}

function unitCase({ step }: StepState, unit: UnitState): Case {
  const { name, status, failure, reason } = unit;
  const { verdict: judged } = unit;
  const said = judged ? [...(status === 'done' ? [describeLevel(judged)] : []), ...listLines(judged)] : [];
  const told = [
    ...said,
    ...incidentsOf(unit).map(incidentText),
    ...(unit.unchanged ? [`No change: ${unit.output}`] : []),
  ];
  const history = escape(clipMiddle(told.join('\n\n'), MAX_EVIDENCE));
  const attributes = { classname: step.id, name: name || step.id, ...(name && { file: name }), time: seconds(unit) };
  if (status === 'done') return { xml: element('testcase', attributes, history && element('system-out', {}, history)) };
  const message = failure?.message ?? reason ?? 'It did not run.';
  const verdict = status === 'failed' && !step.optional ? 'failure' : 'skipped';
  const why = { message, ...(verdict === 'failure' && { type: failure?.category ?? 'unknown' }) };
  return { verdict, xml: element('testcase', attributes, element(verdict, why, history)) };
}

function incidentText({ failure, strategy }: Incident): string {
  return `[${failure.category}] ${describeFailure(failure)}${strategy ? `\nRepair: ${strategy}` : ''}`;
}

function counts(cases: Case[]): Record<string, number> {
  const count = (wanted: Case['verdict']): number => cases.filter(({ verdict }) => verdict === wanted).length;
  return { tests: cases.length, failures: count('failure'), errors: count('error'), skipped: count('skipped') };
}

function seconds({ startedAt = 0, endedAt = startedAt }: { startedAt?: number; endedAt?: number }): number {
  return startedAt && Math.max(0, endedAt - startedAt) / 1000;
}

function element(tag: string, attributes: Record<string, string | number>, xml = ''): string {
  const pairs = Object.entries(attributes).map(([key, value]) => ` ${key}="${escape(String(value))}"`);
  return `<${tag}${pairs.join('')}${xml ? `>${xml}</${tag}>` : '/>'}`;
}

function escape(text: string): string {
  return printable(text).replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
