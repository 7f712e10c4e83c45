import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { isSurfaceError, SurfaceError } from '../../base/errors';
import { invalid } from '../../base/invalid';
import { jsonOf } from '../../base/json';
import { hasRedaction } from '../../base/redact';
import { checkShape } from '../../base/shape';
import { oneLine } from '../../base/text';
import { parsePipelineValue } from '../../pipeline/parse';
import type { CommandStep } from '../../pipeline/pipeline';
import { valuesUsed } from '../../pipeline/template';
import { union } from '../../verdict/verdict';
import { joinTips, type Tip } from '../../workspace/checkout/branch/join';
import { Repository } from '../../workspace/checkout/branch/repository';
import { textOrNothing } from '../../workspace/files/disk';
import type { RunSpec } from '../record/events';
import { listRunIds, readRun } from '../record/history';
import type { RunResult } from '../record/result';
import { summaryOf } from '../record/summary';
import { summarySchema } from '../record/summary-schema';
import type { RunSummary } from '../record/totals';
import { namesUnit } from '../schedule/values';
import { type HostOptions, realWorkspace } from './host';
import { runSpec } from './start';

export interface MergeOptions extends HostOptions {
  /** The JSON reports of runs on branches, or the names of branches. */
  shards: string[];
  /** The new branch for the whole. It stays only if the check passes. */
  branch: string;
  /** Stands in for the checks of the shards' steps. */
  check?: string | string[];
  sandbox?: boolean;
}

/** Joins branches, and checks the whole in a run of its own, whose report covers every shard. It calls no model. */
export async function mergeShards(options: MergeOptions): Promise<RunResult> {
  const workspace = realWorkspace(options.workspace);
  if (options.shards.length === 0) throw invalid('There is nothing to merge.', 'Name reports or branches.');
  const repository = await Repository.around(workspace);
  await repository.assertCanStart(options.branch);
  const named = [...new Set(options.shards)].map((name) => ({ name, summary: summaryNamed(workspace, name) }));
  const shards = named.flatMap(({ summary }) => summary ?? []);
  assertAllThere(shards);
  const tips = await Promise.all(named.map(({ name, summary }) => tipOf(repository, summary?.branch ?? { name })));
  const unknown = named.find(({ summary }) => !summary);
  if (unknown && !options.check) {
    throw invalid(
      `Nothing says which check the branch ${unknown.name} passed.`,
      "Give its run's JSON report, or a check.",
    );
  }
  const job = checkingJob(shards, options.check);
  const branch = { name: options.branch, base: await joinTips(repository, tips) };
  // The lines of what is done are in `items` already.
  const brief = shards.map((shard) => ({
    ...shard,
    known: undefined,
    steps: shard.steps.map((step) => ({ ...step, done: [] })),
  }));
  return runSpec({ ...job, branch, shards: brief, sandbox: options.sandbox }, options);
}

/** From a report, or else from this workspace's last run on a branch of that name. */
function summaryNamed(workspace: string, name: string): RunSummary | undefined {
  const file = resolve(workspace, name);
  if (!/\.json$/i.test(name)) return localSummary(workspace, name);
  if (!existsSync(file))
    throw new SurfaceError('not_found', `The report ${name} does not exist.`, { hint: 'Check the path.' });
  const { data } = checkShape(summarySchema, jsonOf(textOrNothing(file)));
  if (data?.branch) return data;
  const why = data
    ? 'is of a run that had no branch'
    : 'is not a whole JSON report of this version of Darn, of up to 16 MiB';
  throw new SurfaceError('unsupported_format', `${name} ${why}.`, {
    hint: 'Run each shard with a branch and a report whose name ends in .json.',
  });
}

function localSummary(workspace: string, branch: string): RunSummary | undefined {
  for (const runId of listRunIds(workspace)) {
    try {
      const state = readRun(workspace, runId);
      if (state.job.branch?.name === branch && !state.undone) return summaryOf({ ...state, workspace });
    } catch (error) {
      if (!isSurfaceError(error)) throw error;
    }
  }
  return undefined;
}

/** A shard that died would otherwise leave its files out of the work and of the report alike. */
function assertAllThere(shards: RunSummary[]): void {
  const counts = new Set(shards.flatMap(({ shard }) => shard?.count ?? []));
  const [count = 0] = counts;
  if (counts.size > 1) throw invalid('The shards are of different splits.', 'Give the reports of one sweep.');
  const indexes = new Set(shards.map(({ shard }) => shard?.index));
  let missing = 1;
  while (indexes.has(missing)) missing++;
  if (missing <= count) throw invalid(`Shard ${missing} of ${count} is missing.`, 'Run it, and give its report too.');
}

/** A branch may be a local one, or have been fetched from a remote or a bundle. */
async function tipOf(repository: Repository, { name, commit }: { name: string; commit?: string }): Promise<Tip> {
  const remotes = await repository.run(['for-each-ref', '--format=%(refname)', `refs/remotes/*/${name}`]);
  for (const candidate of [`refs/heads/${name}`, ...remotes.split('\n').filter(Boolean), commit ?? name]) {
    const tip = await repository.commitOf(candidate);
    if (tip && (!commit || (await repository.isAncestor(commit, tip)))) return { branch: oneLine(name), commit: tip };
  }
  throw new SurfaceError('not_found', `This repository lacks the work of the branch ${oneLine(name)}.`, {
    hint: 'Fetch it.',
  });
}

/** For each step of the shards: the checks that name a unit, for each that is done, then the others, then a closing command. */
function checkingJob(shards: RunSummary[], given: MergeOptions['check']): RunSpec {
  const written = shards.flatMap(({ steps }) => steps);
  const ids = given ? ['check'] : [...new Set(written.map(({ id }) => id))];
  const steps: CommandStep[] = [];
  const items: Record<string, string[]> = {};
  const add = (id: string, keys: Partial<CommandStep>): void =>
    void steps.push({ id, needs: steps.slice(-1).map((step) => step.id), run: 'exit 0', maxRepairs: 0, ...keys });
  for (const id of ids) {
    const alike = written.filter((step) => given || step.id === id);
    const { expect, report, closing } = (!given && alike[0]) || {};
    const checks = given ? [given].flat() : [...new Set(alike.flatMap(({ check }) => check))];
    const ofUnits = checks.filter(namesUnit);
    const ofWhole = checks.filter((check) => !namesUnit(check));
    const lines = alike.flatMap(({ done }) => done).filter(Boolean);
    const name = id.replaceAll('/', '-').slice(0, 90);
    const termsOf = (check: string[]): Partial<CommandStep> =>
      check.length > 0 ? { check, expect, report: check.at(-1) === checks.at(-1) ? report : undefined } : {};
    if (ofUnits.length > 0 && lines.length > 0) {
      items[name] = lines;
      add(name, { forEach: { run: 'exit 0' }, concurrency: 1, ...termsOf(ofUnits) });
    }
    if (ofWhole.length > 0 || closing) add(`${name}-whole`, { ...(closing && { run: closing }), ...termsOf(ofWhole) });
  }
  const used = steps.flatMap(({ run, check = [] }) =>
    [run, check].flat().flatMap((text) => [text, ...valuesUsed(text)]),
  );
  const inputs = Object.entries(shards[0]?.inputs ?? {}).filter(([name]) => used.includes(`inputs.${name}`));
  if (used.some((name) => /^steps\..+\.output$/.test(name)) || hasRedaction(JSON.stringify([used, inputs, items]))) {
    throw invalid("The shards' check needs a secret or a step's output, which no report holds.", 'Give the check.');
  }
  const name = `Merge of ${shards[0]?.name ?? 'branches'}`;
  const pipeline = parsePipelineValue({
    name,
    inputs: Object.fromEntries(inputs.map(([input]) => [input, {}])),
    steps: steps.length > 0 ? steps : [{ id: 'unchecked', run: 'exit 0' }],
  });
  const known = union(shards.map((shard) => shard.known ?? []));
  return { pipeline, inputs: Object.fromEntries(inputs), items, known, mode: 'off' };
}
