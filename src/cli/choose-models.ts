import {
  agentsNamedIn,
  describeFailure,
  discoverModels,
  entryForAgent,
  type Failure,
  homePath,
  HUB_MODELS,
  isLocalModelReady,
  isSurfaceError,
  loadSettings,
  oneLine,
  openProvider,
  saveProvider,
  saveSetting,
  splitModel,
  testModel,
} from '../core';
import { ask, confirm } from './ask';
import { installOrNext } from './install-model';
import { paint, table } from './style';
import type { Terminal } from './terminal';

const SHOWN_PER_PROVIDER = 5;

/** Offers the models that are there, and failing those a local one. The choice is tested, then saved. */
export async function chooseModels(terminal: Terminal): Promise<string[] | undefined> {
  terminal.say('Looking for models…');
  const found = await discoverModels({ settings: loadSettings() }, terminal.signal);
  for (const { provider, problem } of found) if (problem) terminal.say(paint('yellow', `${provider}: ${problem}`));
  const offered = [
    ...found.flatMap(({ provider, models }) =>
      models.slice(0, SHOWN_PER_PROVIDER).map((name) => `${provider}/${name}`),
    ),
    ...HUB_MODELS.map(({ id }) => id).filter(isLocalModelReady),
  ];
  const chosen = await (offered.length > 0 ? pickFrom(terminal, offered) : offerLocal(terminal));
  if (!chosen) return undefined;
  saveSetting('models', chosen);
  terminal.say(`Saved in ${homePath('config.json')}. \`darn models choose\` changes it.`);
  return chosen;
}

/** Refuses a name that is not `provider/model` of a known provider. It makes no request. */
export async function checkModels(models: string[]): Promise<void> {
  const settings = loadSettings({ models });
  for (const model of models) await openProvider(splitModel(model).provider, { settings });
}

/** Sends each model one tiny request, and tells of those that fail it. Local and editor models are taken on trust. */
export async function failedTests(terminal: Terminal, models: string[]): Promise<Failure[]> {
  await checkModels(models);
  const failures: Failure[] = [];
  for (const model of models.filter((id) => !/^(local|vscode)\//.test(id))) {
    terminal.say(`Testing ${model}…`);
    const failure = await testModel(model, { signal: terminal.signal });
    if (!failure) continue;
    terminal.say(paint('yellow', oneLine(describeFailure(failure), 400)));
    failures.push(failure);
  }
  return failures;
}

/** Enters the agents that `models` names in `config.json`. With nobody to ask, they are handed no key. */
export async function adoptAgents(terminal: Terminal, models: string[]): Promise<void> {
  for (const agent of agentsNamedIn(models, loadSettings())) {
    const entry = await entryForAgent(agent, async (question, detail) => {
      if (terminal.canAsk) return confirm(terminal, `${question} ${detail}`);
      terminal.say(`${question} If so, add it to "keys" in the agent's entry in config.json. ${detail}`);
      return false;
    });
    saveProvider(agent.name, entry);
  }
}

async function areWanted(terminal: Terminal, models: string[]): Promise<boolean> {
  await adoptAgents(terminal, models);
  return (await failedTests(terminal, models)).length === 0 || confirm(terminal, 'Use it anyway?');
}

async function pickFrom(terminal: Terminal, offered: string[]): Promise<string[] | undefined> {
  terminal.say(...table(offered.map((model, index) => [paint('cyan', `  ${index + 1}`), model])));
  for (;;) {
    const typed = await ask(
      'Which model? Give numbers or provider/model; any after the first are fallbacks. [1]',
      terminal.signal,
    );
    if (typed === undefined) return undefined;
    const words = typed.match(/[^\s,]+/g) ?? ['1'];
    const chosen = [...new Set(words.map((word) => offered[Number(word) - 1] ?? word))];
    const odd = chosen.find((word) => !word.includes('/'));
    try {
      if (odd !== undefined)
        terminal.say(paint('yellow', `"${odd}" is neither a number from 1 to ${offered.length} nor a provider/model.`));
      else if (await areWanted(terminal, chosen)) return chosen;
    } catch (error) {
      if (!isSurfaceError(error)) throw error;
      terminal.say(paint('yellow', error.message));
    }
  }
}

async function offerLocal(terminal: Terminal): Promise<string[] | undefined> {
  terminal.say('Found no provider with a key, and no running Ollama. A small open model can run on this machine.');
  const id = await installOrNext(terminal, HUB_MODELS[0]?.id ?? '', 'none');
  return id ? [id] : undefined;
}
