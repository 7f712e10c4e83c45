import {
  agentEntry,
  discoverModels,
  entryForAgent,
  formatBytes,
  type FoundModels,
  HUB_MODELS,
  isLocalModelReady,
  listModelsOf,
  offeredAgents,
  providerNames,
  splitModel,
  SurfaceError,
} from '../../core';
import { type Entry, showMenu } from '../dialogs/menu';
import { askModal } from '../dialogs/problems';
import { currentSettings, providerSource } from '../running/host';
import type { Uses } from '../services';
import { inEditorWords } from '../words/wording';
import { setApiKey } from './keys';
import { fetchLocalModel } from './local-model';
import { save } from './save';
import { setUpServer } from './servers';
import { passesTrial } from './trial';

type Darn = Uses<'secrets' | 'lifetime'>;
/** Resolves to a model that is ready to be tried, if the user gets that far. */
type Step = () => Promise<string | undefined>;

/** Lets the user find a model, tries it, and adds it to the end of the list. Resolves to it, unless they back out. */
export async function addModel(darn: Darn): Promise<string | undefined> {
  for (;;) {
    const found = darn.lifetime.track((signal) => discoverModels(providerSource(darn), signal));
    const step = await showMenu<Step>({
      title: currentSettings().models.length > 0 ? 'Manage Models: Add a Fallback' : 'Manage Models: Add a Model',
      placeholder: 'Choose a model, or type one as provider/model',
      later: found.then((all) => all.flatMap((one) => entriesOf(darn, one))),
      entries: otherWays(darn),
      typed: (text) => (/^[^/\s]+\/\S+$/.test(text) ? () => readied(darn, text) : undefined),
    });
    if (!step) return undefined;
    const added = await admit(darn, await step());
    if (added) return added;
  }
}

/** Sets a server up, then adds one of its models. */
export async function addServer(darn: Darn): Promise<string | undefined> {
  return admit(darn, await modelOfNewServer(darn));
}

export async function addModelOf(darn: Darn, provider: string): Promise<string | undefined> {
  const found = await darn.lifetime.track((signal) => listModelsOf(provider, providerSource(darn), signal));
  return admit(darn, await chooseAmong(found));
}

async function admit(darn: Darn, model: string | undefined): Promise<string | undefined> {
  if (!model || !(await passesTrial(darn, model, 'Use It Anyway'))) return undefined;
  await save('models', [...new Set([...currentSettings().models, model])]);
  return model;
}

function entriesOf(darn: Darn, { provider, models, problem }: FoundModels): Entry<Step>[] {
  if (problem !== undefined) {
    const value: Step = () => chooseAmong({ provider, models });
    return [{ label: `${provider} listed no models`, detail: inEditorWords(problem), icon: 'warning', value }];
  }
  const entries = unchosen(models.map((name) => `${provider}/${name}`)).map((model) => ({
    label: model,
    value: () => readied(darn, model),
  }));
  return entries.length > 0 ? [{ label: headingOf(darn, provider) }, ...entries] : [];
}

/** Only an agent is found before it is a provider. */
function headingOf(darn: Darn, provider: string): string {
  const source = providerSource(darn);
  if (agentEntry(provider, source.settings) || !providerNames(source).includes(provider)) return 'outside agent';
  return provider === 'vscode' ? "the editor's models" : provider;
}

function otherWays(darn: Darn): Entry<Step>[] {
  const local = HUB_MODELS.filter(({ id }) => unchosen([id]).length > 0).map(({ id, downloadBytes }) => ({
    label: id,
    description: isLocalModelReady(id) ? 'installed' : `${formatBytes(downloadBytes)} to download`,
    value: () => readied(darn, id),
  }));
  return [
    { label: '' },
    {
      label: 'Add a server…',
      description: 'OpenAI-compatible, by address and key',
      icon: 'server',
      value: () => modelOfNewServer(darn),
    },
    {
      label: 'Set an API key…',
      description: 'Anthropic, OpenAI, Google, OpenRouter',
      icon: 'key',
      value: async () => void (await setApiKey(darn)),
    },
    { label: 'on this machine, with no key' },
    ...local,
  ];
}

/** Fetches a local model, enters an agent that is on the PATH, or sets up the server that a typed name begins with. */
async function readied(darn: Darn, model: string): Promise<string | undefined> {
  const { provider, name } = splitModel(model);
  const known = providerNames(providerSource(darn)).find((other) => other.toLowerCase() === provider.toLowerCase());
  if (known) return known === 'local' ? fetchLocalModel(darn, `local/${name}`) : `${known}/${name}`;
  const agent = (await offeredAgents(currentSettings())).find((other) => other.name === provider.toLowerCase());
  if (agent) {
    const entry = await entryForAgent(agent, askToHandOver);
    await save('providers', { ...currentSettings().providers, [agent.name]: entry });
    return `${agent.name}/${name}`;
  }
  const server = await setUpServer(darn, provider);
  return server && `${server.provider}/${name}`;
}

/** Enter picks the first answer, so that one hands nothing over. */
async function askToHandOver(question: string, detail: string): Promise<boolean> {
  const answer = await askModal('Warning', question, detail, 'Use Its Own Sign-in', 'Hand It Over');
  if (!answer) throw new SurfaceError('cancelled', 'The agent was not added.', { hint: 'Add it again.' });
  return answer === 'Hand It Over';
}

async function modelOfNewServer(darn: Darn): Promise<string | undefined> {
  const server = await setUpServer(darn);
  return server && chooseAmong(server);
}

function chooseAmong({ provider, models }: FoundModels): Promise<string | undefined> {
  const whole = (text: string): string => (text.startsWith(`${provider}/`) ? text : `${provider}/${text}`);
  const listed = unchosen(models.map((name) => `${provider}/${name}`));
  return showMenu({
    title: `Manage Models: ${provider}`,
    placeholder: listed.length > 0 ? 'Choose one of its models, or type a name' : 'Type the name of one of its models',
    entries: listed.map((model) => ({ label: model, value: model })),
    typed: (text) => (splitModel(whole(text)).name ? whole(text) : undefined),
  });
}

function unchosen(models: string[]): string[] {
  const chosen = new Set(currentSettings().models);
  return models.filter((model) => !chosen.has(model));
}
