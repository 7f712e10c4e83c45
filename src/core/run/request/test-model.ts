import { AttemptFailed, type Failure } from '../../base/failure';
import { badAnswer } from '../../workers/assignment';
import { type HostOptions, resolveHost } from './host';
import { asking, withPool } from './lone-call';

/** Sends one tiny request, which is also the probe of a stopped provider. Resolves to what went wrong, if anything. */
export async function testModel(model: string, options: HostOptions = {}): Promise<Failure | undefined> {
  const host = resolveHost(options);
  const request = { ...asking('Say OK.'), maxTokens: 16 };
  try {
    const { text, cutOff } = await withPool(host, { beforeCall() {}, onCall() {} }, (send) => send(model, request));
    // A model that thinks first may use up so few tokens before its first word.
    return cutOff || text.trim() ? undefined : badAnswer(`${model}: its answer was empty.`).failure;
  } catch (error) {
    if (error instanceof AttemptFailed) return error.failure;
    throw error;
  }
}
