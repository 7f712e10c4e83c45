import { remembered } from '../base/maps';
import { splitModel } from '../base/settings';
import { openProvider, type ProviderSource } from './catalog';
import { Gate } from './gate';
import { GateBoard } from './gate-board';
import type { GateState } from './gate-state';
import { ModelClient } from './model-client';
import type { Provider } from './provider';

/** One run's providers, each with its gate, and a client for each model. All are opened on first use. */
export class ModelPool {
  private readonly providers = new Map<string, Promise<Gated>>();
  private readonly opening = new Map<string, Promise<ModelClient>>();
  private readonly clients = new Map<string, ModelClient>();
  private readonly traffic = { inFlight: 0, answers: 0 };

  constructor(
    private readonly source: ProviderSource,
    private readonly signal: AbortSignal | undefined,
    private readonly onGate: (state: GateState) => void,
  ) {}

  client(model: string): Promise<ModelClient> {
    return remembered(this.opening, model, async () => {
      const { provider, gate } = await this.provider(splitModel(model).provider);
      const client = new ModelClient(model, gate, provider, this.source.settings, this.traffic);
      await client.describe(this.signal);
      this.clients.set(model, client);
      return client;
    });
  }

  /** The client of a model, if it has been used. */
  opened(model: string): ModelClient | undefined {
    return this.clients.get(model);
  }

  async close(): Promise<void> {
    for (const opened of await Promise.allSettled(this.providers.values())) {
      if (opened.status === 'rejected') continue;
      const { gate, provider } = opened.value;
      gate.close();
      if (provider !== this.source.providers?.[gate.board.provider]) await provider.dispose?.();
    }
  }

  private provider(name: string): Promise<Gated> {
    return remembered(this.providers, name, async () => {
      const provider = await openProvider(name, this.source);
      const board = new GateBoard(name, this.onGate);
      const { maxConcurrency = Infinity } = provider;
      return { provider, gate: new Gate(board, this.source.settings.maxWaitMs, maxConcurrency, this.traffic) };
    });
  }
}

interface Gated {
  provider: Provider;
  gate: Gate;
}
