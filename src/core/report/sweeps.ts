// A batch as people read it: how far its units came, why the rest failed, and what each model did. All is plain text.
import { formatUsage, type Usage } from '../providers/ledger';
import { failureGroups } from '../run/record/causes';
import type { RunState, Sweep } from '../run/record/state';
import { funnelOf, modelTallies } from '../run/record/tallies';
import type { FailureGroup, FunnelStage, ModelTally } from '../run/record/totals';

const BAR_CELLS = 30;

export interface BatchAccount {
  funnels: { step: string; stages: FunnelStage[] }[];
  groups: FailureGroup[];
  models: ModelTally[];
}

/** For a merge, that of all its shards together, and then its own failures. */
export function batchAccountOf(state: RunState): BatchAccount {
  const { shards } = state.job;
  if (!shards) {
    const funnels = [...state.steps.values()].map((one) => ({ step: one.step.id, stages: funnelOf(state, one) }));
    return {
      funnels: funnels.filter(({ stages }) => stages.length > 0),
      groups: failureGroups(state),
      models: modelTallies(state),
    };
  }
  const steps = shards.flatMap((shard) => shard.steps).filter(({ funnel }) => funnel.length > 0);
  const funnels = joined(
    steps.map(({ id, funnel }) => ({ step: id, stages: funnel })),
    ({ step }) => step,
    (a, b) => ({ stages: a.stages.concat(b.stages) }),
  );
  const groups = joined(
    shards.flatMap((shard) => shard.groups),
    ({ step, cause }) => `${step}\n${cause}`,
    (a, b) => ({ units: a.units.concat(b.units) }),
  );
  const models = joined(
    shards.flatMap((shard) => shard.models),
    ({ model }) => model,
    (a, b) => ({ tried: a.tried + b.tried, solved: a.solved + b.solved, usage: added(a.usage, b.usage) }),
  );
  for (const funnel of funnels) {
    funnel.stages = joined(
      funnel.stages,
      ({ label }) => label,
      (a, b) => ({ count: a.count + b.count }),
    );
  }
  groups.sort((a, b) => b.units.length - a.units.length);
  return { funnels, groups: [...failureGroups(state), ...groups], models };
}

/** A bar for each stage, to one scale. */
export function drawFunnel(stages: FunnelStage[]): string[] {
  const most = stages[0]?.count ?? 0;
  const width = most.toLocaleString('en-US').length;
  return stages.map(
    ({ label, count }) => `${bar(most, count)} ${count.toLocaleString('en-US').padStart(width)} ${label}`,
  );
}

/** A bar for each time that the run ended: `█` done, `▒` failed, `·` not tried. Nothing until there are two. */
export function drawSweeps(sweeps: Sweep[]): string[] {
  const shown = sweeps.filter(({ done, failed, left }) => done + failed + left > 0);
  return (shown.length > 1 ? shown : []).map(({ done, failed, left }, index) => {
    const cells = bar(done + failed + left, done, failed);
    return `${cells} sweep ${index + 1}: ${done} done, ${failed} failed, ${left} left`;
  });
}

export function describeModel({ model, solved, tried, usage }: ModelTally): string {
  return `${model}: solved ${solved} of ${tried}; ${formatUsage(usage)}`;
}

/** Any amount above nothing gets a cell. */
function bar(whole: number, done: number, failed = 0): string {
  const cells = (amount: number): number => amount && Math.max(1, Math.round((amount / whole) * BAR_CELLS));
  const solid = '█'.repeat(Math.min(cells(done), BAR_CELLS - Math.sign(failed)));
  return (solid + '▒'.repeat(cells(failed))).padEnd(BAR_CELLS, '·').slice(0, BAR_CELLS);
}

/** One item for each key. `add` gives the fields in which two with the same key add up. */
function joined<T>(items: T[], keyOf: (item: T) => string, add: (a: T, b: T) => Partial<T>): T[] {
  const byKey = new Map<string, T>();
  for (const item of items) {
    const earlier = byKey.get(keyOf(item));
    byKey.set(keyOf(item), earlier ? { ...earlier, ...add(earlier, item) } : item);
  }
  return [...byKey.values()];
}

function added(a: Usage, b: Usage): Usage {
  const premiumRequests = (a.premiumRequests ?? 0) + (b.premiumRequests ?? 0);
  return {
    calls: a.calls + b.calls,
    inputTokens: a.inputTokens + b.inputTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    knownCostUsd: a.knownCostUsd + b.knownCostUsd,
    costUsd: a.costUsd === null || b.costUsd === null ? null : a.costUsd + b.costUsd,
    ...(premiumRequests > 0 && { premiumRequests }),
  };
}
