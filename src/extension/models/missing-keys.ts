import { addressOf, readVariable, type Settings } from '../../core';
import { secretName } from '../running/host';
import type { Uses } from '../services';

/** Tells at once whether a provider needs a key and has none. Secret storage is asked in the background. */
export function missingKeys({ secrets }: Uses<'secrets'>): (provider: string, settings: Settings) => boolean {
  const isStored = new Map<string, boolean>();
  secrets.onDidChange(() => isStored.clear());
  return (provider, settings) => {
    const address = addressOf(provider, settings);
    if (!address?.needsKey || address.keyVariables.some(readVariable) || settings.providers[provider]?.apiKeyCommand)
      return false;
    if (!isStored.has(provider)) void secrets.get(secretName(provider)).then((key) => isStored.set(provider, !!key));
    return isStored.get(provider) === false;
  };
}
