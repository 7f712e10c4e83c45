import { type ApprovalAnswer, clipMiddle, describeApproval, type PendingApproval, takesComment } from '../core';
import { ask } from './ask';
import { quoted } from './sections';
import { indent, type Line, paint, paintDiff } from './style';
import type { Terminal } from './terminal';

const CHOICES = '[y]es, [a]ll like it in this run, [n]o, [s]kip the step, [d]etails:';
const DETAIL_CHARS = 8000;

const DECISIONS: [RegExp, ApprovalAnswer['decision']][] = [
  [/^y(es)?$/i, 'approve'],
  [/^a(ll)?$/i, 'approve-for-run'],
  [/^no?$/i, 'deny'],
  [/^s(kip)?$/i, 'skip-step'],
];

/** Asks until there is a decision. Enter alone shows the details, and the end of input denies. */
export async function approve(
  terminal: Terminal,
  request: PendingApproval,
  signal: AbortSignal,
): Promise<ApprovalAnswer> {
  const { question, lines } = describeApproval(request);
  terminal.say('', paint('bold', question), ...lines.map((line) => indent(line)));
  for (;;) {
    const typed = await ask(paint('cyan', CHOICES), signal);
    if (typed === undefined) return { decision: 'deny' };
    const decision = DECISIONS.find(([word]) => word.test(typed))?.[1];
    if (decision === 'deny' && takesComment(request)) {
      return {
        decision,
        comment: (await ask('What should the agent do instead? (Enter to skip)', signal)) || undefined,
      };
    }
    if (decision) return { decision };
    if (/^(d|details|)$/i.test(typed)) terminal.say(...(await detailsOf(request)));
  }
}

async function detailsOf({ failure, diff, path = '', before, after }: PendingApproval): Promise<Line[]> {
  if (before === undefined && after === undefined) {
    return [
      quoted(failure?.detail || 'There is no more to show.', DETAIL_CHARS, ''),
      paintDiff(clipMiddle(diff ?? '', DETAIL_CHARS)),
    ];
  }
  const { createTwoFilesPatch, FILE_HEADERS_ONLY } = await import('diff');
  const options = { context: 3, maxEditLength: 2000, headerOptions: FILE_HEADERS_ONLY };
  const patch = createTwoFilesPatch(path, path, before ?? '', after ?? '', undefined, undefined, options);
  return [paintDiff(clipMiddle(patch ?? 'Too many lines change to show them.', DETAIL_CHARS))];
}
