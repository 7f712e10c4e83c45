import { splitModel } from '../settings';
import { openProvider, type ProviderSource } from './catalog';
import { Gate } from './gate';
import type { GateState } from './gate-state';
import { Line } from './line';
import type { Provider } from './provider';

/** One run's providers, each with its gate, and a line to each model. All are opened on first use. */
export class Switchboard {
  private readonly providers = new Map<string, Promise<{ provider: Provider; gate: Gate }>>();
  private readonly opening = new Map<string, Promise<Line>>();
  private readonly lines = new Map<string, Line>();

  constructor(
    private readonly source: ProviderSource,
    private readonly signal: AbortSignal | undefined,
    private readonly onGate: (state: GateState) => void,
  ) {}

  line(model: string): Promise<Line> {
    return remember(this.opening, model, async () => {
      const { provider, gate } = await this.provider(splitModel(model).provider);
      const line = new Line(model, gate, provider, this.source.settings);
      await line.describe(this.signal);
      this.lines.set(model, line);
      return line;
    });
  }

  /** The line to a model, if it has been used. */
  opened(model: string): Line | undefined {
    return this.lines.get(model);
  }

  async close(): Promise<void> {
    for (const opened of await Promise.allSettled(this.providers.values())) {
      if (opened.status === 'rejected') continue;
      const { gate, provider } = opened.value;
      gate.close();
      if (provider !== this.source.providers?.[gate.state.provider]) provider.dispose?.();
    }
  }

  private provider(name: string): Promise<{ provider: Provider; gate: Gate }> {
    return remember(this.providers, name, async () => {
      const provider = await openProvider(name, this.source);
      const limits = { maxWaitMs: this.source.settings.maxWaitMs, maxConcurrency: provider.maxConcurrency ?? Infinity };
      return { provider, gate: new Gate(name, limits, this.onGate) };
    });
  }
}

function remember<T>(known: Map<string, T>, key: string, make: () => T): T {
  const value = known.get(key) ?? make();
  known.set(key, value);
  return value;
}
