// Whatever a user, a model or a command wrote goes in a code span or block, where it can neither link nor mention.
import { clipMiddle, fenced, oneLine } from '../base/text';
import { describeStatus, describeTotals } from '../run/record/describe';
import { describeForecast, forecastOf } from '../run/record/forecast';
import type { RunState } from '../run/record/state';
import { type Entry, outlineOf, type Section } from './outline';
import { printable } from './printable';

/** The characters that the sections share. With the head of the page, they fit the 65,536 of a pull request. */
const ROOM = 60_000;
const QUOTE_CHARS = 3000;
const LAST_DETAILS = 8;

/** The whole of a run as a page. */
export function markdownReport(run: RunState): string {
  const { name, runId, error, undone } = run;
  const { branch } = run.job;
  const place = branch && !branch.isPerUnit ? ` The work is on the branch ${code(branch.name)}.` : '';
  const forecast = forecastOf(run);
  // A report is published, so what a command printed is in it only as the evidence of a failure.
  const answers = [...run.steps.values()].filter(({ step }) => step.agent && !step.forEach);
  const sections = outlineOf(run, answers);
  const parts = [
    `# ${code(name)}: ${describeStatus(run)}${undone ? ', then undone' : ''}`,
    `Darn run ${code(runId)}: ${describeTotals(run)}.${place}`,
    error && block(`${error.message} [${error.code}]\n${error.hint}`, QUOTE_CHARS),
    forecast && describeForecast(forecast),
    ...sections.map((section) => `## ${section.title}\n\n${within(ROOM / sections.length, itemsOf(section))}`),
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}

/** Text as a code span of one line. */
export function code(text: string): string {
  const line = oneLine(printable(text), 300) || ' ';
  const runs = line.match(/`+/g);
  const fence = '`'.repeat(1 + Math.max(0, ...(runs ?? []).map(({ length }) => length)));
  return runs ? `${fence} ${line} ${fence}` : fence + line + fence;
}

function itemsOf(section: Section): string[] {
  if ('entries' in section) return section.entries.map((entry) => bullet(entry, QUOTE_CHARS));
  const row = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  const head = `${row(section.columns)}\n${row(section.columns.map(() => '-'))}`;
  return [head, ...section.rows.map((cells) => row(cells.map((cell) => cell && code(cell.replaceAll('|', '¦')))))];
}

/** The quotes of an entry's details share `chars`. */
function bullet({ text, remark, quote, entries = [] }: Entry, chars: number): string {
  const details = entries.slice(-LAST_DETAILS);
  const quoting = details.filter((detail) => detail.quote).length;
  const lines = [
    `- ${code(text)}${remark ? `: ${remark}` : ''}`,
    quote?.trim() && block(quote, chars),
    entries.length > LAST_DETAILS && `- ${entries.length - LAST_DETAILS} earlier ones are left out.`,
    ...details.map((detail) => bullet(detail, chars / 2 / quoting)),
  ];
  return lines.filter(Boolean).join('\n').replaceAll('\n', '\n  ');
}

/** As many of the items as fit in `room`, and a count of the rest. */
function within(room: number, items: string[]): string {
  let used = 0;
  const shown = items.filter((item) => {
    used += item.length + 1;
    return used <= room;
  });
  const rest = items.length - shown.length;
  return shown.join('\n') + (rest > 0 ? `\n\n… and ${rest.toLocaleString('en-US')} more.` : '');
}

function block(text: string, chars: number): string {
  return fenced(printable(clipMiddle(text, chars)), 'text');
}
