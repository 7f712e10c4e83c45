import { agentEntry, headerSecretNames, providerNames, readGate, resetGate } from '../../core';
import { askText } from '../dialogs/asking';
import { pick } from '../dialogs/menu';
import { currentSettings, providerSource, secretName } from '../running/host';
import type { Uses } from '../services';
import type { Subject } from '../views/tree';

/** Resolves to whether the user gave a key or removed one. */
export async function setApiKey(darn: Uses<'secrets'>, subject?: Subject): Promise<boolean> {
  const source = providerSource(darn);
  const names = [...new Set([...providerNames(source).filter(takesKey), ...headerSecretNames(source.settings)])];
  const choices = names.map(async (name) => ({
    label: name,
    description: (await darn.secrets.get(secretName(name))) && 'a key is stored',
    value: name,
  }));
  const provider =
    names.find((name) => name === subject?.provider) ??
    (await pick(await Promise.all(choices), 'Set the key of which provider?'));
  if (!provider) return false;
  const key = await askKey(`API key for ${provider}`, 'Leave it empty to remove the stored key.');
  if (key !== undefined) await storeKey(darn, provider, key);
  return key !== undefined;
}

/** An outside agent signs in by itself. */
export function takesKey(provider: string): boolean {
  return provider !== 'vscode' && provider !== 'local' && !agentEntry(provider, currentSettings());
}

export async function askKey(title: string, remark: string, value?: string): Promise<string | undefined> {
  const typed = await askText({
    title,
    prompt: `The key goes into the editor's secret storage. ${remark}`,
    value,
    password: true,
    optional: true,
    check: (text) => (/[^ -~]/.test(text.trim()) ? 'This holds a character that no key has.' : undefined),
  });
  // A key is often copied out of a header.
  return typed?.trim().replace(/^Bearer\s+/i, '');
}

/** An empty key removes the stored one. */
export async function storeKey({ secrets }: Uses<'secrets'>, provider: string, key: string): Promise<void> {
  await (key ? secrets.store(secretName(provider), key) : secrets.delete(secretName(provider)));
  if (key && readGate(provider)?.kind === 'auth') resetGate(provider);
}
