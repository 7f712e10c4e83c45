import { type Failure, Interrupted, isPassing, type RepairMode } from '../base/failure';
import { remembered } from '../base/maps';
import { splitModel } from '../base/settings';
import { chooseModel, type Standing } from './choose-model';
import { remedyFor } from './fault-words';
import type { CallOptions, ModelClient } from './model-client';
import type { ModelPool } from './model-pool';

export interface ModelSwitch {
  from: string;
  to: string;
  failure: Failure;
}

/** Finds the model for each call. Leave to use a fallback is asked once for the run, and going back needs none. */
export class Fallback {
  private readonly decisions = new Map<string, Promise<boolean>>();

  constructor(
    private readonly pool: ModelPool,
    private readonly mode: RepairMode,
  ) {}

  /** `decide` is asked only by the first caller that needs a given fallback; the others share its answer. */
  async choose(models: string[], decide: (change: ModelSwitch) => Promise<boolean>): Promise<ModelClient> {
    const usable = this.mode === 'off' ? models.slice(0, 1) : models;
    for (;;) {
      const model = chooseModel(usable, this.standingOf);
      if (!model) throw noModelLeft(this.stoppedAmong(usable));
      const last = this.stoppedAmong(usable.slice(0, usable.indexOf(model))).at(-1);
      if (last) await this.allow({ from: last.client.model, to: model, failure: last.failure }, decide);
      const client = await this.pool.client(model);
      // Much may have changed while the user was asked.
      if (chooseModel(usable, this.standingOf) !== model) continue;
      client.recall();
      return client;
    }
  }

  /** The models after `current` that have not been seen to stop. */
  after(current: string | undefined, models: string[]): string[] {
    const later = models.slice(models.indexOf(current ?? '') + 1 || 1);
    return later.filter((model) => !this.pool.opened(model)?.stoppedBy);
  }

  /** Whether a model could take over if `current` stopped, and whether the list has another from its provider. */
  waiting(current: string, models: string[]): Pick<CallOptions, 'hasFallback' | 'sibling'> {
    if (this.mode === 'off') return { hasFallback: false };
    const hasFallback = models.some((model) => model !== current && !this.standingOf(model).isStopped);
    const own = models.filter((model) => splitModel(model).provider === splitModel(current).provider);
    if (own.length === 1) return { hasFallback };
    return { hasFallback, sibling: own[0] === current ? 'behind' : 'ahead' };
  }

  private readonly standingOf = (model: string): Standing => this.pool.opened(model)?.standing ?? {};

  private stoppedAmong(models: string[]): { client: ModelClient; failure: Failure }[] {
    const clients = models.flatMap((model) => this.pool.opened(model) ?? []);
    return clients.flatMap((client) => (client.stoppedBy ? { client, failure: client.stoppedBy } : []));
  }

  private async allow(change: ModelSwitch, decide: (change: ModelSwitch) => Promise<boolean>): Promise<void> {
    if (await remembered(this.decisions, change.to, () => decide(change))) return;
    throw new Interrupted(
      'approval_required',
      `${change.failure.message} The switch to ${change.to} was not approved.`,
      {
        hint: 'Resume and approve the switch, or resume in auto mode.',
      },
    );
  }
}

function noModelLeft(stopped: { client: ModelClient; failure: Failure }[]): Interrupted {
  const reasons = stopped.map(({ client, failure }) => {
    const until = client.stoppedUntil;
    return until ? `${failure.message} It should answer again at ${new Date(until).toISOString()}.` : failure.message;
  });
  const kinds = stopped.map(({ failure }) => failure.kind);
  return new Interrupted('provider_unavailable', `No model is left. ${[...new Set(reasons)].join(' ')}`, {
    hint: stopped[0]?.failure.nextStep ?? remedyFor(kinds[0], stopped.length > 1),
    retryable: kinds.some(isPassing),
  });
}
