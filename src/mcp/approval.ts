import type { ElicitRequestFormParams } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { type ApprovalAnswer, describeApproval, fenced, type PendingApproval } from '../core';

/** VS Code selects the first choice, and Enter confirms it. */
const DECISIONS = ['deny', 'approve', 'approve-for-run', 'skip-step'] as const;

const accepted = z.object({
  action: z.literal('accept'),
  content: z.object({ decision: z.enum(DECISIONS), comment: z.string().optional() }),
});

/** The decision has no default, so that a form sent back untouched approves nothing. */
export function formFor(request: PendingApproval): ElicitRequestFormParams {
  const { question, lines } = describeApproval(request);
  const decision = { type: 'string' as const, title: 'Decision', enum: [...DECISIONS] };
  const comment = {
    type: 'string' as const,
    title: 'Comment',
    description: 'Told to the agent if you deny a command or an edit.',
  };
  return {
    mode: 'form',
    message: asText(question, lines),
    requestedSchema: { type: 'object', properties: { decision, comment }, required: ['decision'] },
  };
}

/** Anything but a whole, accepted form denies. */
export function answerIn(reply: unknown): ApprovalAnswer {
  return accepted.safeParse(reply).data?.content ?? { decision: 'deny' };
}

/** Some clients render the message as Markdown and some do not. A code block reads the same in both. */
function asText(question: string, lines: string[]): string {
  if (/^[a-z\d /?-]+$/i.test(question)) return `Darn: ${question}\n\n${fenced(lines.join('\n'))}`;
  return `Darn asks:\n\n${fenced([question, ...lines].join('\n'))}`;
}
