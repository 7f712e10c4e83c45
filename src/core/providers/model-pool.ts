import { splitModel } from '../base/settings';
import { openProvider, type ProviderSource } from './catalog';
import { Gate } from './gate';
import type { GateState } from './gate-state';
import { ModelClient } from './model-client';
import type { Provider } from './provider';

/** One run's providers, each with its gate, and a client for each model. All are opened on first use. */
export class ModelPool {
  private readonly providers = new Map<string, Promise<{ provider: Provider; gate: Gate }>>();
  private readonly opening = new Map<string, Promise<ModelClient>>();
  private readonly clients = new Map<string, ModelClient>();
  private readonly traffic = { inFlight: 0, answers: 0 };

  constructor(
    private readonly source: ProviderSource,
    private readonly signal: AbortSignal | undefined,
    private readonly onGate: (state: GateState) => void,
  ) {}

  client(model: string): Promise<ModelClient> {
    return remember(this.opening, model, async () => {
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
      if (provider !== this.source.providers?.[gate.state.provider]) await provider.dispose?.();
    }
  }

  private provider(name: string): Promise<{ provider: Provider; gate: Gate }> {
    return remember(this.providers, name, async () => {
      const provider = await openProvider(name, this.source);
      const limits = { maxWaitMs: this.source.settings.maxWaitMs, maxConcurrency: provider.maxConcurrency ?? Infinity };
      return { provider, gate: new Gate(name, limits, this.traffic, this.onGate) };
    });
  }
}

function remember<T>(known: Map<string, T>, key: string, make: () => T): T {
  const value = known.get(key) ?? make();
  known.set(key, value);
  return value;
}
