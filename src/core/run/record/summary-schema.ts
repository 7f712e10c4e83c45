import * as z from 'zod';
import { EXPECTATIONS } from '../../base/verdict';
import type { RunSummary } from './totals';

const count = z.int().min(0);
const usage = z.object({
  calls: count,
  inputTokens: z.number(),
  outputTokens: z.number(),
  costUsd: z.number().nullable(),
  knownCostUsd: z.number(),
  premiumRequests: count.optional(),
});

export const summarySchema: z.ZodType<RunSummary> = z.object({
  darnReport: z.literal(1),
  runId: z.string(),
  name: z.string(),
  status: z.string(),
  shard: z.object({ index: count, count }).optional(),
  branch: z.object({ name: z.string(), commit: z.string().regex(/^[\da-f]{40,64}$/) }).optional(),
  inputs: z.record(z.string(), z.string()),
  steps: z.array(
    z.object({
      id: z.string(),
      check: z.array(z.string()),
      expect: z.enum(EXPECTATIONS).optional(),
      report: z.string().optional(),
      closing: z.string().optional(),
      done: z.array(z.string()),
      funnel: z.array(z.object({ label: z.string(), count })),
    }),
  ),
  known: z.array(z.object({ name: z.string(), file: z.string().optional() })).optional(),
  groups: z.array(
    z.object({
      step: z.string(),
      cause: z.string(),
      units: z.array(z.string()),
      noun: z.string(),
      example: z.string(),
    }),
  ),
  models: z.array(z.object({ model: z.string(), tried: count, solved: count, usage })),
});
