import * as z from 'zod';
import { ATTENTIONS, ERROR_CODES } from '../core';

export const errorSchema = z.object({
  code: z.enum(ERROR_CODES),
  message: z.string(),
  hint: z.string(),
  retryable: z.boolean(),
});

export const runId = z.string().max(100).optional().describe("The default is the workspace's last run.");

/** A record whose keys speak for themselves. */
const told = z.unknown().meta({ type: 'object' });

const names = z.array(z.string());

export const status = z
  .enum(['running', 'succeeded', 'undone', 'paused', 'failed', 'stopped', 'cancelled', 'interrupted'])
  .describe('While it is "running", call get_run. All but that, "succeeded" and "undone" can be resumed.');

export const accountShape = {
  runId: z.string(),
  status,
  waitingForApproval: z
    .string()
    .optional()
    .describe('What the run is asking the user. It stands still until they answer, so tell them.'),
  usage: told.describe('Calls, tokens and money. costUsd is null if a price is unknown.'),
  steps: z.array(
    z.object({
      id: z.string(),
      status: z.enum(['pending', 'running', 'done', 'failed', 'skipped']),
      output: z.string(),
      done: z.number(),
      failed: z.number(),
      skipped: z.number(),
      unchanged: z.number().describe('How many of the done are writers that changed nothing.'),
      left: z.number().optional().describe('Units that wait for a resume.'),
      findings: told.optional().describe('How many there were, and are.'),
      passedOver: z.array(told).optional().describe('At most 100.'),
      verdict: z
        .object({
          level: z.enum(['proven', 'checked', 'unchecked']),
          fixed: names.describe('Failed before the work, and pass now.'),
          broken: names.describe('Fail now, and did not before.'),
          known: names.describe('Failed before the work too.'),
          flaky: names,
          weakened: names.describe('No longer run, or ask for less.'),
          doubts: names.describe('Lines that may serve the check and not the task.'),
        })
        .optional()
        .describe('What the checks show, by the names of tests and findings: at most 50 in a list.'),
      testEdits: z.array(z.string()).optional().describe('Existing tests that it changed.'),
      oldTestsPass: z.boolean().optional(),
    }),
  ),
  forecast: told.optional().describe('What the whole is likely to come to, going by the units that have ended.'),
  groups: z
    .array(told)
    .optional()
    .describe('Failed units by cause: at most 20 groups, with the first 20 units of each.'),
  models: z.array(told).optional().describe('What each model tried, solved and cost.'),
  branch: told.optional().describe('The name of the branch, its base and the number of commits.'),
  branches: z
    .array(
      z.object({
        step: z.string(),
        unit: z.string(),
        status: z.string(),
        branch: z.string().optional(),
        level: z.string().optional(),
        size: told.optional(),
        remark: z.string().optional().describe('What to look at, or why it has no branch.'),
        usage: told,
      }),
    )
    .optional()
    .describe('Where each unit gets a branch: the first 100.'),
  notices: names.describe('What else the user should know; at most 20.'),
  failures: z
    .array(
      z.object({
        unit: z.string(),
        status: z.string(),
        category: z.string(),
        message: z.string(),
        evidence: z.string().optional(),
        repairs: z.array(z.string()),
      }),
    )
    .describe('The last failure of each unit that had one, failed units first; at most 20.'),
  files: z
    .array(
      z.object({
        path: z.string(),
        change: z.enum(['created', 'changed', 'deleted']),
        attention: z.enum(ATTENTIONS).optional(),
      }),
    )
    .describe('At most 1,000.'),
  diff: z.string().optional().describe('The changes that stand, as a unified diff of 85,000 characters at most.'),
};
