import { type GateState, splitModel, type Trouble } from '../../core';

/** A provider that holds calls back, or one of its models that is stopped. */
export interface Held extends Trouble {
  /** The provider's, or the model's whole name. */
  name: string;
  state: GateState['state'];
  provider: string;
  model?: string;
}

export function heldBy(gate: GateState): Held[] {
  const { provider, state, stoppedModels = {} } = gate;
  const models = Object.entries(stoppedModels).map(([own, trouble]): Held => {
    const name = `${provider}/${own}`;
    return { ...trouble, name, state: 'stopped', provider, model: name };
  });
  return state === 'healthy' ? models : [{ ...gate, name: provider }, ...models];
}

/** What a run would meet if it started now. */
export interface Readiness {
  /** The first model that is not stopped. */
  model?: string;
  /** Its provider, if that holds calls back for now. */
  waiting?: Held;
  /** The providers and models that come before it. */
  stopped: Held[];
}

/** A stop is over once a run would try the model again. */
export function readinessOf(models: string[], gates: GateState[], now: number = Date.now()): Readiness {
  const holding = gates.flatMap(heldBy).filter(({ retryAt, until }) => (retryAt ?? until ?? Infinity) > now);
  const stopped = new Set<Held>();
  for (const model of models) {
    const own = holding.filter(({ name }) => name === model || name === splitModel(model).provider);
    const stop = own.find(({ state }) => state === 'stopped');
    if (!stop) return { model, waiting: own[0], stopped: [...stopped] };
    stopped.add(stop);
  }
  return { stopped: [...stopped] };
}
