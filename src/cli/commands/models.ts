import { resolve } from 'node:path';
import {
  discoverModels,
  findHubModel,
  formatBytes,
  formatDuration,
  HUB_MODELS,
  installLocalModel,
  invalid,
  isLocalModelReady,
  isPassing,
  loadSettings,
  modelFile,
  oneLine,
  saveSetting,
  SurfaceError,
  testModel,
  toErrorEnvelope,
} from '../../core';
import { notAgreed } from '../ask';
import { adoptAgents, checkModels, chooseModels, failedTests } from '../choose-models';
import { installOrNext } from '../install-model';
import type { Outcome } from '../outcome';
import { type Line, paint, paintStatus, table } from '../style';
import type { Terminal } from '../terminal';

const SHOWN_PER_PROVIDER = 10;

export async function list(_flags: object, terminal: Terminal): Promise<Outcome> {
  const settings = loadSettings();
  const found = await discoverModels({ settings }, terminal.signal);
  const local = HUB_MODELS.map(({ id, title, downloadBytes, licence }) => {
    return { id, title, downloadBytes, licence, installed: isLocalModelReady(id) };
  });
  const offers = found.flatMap(({ provider, models, problem }): Line[] => [
    ...(problem ? [paint('yellow', `  ${provider}: ${problem}`)] : []),
    ...models.slice(0, SHOWN_PER_PROVIDER).map((name) => `  ${provider}/${name}`),
    ...(models.length > SHOWN_PER_PROVIDER
      ? [paint('dim', `  … and ${models.length - SHOWN_PER_PROVIDER} more (--json lists all)`)]
      : []),
  ]);
  const lines = [
    describeChoice(settings.models),
    ...(offers.length > 0 ? ['', paint('bold', 'Found'), ...offers] : []),
    '',
    paint('bold', 'Local (darn models install <name>)'),
    ...table(
      local.map((model) => [
        `  ${model.id}`,
        model.installed ? 'installed' : `${formatBytes(model.downloadBytes)} to download`,
      ]),
    ),
  ];
  return { result: { models: settings.models, found, local }, lines };
}

export async function choose(named: string[], flags: { test: boolean }, terminal: Terminal): Promise<Outcome> {
  if (named.length > 0) {
    await adoptAgents(terminal, named);
    await (flags.test ? assertOffered(terminal, named) : checkModels(named));
    return select(named);
  }
  const models = terminal.canAsk ? await chooseModels(terminal) : undefined;
  if (models) return { result: { models }, lines: [describeChoice(models)] };
  throw invalid(
    'No model was chosen.',
    'Name it, as in `darn models choose ollama/qwen2.5-coder`. `darn models` lists them.',
  );
}

export async function test(named: string[], _flags: object, terminal: Terminal): Promise<Outcome> {
  const models = named.length > 0 ? named : loadSettings().models;
  if (models.length === 0) {
    throw new SurfaceError('provider_unavailable', 'No model is configured.', { hint: 'Run `darn models choose`.' });
  }
  await checkModels(models);
  const tests = [];
  for (const model of models) {
    const startedAt = Date.now();
    const failure = await testModel(model, { signal: terminal.signal });
    tests.push({ model, ok: !failure, durationMs: Date.now() - startedAt, failure });
  }
  const rows = tests.map(({ model, durationMs, failure }) => [
    paintStatus(failure ? 'failed' : 'ok'),
    model,
    failure ? oneLine(failure.detail || failure.message, 300) : formatDuration(durationMs),
  ]);
  const failed = tests.flatMap(({ failure }) => failure ?? []);
  const error = new SurfaceError('provider_unavailable', failed.map(({ message }) => message).join(' '), {
    hint: failed[0]?.nextStep ?? 'Check the name, the key and the address. `darn doctor` shows what is set.',
    retryable: failed.every(({ kind }) => isPassing(kind)),
  });
  return { result: { tests }, lines: table(rows), ...(failed.length > 0 && toErrorEnvelope(error)) };
}

/** The model goes first, and those chosen before become its fallbacks. */
export async function install(name: string | undefined, { yes = false }, terminal: Terminal): Promise<Outcome> {
  const { models } = loadSettings();
  const given = name ?? HUB_MODELS[0]?.id ?? '';
  // A name that is no model at all is refused before anything is asked.
  if (!modelFile(given)) await installLocalModel(given);
  const id =
    findHubModel(given)?.id ?? `local/${given.startsWith('local/') ? given.slice('local/'.length) : resolve(given)}`;
  const consent = name === undefined ? 'any' : 'this';
  const ready = await installOrNext(terminal, id, yes ? consent : 'none');
  if (!ready) throw notAgreed('Downloading a model');
  return select([ready, ...models]);
}

/** A key or a server may well come later, so only the provider's word that it has no such model stops the choice. */
async function assertOffered(terminal: Terminal, models: string[]): Promise<void> {
  const missing = (await failedTests(terminal, models)).find(({ kind }) => kind === 'model-unavailable');
  if (!missing) return;
  throw new SurfaceError('provider_unavailable', `${missing.message} Nothing was saved.`, {
    hint: '`darn models` lists others. --no-test saves it anyway.',
  });
}

function select(chosen: string[]): Outcome {
  const models = [...new Set(chosen)];
  saveSetting('models', models);
  return { result: { models }, lines: [describeChoice(models)] };
}

function describeChoice([first, ...fallbacks]: string[]): Line {
  if (!first) return 'No model is chosen. Run `darn models choose`.';
  return [
    'Using ',
    paint('bold', first),
    fallbacks.length > 0 ? `, and if it fails ${fallbacks.join(', then ')}.` : '.',
  ];
}
