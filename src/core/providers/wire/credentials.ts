import { homedir } from 'node:os';
import { promisify } from 'node:util';
import { registerSecret } from '../../base/redact';
import type { HeaderValue } from '../../base/settings';
import { abortable } from '../../base/time';
import { MendedFault, type Provider, ProviderFault } from '../provider';
import { type Address, type Endpoint, readVariable } from './endpoint';

const KEY_LIFETIME_MS = 300_000;
const KEY_COMMAND_TIMEOUT_MS = 60_000;

export const fitsHeader = (value: string): boolean => !/[^ -~]/.test(value);

/** The values of a provider's own headers. One that cannot be found is a `ProviderFault`. */
export async function resolveHeaders(
  { name, entry }: Address,
  stored: (name: string) => Promise<string | undefined>,
): Promise<Record<string, string>> {
  const valueOf = async (header: string, source: HeaderValue): Promise<string> => {
    if (typeof source === 'string') return source;
    const { secret, env } = source;
    const value = (secret && (await stored(secret))?.trim()) || (env && readVariable(env));
    registerSecret(value);
    if (value && fitsHeader(value)) return value;
    const reason = `its header ${header} ${value ? 'holds a line break or a character that is not ASCII' : 'has no value'}`;
    const ways = [env && `set ${env}`, secret && `store "${secret}" with Darn: Set API Key`].filter(Boolean);
    const nextStep = `To give it one, ${ways.join(' or ')}. Then resume.`;
    throw new ProviderFault({ kind: 'auth' }, `"${name}": ${reason}. ${nextStep}`, undefined, { reason, nextStep });
  };
  const headers = Object.entries(entry.headers ?? {}).map(
    async ([header, source]) => [header.toLowerCase(), await valueOf(header, source)] as const,
  );
  return Object.fromEntries(await Promise.all(headers));
}

/** Keeps `endpoint.key` fresh for a provider that reads it at each request. */
export function withKeyCommand(provider: Provider, endpoint: Endpoint, command: string): Provider {
  let current: { key: Promise<string>; at: number; hasWorked: boolean } | undefined;

  async function keyed<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    if (!current || performance.now() - current.at > KEY_LIFETIME_MS) {
      current = { key: printedKey(command), at: performance.now(), hasWorked: false };
    }
    const used = current;
    try {
      endpoint.key = await abortable(used.key, signal);
      const result = await work();
      used.hasWorked = true;
      return result;
    } catch (error) {
      if (!(error instanceof ProviderFault) || error.diagnosis.kind !== 'auth') throw error;
      if (current === used) current = undefined;
      // A key that worked has expired. One that never did would only be printed again.
      if (used.hasWorked) throw new MendedFault(error);
      const advice = { reason: 'the key from its apiKeyCommand was refused', nextStep: SIGN_IN };
      throw new ProviderFault(error.diagnosis, error.message, error.status, error.advice ?? advice);
    }
  }

  const describe = provider.describe?.bind(provider);
  return {
    ...provider,
    send: (model, request, stream) => keyed(stream.signal, () => provider.send(model, request, stream)),
    listModels: (signal) => keyed(signal, () => provider.listModels(signal)),
    describe: describe && ((model, signal) => keyed(signal, () => describe(model, signal))),
  };
}

const SIGN_IN = 'Run the command yourself, sign in if it asks, then resume.';

/** It runs in the home folder, so that no file of a workspace can stand in for its program. */
async function printedKey(command: string): Promise<string> {
  const fail = (what: string, evidence = ''): never => {
    const advice = { reason: `its apiKeyCommand ${what}`, nextStep: SIGN_IN };
    throw new ProviderFault({ kind: 'auth' }, evidence.trim() || `The apiKeyCommand ${what}.`, undefined, advice);
  };
  const { exec } = await import('node:child_process');
  const running = promisify(exec)(command, { cwd: homedir(), timeout: KEY_COMMAND_TIMEOUT_MS, windowsHide: true });
  running.child.stdin?.end();
  const { stdout } = await running.catch(({ killed, stderr }: { killed?: boolean; stderr?: string }) =>
    fail(killed ? 'did not end within a minute' : 'failed', stderr),
  );
  const key = stdout.trim();
  registerSecret(key);
  return key && fitsHeader(key) ? key : fail('must print the key alone, on one line');
}
