import {
  checkSettings,
  type FoundModels,
  listModelsOf,
  plural,
  providerNames,
  type ProviderSettings,
  resetGate,
  splitModel,
} from '../../core';
import { askText } from '../dialogs/asking';
import { askModal, confirm } from '../dialogs/problems';
import { withProgress } from '../dialogs/progress';
import { currentSettings, providerSource, secretName } from '../running/host';
import type { Uses } from '../services';
import { paragraphs } from '../words/screen-text';
import { inEditorWords } from '../words/wording';
import { baseUrlsOf, isOnThisMachine, suggestName } from './addresses';
import { askKey, storeKey, takesKey } from './keys';
import { save } from './save';

interface Server {
  name: string;
  entry: ProviderSettings;
  address: string;
  key: string;
}

/**
 * Asks for an OpenAI-compatible server, or for a known one's new address, and tries it before it saves anything.
 * Resolves to the models that it lists, or to nothing if the user backs out.
 */
export async function setUpServer(
  darn: Uses<'secrets' | 'lifetime'>,
  wanted?: string,
): Promise<FoundModels | undefined> {
  const known = Object.entries(currentSettings().providers).find(([name]) => name === wanted)?.[1];
  const title = known ? `Change ${wanted}` : wanted ? `Add the server "${wanted}"` : 'Add a Server';
  const address = await askAddress(title, known?.baseUrl);
  if (address === undefined) return undefined;
  const key = await askServerKey(title, address, known && (await darn.secrets.get(secretName(wanted ?? ''))));
  if (key === undefined) return undefined;
  const taken = providerNames(providerSource(darn));
  const name = known ? wanted : await askName(title, wanted ?? suggestName(baseUrlsOf(address)[0] ?? '', taken), taken);
  if (name === undefined) return undefined;

  const server: Server = { name, address, key, entry: known ?? { type: 'openai-compatible' } };
  for (;;) {
    const tried = await withProgress(darn, `Asking ${name} for its models`, (signal) => reach(darn, server, signal));
    if (!tried) return undefined;
    const choice = tried.problem === undefined ? KEEP : await askWhatToChange(name, tried.problem);
    if (choice === undefined) return undefined;
    if (choice === KEEP) {
      await storeKey(darn, name, server.key);
      await save('providers', { ...currentSettings().providers, [name]: { ...server.entry, baseUrl: tried.baseUrl } });
      resetGate(name);
      return { provider: name, models: tried.models };
    }
    if (choice === NEW_KEY) server.key = (await askServerKey(title, server.address, server.key)) ?? server.key;
    else server.address = (await askAddress(title, server.address)) ?? server.address;
  }
}

/** Its models and its stored key go with it. */
export async function removeServer(darn: Uses<'secrets'>, name: string): Promise<void> {
  const { models, providers } = currentSettings();
  const others = models.filter((model) => splitModel(model).provider !== name);
  const own = models.length - others.length;
  const detail = paragraphs(
    takesKey(name) ? 'Its stored key is removed too.' : 'The program and its sign-in stay as they are.',
    own && `That takes ${plural(own, 'model')} off your list.`,
  );
  if (!(await confirm(`Remove ${name}?`, detail, 'Remove'))) return;
  if (own > 0) await save('models', others);
  await save('providers', Object.fromEntries(Object.entries(providers).filter(([other]) => other !== name)));
  await storeKey(darn, name, '');
  resetGate(name);
}

const NEW_KEY = 'Change Key';
const NEW_ADDRESS = 'Change Address';
const KEEP = 'Keep It Anyway';

async function reach(
  darn: Uses<'secrets'>,
  { name, entry, address, key }: Server,
  signal: AbortSignal,
): Promise<{ baseUrl?: string; models: string[]; problem?: string }> {
  const source = { ...providerSource(darn), key: () => Promise.resolve(key) };
  const baseUrls = entry.type === 'openai-compatible' ? baseUrlsOf(address) : [address.trim()];
  const problems: string[] = [];
  for (const baseUrl of baseUrls) {
    const settings = { ...source.settings, providers: { [name]: { ...entry, baseUrl } } };
    const { models, problem } = await listModelsOf(name, { ...source, settings }, signal);
    if (problem === undefined) return { baseUrl, models };
    problems.push(`${baseUrl}: ${problem}`);
  }
  return { baseUrl: baseUrls[0], models: [], problem: problems.join('\n') };
}

async function askWhatToChange(name: string, problem: string): Promise<string | undefined> {
  const detail = paragraphs(inEditorWords(problem), "Some servers list none. Keep it to type a model's name.");
  return askModal('Warning', `${name} did not list its models.`, detail, NEW_KEY, NEW_ADDRESS, KEEP);
}

function askAddress(title: string, value?: string): Promise<string | undefined> {
  return askText({
    title,
    prompt: "The server's address.",
    placeHolder: 'https://llm.example.com/v1',
    value,
    check: (text) =>
      baseUrlsOf(text).length > 0 ? undefined : 'Give an http or https address, with no user name or password in it.',
  });
}

function askServerKey(title: string, address: string, value?: string): Promise<string | undefined> {
  const [url = ''] = baseUrlsOf(address);
  const warning = url.startsWith('http:') && !isOnThisMachine(url) ? ' Over http it travels unencrypted.' : '';
  return askKey(title, `Leave it empty if the server needs none.${warning}`, value);
}

async function askName(title: string, value: string, taken: string[]): Promise<string | undefined> {
  const check = (text: string): string | undefined => {
    const name = text.trim();
    if (taken.some((other) => other.toLowerCase() === name.toLowerCase())) return `${name} is a provider already.`;
    return checkSettings({ providers: { [name]: { type: 'openai' } } }).issues[0]?.message;
  };
  const prompt = 'A short name for it. Its models are then called name/model.';
  return (await askText({ title, prompt, value, check }))?.trim();
}
