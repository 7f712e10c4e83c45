import { stripVTControlCharacters } from 'node:util';
import { redact } from '../../../base/redact';
import { clipMiddle, oneLine, plural } from '../../../base/text';
import { textOfStep } from '../../../pipeline/pipeline';
import { renderText } from '../../../pipeline/template';
import { titleOf, verdictLines } from '../../../report/account';
import { describeTotals } from '../../record/describe';
import type { RunState } from '../../record/state';
import { rootOf } from '../../schedule/step-groups';
import type { Task } from '../task';

const SUBJECT_CHARS = 72;
const QUOTED_CHARS = 2000;

/** What was asked and which checks passed. All that others wrote is indented, so that git reads none of it as a trailer. */
export function commitMessage(state: RunState, task: Task, checks: string[]): string {
  const { id, data: values, findings, settlesForLess } = task;
  const own = state.steps.get(id.step)?.step;
  const step = (own && state.steps.get(rootOf(own))?.step) ?? own;
  const template = step ? textOfStep(step) : '';
  const asked = plain(
    renderText(template, (name) => (/^(?:file\.text|findings|steps\.)/.test(name) ? `<${name}>` : values(name))),
  );
  // The built-in jobs wrap the user's words in a prompt of their own.
  const { instruction, goal } = state.job.inputs;
  const some = settlesForLess ? 'some of ' : '';
  const mends =
    findings && `Mend ${some}${plural(findings.length, findings[0]?.kind === 'test' ? 'failing test' : 'finding')}`;
  const gist =
    plain(values('item.title') || (instruction ?? goal ?? mends ?? asked))
      .trim()
      .split('\n', 1)[0] || state.name;
  const name = oneLine(plain(values('item.id') || id.unit), SUBJECT_CHARS / 2 + 20);
  const subject = !name || gist.includes(name) || values('item.title') ? gist : `${name}: ${gist}`;
  const passed = task.checks.some(({ listsFindings }) => listsFindings) ? 'Passed, but for older failures' : 'Passed';
  const unchecked = own?.agent === 'reviewer' ? 'Passed a review.' : 'No check ran.';
  return `${[
    oneLine(subject, SUBJECT_CHARS),
    `${step?.run ? 'Ran' : 'Asked'}:\n${quoted(asked)}`,
    checks.length > 0 ? `${passed}:\n${quoted(checks.join('\n'))}` : unchecked,
    `Darn-Run: ${state.runId}\nDarn-Step: ${step?.id}`,
  ].join('\n\n')}\n`;
}

/** The message of one commit that holds a whole run. */
export function squashMessage(state: RunState): string {
  const { instruction, goal } = state.job.inputs;
  const subject = oneLine(plain(instruction ?? goal ?? titleOf(state)), SUBJECT_CHARS);
  const said = [describeTotals(state), ...verdictLines(state, 2)].join('\n');
  return `${subject}\n\n${quoted(said)}\n\nDarn-Run: ${state.runId}\n`;
}

function plain(text: string): string {
  return stripVTControlCharacters(redact(text))
    .replace(/\r\n?/g, '\n')
    .replace(/(?![\n\t])\p{Cc}/gu, ' ');
}

function quoted(text: string): string {
  return clipMiddle(plain(text).trim(), QUOTED_CHARS).replace(/^(?=.)/gm, '    ');
}
