import { isPassing } from '../base/failure';
import type { Standing } from './choose-model';
import type { GateState, Trouble } from './gate-state';
import { PROBE_EVERY_MS } from './streak';

/** A model, or a whole provider, that is not being called. Its times are on the steady clock. */
export interface Aside {
  /** Absent if it is the whole provider. */
  model?: string;
  trouble: Trouble;
  since: number;
  /** When it gets a probe, even if another model is answering. */
  dueAt: number;
  /** When it gets a probe if no other model can answer. Absent once its patience is spent. */
  probeAt?: number;
  /** How many answers the run had had by then. */
  answers: number;
  /** A probe has failed already. Without an answer from somewhere it is not due again, so a dead run ends. */
  hasHadTrial: boolean;
}

/** For a passing fault that named no time. */
const TRY_AGAIN_MS = 300_000;

/** What one run has set aside of one provider, and when each gets another chance. */
export class Asides {
  private readonly byModel = new Map<string | undefined, Aside>();

  /** `run` counts the answers of all the run's providers. */
  constructor(private readonly run: { answers: number }) {}

  get provider(): Aside | undefined {
    return this.byModel.get(undefined);
  }

  get models(): [string, Trouble][] {
    return [...this.byModel.values()].flatMap(({ model, trouble }) => (model ? [[model, trouble]] : []));
  }

  of(model: string): Aside | undefined {
    return this.byModel.get(model) ?? this.provider;
  }

  add({ model, trouble, probeAt, hasHadTrial }: Omit<Aside, 'since' | 'dueAt' | 'answers'>): void {
    const since = performance.now();
    const unstated = isPassing(trouble.kind) ? Date.now() + TRY_AGAIN_MS : undefined;
    const retryAt = trouble.until ?? unstated;
    const dueAt = since + (retryAt ?? Infinity) - Date.now();
    const { answers } = this.run;
    this.byModel.set(model, { model, trouble: { ...trouble, retryAt }, since, dueAt, probeAt, answers, hasHadTrial });
  }

  remove({ model }: Aside): void {
    this.byModel.delete(model);
  }

  hasRunGoneOn({ answers }: Aside): boolean {
    return this.run.answers > answers;
  }

  standing(aside: Aside): Standing {
    const { dueAt, probeAt, hasHadTrial } = aside;
    const now = performance.now();
    if (now >= dueAt && (!hasHadTrial || this.hasRunGoneOn(aside))) return {};
    return probeAt === undefined ? { isStopped: true } : { probeInMs: Math.max(0, probeAt - now) };
  }

  /** What was reset, or has answered someone else, is worth a probe. Not at once, as that may be another key's luck. */
  takeUp({ state, stoppedModels }: GateState): void {
    for (const aside of this.byModel.values()) {
      const isWell = aside.model ? !stoppedModels?.[aside.model] : state === 'healthy';
      if (isWell) aside.dueAt = Math.min(aside.dueAt, aside.since + PROBE_EVERY_MS);
    }
  }
}
