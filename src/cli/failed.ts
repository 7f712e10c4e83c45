import { type About, envelopeOf, type ErrorEnvelope, SetUpError } from '../core';

const WAYS = new Map<About | undefined, string>([
  ['check', 'Add it as in --check "npm test".'],
  ['runs', '`darn runs` lists the runs.'],
  ['lessons', '`darn lessons` lists the ids.'],
]);

/** Anything thrown as an envelope, whose hint ends with the terminal's way to put it right. */
export function outcomeOf(thrown: unknown): ErrorEnvelope {
  const { error } = envelopeOf(thrown);
  const way = thrown instanceof SetUpError && WAYS.get(thrown.about);
  return { error: way ? { ...error, hint: `${error.hint} ${way}` } : error };
}
