import { type Settings, splitModel } from '../../core';
import { type Entry, showMenu } from '../dialogs/menu';
import { showProblem } from '../dialogs/problems';
import { assertTrusted } from '../folders';
import { currentSettings } from '../running/host';
import type { Uses } from '../services';
import { setContext } from '../views/redraw';
import { dotted } from '../words/screen-text';
import { addModel, addModelOf, addServer } from './add-model';
import { setApiKey, takesKey } from './keys';
import { save } from './save';
import { removeServer, setUpServer } from './servers';
import { passesTrial } from './trial';

type Darn = Uses<'secrets' | 'lifetime'>;
type Action = () => Promise<unknown>;
type Act = Entry<Action> & { icon: string; value: Action };

/**
 * Shows the list of models, and lets the user change it. Each change is saved as it is made, so leaving loses nothing.
 * Resolves to the list, or to nothing if that is empty.
 */
export async function manageModels(darn: Darn, { isRunWaiting = false } = {}): Promise<string[] | undefined> {
  assertTrusted();
  const remarks = new Map<string, string>();
  const { models, providers } = currentSettings();
  const isFirstUse = models.length === 0 && (isRunWaiting || Object.keys(providers).length === 0);
  if (isFirstUse && !(await addModel(darn))) return undefined;
  for (;;) {
    const settings = currentSettings();
    const done = isRunWaiting && settings.models.length > 0 ? 'Start the run' : 'Done';
    const action = await showMenu<Action | 'done'>({
      title: 'Manage Models',
      placeholder: 'Choose a model to test, move or remove it',
      entries: [{ label: done, icon: 'check', value: 'done' }, ...entriesOf(darn, settings, remarks)],
    });
    if (action === undefined || action === 'done') break;
    await action().catch(showProblem);
  }
  const chosen = currentSettings().models;
  setContext('darn.hasChosenModel', chosen.length > 0);
  return chosen.length > 0 ? chosen : undefined;
}

function entriesOf(darn: Darn, { models, providers }: Settings, remarks: Map<string, string>): Entry<Action>[] {
  const servers = Object.entries(providers).map(([name, { type, baseUrl, command }]) => ({
    ...withActions(name, serverActions(darn, name, baseUrl !== undefined)),
    description: baseUrl ?? command?.join(' ') ?? type,
    icon: type === 'acp' ? 'hubot' : 'server',
  }));
  return [
    { label: 'models, in order' },
    ...models.map((model, index) => ({
      ...withActions(model, modelActions(darn, model, models, remarks)),
      description: dotted(index === 0 ? 'used first' : `fallback ${index}`, remarks.get(model)),
      icon: index === 0 ? 'star-full' : 'arrow-swap',
    })),
    { label: models.length > 0 ? 'Add a fallback…' : 'Add a model…', icon: 'add', value: () => addModel(darn) },
    { label: 'providers and keys' },
    ...servers,
    { label: 'Add a server…', icon: 'add', value: () => addServer(darn) },
    { label: 'Set an API key…', icon: 'key', value: () => setApiKey(darn) },
  ];
}

/** The actions are buttons on the row for the mouse, and a menu behind it for the keyboard. */
function withActions(label: string, actions: Act[]): Entry<Action> {
  const menu = { title: `Manage Models: ${label}`, placeholder: 'Escape goes back to the list', entries: actions };
  return {
    label,
    buttons: actions.map(({ label, icon, value }) => ({ tooltip: label, icon, value })),
    value: async () => (await showMenu(menu))?.(),
  };
}

function modelActions(darn: Darn, model: string, models: string[], remarks: Map<string, string>): Act[] {
  const { provider } = splitModel(model);
  const index = models.indexOf(model);
  // Another window may have changed the list since it was drawn.
  const others = (): string[] => currentSettings().models.filter((other) => other !== model);
  const moveTo = (place: number) => () => save('models', others().toSpliced(place, 0, model));
  const test: Action = async () => remarks.set(model, (await passesTrial(darn, model)) ? 'answered' : 'did not answer');
  return [
    { label: 'Test', icon: 'beaker', value: test },
    index > 0 && { label: 'Move Up', icon: 'arrow-up', value: moveTo(index - 1) },
    index < models.length - 1 && { label: 'Move Down', icon: 'arrow-down', value: moveTo(index + 1) },
    takesKey(provider) && { label: 'Set API Key', icon: 'key', value: () => setApiKey(darn, { provider }) },
    { label: 'Remove', icon: 'trash', value: () => save('models', others()) },
  ].filter((action) => action !== false);
}

function serverActions(darn: Darn, provider: string, hasAddress: boolean): Act[] {
  return [
    { label: 'Add One of Its Models', icon: 'add', value: () => addModelOf(darn, provider) },
    hasAddress && { label: 'Change Address', icon: 'edit', value: () => setUpServer(darn, provider) },
    takesKey(provider) && { label: 'Set API Key', icon: 'key', value: () => setApiKey(darn, { provider }) },
    { label: 'Remove', icon: 'trash', value: () => removeServer(darn, provider) },
  ].filter((action) => action !== false);
}
