import * as z from 'zod';
import { ATTENTIONS, ERROR_CODES } from '../core';

export const errorSchema = z.object({
  code: z.enum(ERROR_CODES),
  message: z.string(),
  hint: z.string(),
  retryable: z.boolean(),
});

export const runId = z.string().max(100).optional().describe("The default is the workspace's last run.");

export const inputs = z.record(z.string(), z.string()).optional();

export const sweepOptions = {
  limit: z
    .int()
    .min(1)
    .optional()
    .describe('Start only this many units of each forEach, forecast the rest, and pause.'),
  maxFailures: z.int().min(1).optional().describe('Start no more units once this many have failed.'),
  sandbox: z.boolean().optional().describe('Run commands where they can write only to the checkout.'),
};

const usage = z.object({
  calls: z.number(),
  inputTokens: z.number(),
  outputTokens: z.number(),
  costUsd: z.number().nullable().describe('Null if a price is unknown.'),
  knownCostUsd: z.number(),
  premiumRequests: z.number().optional(),
});

const names = z.array(z.string());

const status = z
  .enum(['running', 'succeeded', 'undone', 'paused', 'failed', 'stopped', 'cancelled', 'interrupted'])
  .describe('While it is "running", call get_run. All but that, "succeeded" and "undone" can be resumed.');

export const runShape = {
  runId: z.string(),
  status,
  waitingForApproval: z
    .string()
    .optional()
    .describe('What the run is asking the user. It stands still until they answer, so tell them.'),
  usage,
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
      findings: z.object({ first: z.number(), left: z.number() }).optional().describe('How many there were, and are.'),
      passedOver: z
        .array(z.object({ path: z.string(), reason: z.string() }))
        .optional()
        .describe('At most 100.'),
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
  forecast: z
    .object({
      measured: z.number(),
      units: z.number(),
      left: z.number(),
      passRate: z.number(),
      costUsd: z.number().nullable(),
      tokens: z.number(),
      durationMs: z.number(),
    })
    .optional()
    .describe('What the whole is likely to come to, going by the units that have ended.'),
  groups: z
    .array(
      z.object({
        step: z.string(),
        cause: z.string(),
        count: z.number(),
        noun: z.string(),
        units: z.array(z.string()),
        example: z.string(),
      }),
    )
    .optional()
    .describe('Failed units by cause: at most 20 groups, with the first 20 units of each.'),
  models: z.array(z.object({ model: z.string(), tried: z.number(), solved: z.number(), usage })).optional(),
  branch: z.object({ name: z.string(), base: z.string(), commits: z.number() }).optional(),
  branches: z
    .array(
      z.object({
        step: z.string(),
        unit: z.string(),
        status: z.string(),
        branch: z.string().optional(),
        level: z.string().optional(),
        size: z.object({ files: z.number(), added: z.number(), removed: z.number() }).optional(),
        remark: z.string().optional().describe('What to look at, or why it has no branch.'),
        usage,
      }),
    )
    .optional()
    .describe('Where each unit gets a branch: the first 100.'),
};

export const accountShape = {
  ...runShape,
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
  diff: z.string().optional().describe('The changes that stand, as a unified diff of about 60,000 characters at most.'),
};

export const runsShape = {
  runs: z.array(
    z.object({
      runId: z.string(),
      name: z.string(),
      status,
      waitingForApproval: runShape.waitingForApproval,
      startedAt: z.number().describe('Milliseconds since 1970.'),
    }),
  ),
};

export const pipelinesShape = {
  pipelines: z.array(
    z.object({
      id: z.string().describe('What run_pipeline takes.'),
      name: z.string(),
      description: z.string().optional(),
      builtIn: z.boolean(),
      inputs: z
        .record(z.string(), z.object({ description: z.string().optional(), default: z.string().optional() }))
        .describe('An input with no default is required.'),
      problems: z.array(z.string()).describe('A pipeline that has any cannot be run.'),
    }),
  ),
};

export const undoShape = {
  runId: z.string(),
  restored: z.array(z.string()),
  skipped: z.array(z.string()).describe('Left as they are.'),
  problems: z
    .array(z.object({ path: z.string(), cause: z.string(), reason: z.string() }))
    .describe('Why each was left.'),
  branch: z.object({ name: z.string(), removed: z.number(), left: z.number(), isDeleted: z.boolean() }).optional(),
};

export const reapplyShape = {
  runId: z.string(),
  reapplied: z.array(z.string()),
  skipped: z.array(z.string()).describe('Changed since, and left as they are.'),
  keptIn: z.string().optional().describe('The folder that holds the replaced versions of those.'),
};

export const lessonsShape = {
  lessons: z.array(
    z.object({
      id: z.string(),
      title: z.string(),
      description: z.string(),
      domains: z.array(z.string()),
      record: z.string().describe('Whether it has been seen to help.'),
      marks: z.array(z.string()).describe('Such as "pinned" or "team".'),
    }),
  ),
};

export const gatesShape = {
  gates: z.array(
    z.object({
      provider: z.string(),
      state: z.enum(['healthy', 'waiting', 'stopped']),
      reason: z.string().optional(),
      until: z.number().optional().describe('Milliseconds since 1970.'),
      failed: z.number(),
      skipped: z.number(),
      stoppedModels: z.array(
        z.object({ model: z.string(), reason: z.string().optional(), until: z.number().optional() }),
      ),
    }),
  ),
};
