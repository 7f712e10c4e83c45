import { statSync } from 'node:fs';
import { join } from 'node:path';
import { isSurfaceError } from '../../base/errors';
import { type AgentStep, listSourceOf } from '../../pipeline/pipeline';
import { inputValues, renderText, valuesUsed } from '../../pipeline/template';
import { priceCall } from '../../providers/prices';
import type { TokenUsage } from '../../providers/provider';
import { CHARS_PER_TOKEN } from '../../providers/prune';
import type { RunSpec, PassedOver, RunStep } from '../record/events';
import { type Host, resolveHost } from './host';
import { prepareSpec } from './spec';
import type { RunOptions } from './start';
import { listFiles, listItems } from './list-units';

export interface RunPreview {
  name: string;
  steps: StepPreview[];
  /** A rough figure for first attempts. Repairs, and steps that a planner adds, come on top. */
  tokens: number;
  /** Null when a model's price is unknown. */
  costUsd: number | null;
}

export interface StepPreview {
  id: string;
  /** Absent for a command. */
  model?: string;
  /** The files of a `forEach`; one unit with no name for any other step. */
  units: string[];
  passedOver: PassedOver[];
  /** Its units come from a command or an earlier step, so they are not known yet. */
  isListed?: false;
  tokens: number;
  costUsd: number | null;
}

const ANSWER_TOKENS = 300;
const TOOL_PROMPT_TOKENS = 700;
const TOOL_TURNS = 3;
const TYPICAL_READING_TOKENS = 3000;

/** What a run would do and roughly cost. It calls no model and runs no command. */
export async function previewRun(options: RunOptions): Promise<RunPreview> {
  const host = resolveHost(options);
  const job = prepareSpec(options, host);
  const steps: StepPreview[] = [];
  for (const step of job.pipeline.steps) steps.push(await previewStep(host, job, step));
  return { name: job.title ?? job.pipeline.name, steps, ...total(steps) };
}

async function previewStep({ workspace, settings }: Host, job: RunSpec, step: RunStep): Promise<StepPreview> {
  const lines = job.items?.[step.id];
  if (!job.files && !lines && listSourceOf(step)) {
    return { id: step.id, units: [], passedOver: [], isListed: false, tokens: 0, costUsd: step.agent ? null : 0 };
  }
  const tickets = lines && { units: [...(await listItems(workspace, job, step, lines)).items.keys()], passedOver: [] };
  const { units, passedOver } =
    tickets ??
    (await listFiles(workspace, job, step).catch((error: unknown) => {
      // An earlier step may be what makes the files.
      if (step.needs.length > 0 && isSurfaceError(error) && error.code === 'not_found')
        return { units: [], passedOver: [] };
      throw error;
    }));
  if (!step.agent) return { id: step.id, units, passedOver, tokens: 0, costUsd: 0 };
  const [model] = step.models ?? settings.models;
  const sizes = units.map((file) =>
    file && !lines ? statSync(join(workspace, file)).size / CHARS_PER_TOKEN : undefined,
  );
  const mean =
    sizes.reduce((sum: number, size) => sum + (size ?? TYPICAL_READING_TOKENS), 0) / Math.max(units.length, 1);
  // One average unit is priced, since a price can depend on the size of a single request.
  const usage = likelyUsage(step, job, mean);
  const usd = model === undefined ? undefined : await priceCall(model, usage, settings);
  const tokens = units.length * (usage.inputTokens + usage.outputTokens);
  return { id: step.id, model, units, passedOver, tokens, costUsd: usd === undefined ? null : usd * units.length };
}

function likelyUsage({ agent, prompt }: AgentStep, { inputs }: RunSpec, fileTokens: number): TokenUsage {
  const filled = renderText(prompt, inputValues(inputs)).length;
  const asked = filled / CHARS_PER_TOKEN + (valuesUsed(prompt).includes('file.text') ? fileTokens : 0);
  const input = agent === 'ask' ? asked : TOOL_TURNS * (TOOL_PROMPT_TOKENS + asked) + (TOOL_TURNS - 1) * fileTokens;
  const output = ANSWER_TOKENS + (agent === 'writer' ? fileTokens / 2 : 0);
  return { inputTokens: Math.ceil(input), outputTokens: Math.ceil(output) };
}

function total(steps: StepPreview[]): Pick<RunPreview, 'tokens' | 'costUsd'> {
  const sum = (pick: (step: StepPreview) => number): number => steps.reduce((all, step) => all + pick(step), 0);
  const isPriced = steps.every(({ costUsd }) => costUsd !== null);
  return { tokens: sum(({ tokens }) => tokens), costUsd: isPriced ? sum(({ costUsd }) => costUsd ?? 0) : null };
}
