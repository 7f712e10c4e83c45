import { type GateState, readGate, type Trouble, writeGate } from './gate-state';

export const LOOK_EVERY_MS = 200;

/** Where one run's gate tells other windows and processes of a provider, and hears from them. */
export class GateBoard {
  /** Calls that failed, and units that were not tried. */
  readonly totals = { failed: 0, skipped: 0 };
  /** What this run goes by: what it last posted, or last took up. */
  state: GateState;
  private lookedAt = -Infinity;
  private seenVersion = 0;

  constructor(
    readonly provider: string,
    readonly onChange: (state: GateState) => void,
  ) {
    this.state = this.blank();
  }

  /** `stopped` adds to the models that are listed as stopped, and `answered` takes one off. */
  post(state: GateState['state'], trouble: Trouble | undefined, stopped: [string, Trouble][], answered?: string): void {
    const listed = Object.entries(this.state.stoppedModels ?? {}).filter(([model]) => model !== answered);
    const models = [...listed, ...stopped];
    this.state = { ...trouble, ...this.blank(), state, updatedAt: Date.now() };
    if (models.length > 0) this.state.stoppedModels = Object.fromEntries(models);
    this.seenVersion = this.state.updatedAt;
    writeGate(this.state);
    this.onChange(this.state);
  }

  /** What another process, or the user, has said since the last look. */
  news(): GateState | undefined {
    if (performance.now() - this.lookedAt < LOOK_EVERY_MS) return undefined;
    this.lookedAt = performance.now();
    const shared = readGate(this.provider) ?? this.blank();
    if (shared.updatedAt === this.seenVersion) return undefined;
    this.seenVersion = shared.updatedAt;
    return shared;
  }

  private blank(): GateState {
    return { provider: this.provider, state: 'healthy', ...this.totals, updatedAt: 0 };
  }
}
