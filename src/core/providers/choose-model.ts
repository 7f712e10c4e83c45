/** How a model stands with its gate. One with nothing against it has neither field. */
export interface Standing {
  /** Darn has given up on it, and the time to try it again has not come. */
  isStopped?: boolean;
  /** It is failing, or a probe is finding out whether it still is. It could be called again after this long. */
  probeInMs?: number;
}

/**
 * The best model that can answer now: the first with nothing against it. If there is none, the one that can be probed
 * soonest, so that each failing model gets the patience that it would have had alone.
 */
export function chooseModel(models: string[], standingOf: (model: string) => Standing): string | undefined {
  const left = models.map((model) => ({ model, ...standingOf(model) })).filter(({ isStopped }) => !isStopped);
  const [best] = left.toSorted((a, b) => (a.probeInMs ?? -1) - (b.probeInMs ?? -1));
  return best?.model;
}
