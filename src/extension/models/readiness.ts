import { type GateState, splitModel, type Trouble } from '../../core';

/** What a run would meet if it started now. */
export interface Readiness {
  /** The first model that is not stopped. */
  model?: string;
  /** Its provider's gate, if that holds calls back for now. */
  waiting?: GateState;
  /** The providers and models that come before it. */
  stopped: (Trouble & { name: string })[];
}

/** A stop is over once a run would try the model again. */
export function readinessOf(models: string[], gates: GateState[], now: number = Date.now()): Readiness {
  const stopped = new Map<string, Trouble & { name: string }>();
  const holds = (trouble: Trouble | undefined): trouble is Trouble =>
    !!trouble && (trouble.retryAt ?? trouble.until ?? Infinity) > now;
  for (const model of models) {
    const { provider, name } = splitModel(model);
    const gate = gates.find((one) => one.provider === provider);
    const own = Object.entries(gate?.stoppedModels ?? {}).find(([other]) => other === name)?.[1];
    if (gate?.state === 'stopped' && holds(gate)) stopped.set(provider, { ...gate, name: provider });
    else if (holds(own)) stopped.set(model, { ...own, name: model });
    else
      return {
        model,
        waiting: gate?.state === 'waiting' && holds(gate) ? gate : undefined,
        stopped: [...stopped.values()],
      };
  }
  return { stopped: [...stopped.values()] };
}
