import { existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { isSurfaceError, SurfaceError } from '../../base/errors';
import { invalid } from '../../base/invalid';
import { claimIfFree } from '../../base/owner';
import { homePath } from '../../base/paths';
import { didYouMean, messageOf } from '../../base/text';
import { sleep } from '../../base/time';
import { download, findOnHub, type InstallControl } from './download';
import {
  bareName,
  findHubModel,
  HUB_MODELS,
  type HubModel,
  isLocalModelReady,
  modelFile,
  runtimeFolder,
} from './models';

const SOURCE_FILES = ['config.json', 'tokenizer_config.json', 'tokenizer.json', 'model.safetensors'];

/** Fetches whatever is missing of a model and its runtime. Ask the user first. Rejects with the signal's reason. */
export async function installLocalModel(name: string, control: Partial<InstallControl> = {}): Promise<void> {
  const { signal = new AbortController().signal, onProgress = () => undefined } = control;
  if (isLocalModelReady(name)) return;
  const model = findHubModel(name);
  const file = modelFile(name);
  if (!file) throw unknownModel(name);
  if (!model && !existsSync(file)) {
    throw new SurfaceError('not_found', `There is no file ${file}.`, { hint: 'Give the full path of a .gguf file.' });
  }
  try {
    const letGo = await waitForTurn({ signal, onProgress });
    await installMissing(model, file, { signal, onProgress }).finally(letGo);
  } catch (error) {
    signal.throwIfAborted();
    if (isSurfaceError(error)) throw error;
    throw new SurfaceError('dependency_missing', `local/${bareName(name)} was not installed: ${messageOf(error)}`, {
      hint: `Check that ${homePath('local')} can be written and has room, or set DARN_HOME to a folder that does. Then try again.`,
      cause: error,
    });
  }
}

async function installMissing(model: HubModel | undefined, file: string, control: InstallControl): Promise<void> {
  const names = model && !existsSync(file) ? (model.gguf ? [model.gguf] : SOURCE_FILES) : [];
  // What fails quickly comes first: the hub's refusal, then a missing npm, and only then the long download.
  const remotes = model
    ? await Promise.all(names.map((name) => findOnHub(model.repository, name, control.signal)))
    : [];
  if (!existsSync(runtimeFolder())) await (await import('./runtime')).installRuntime(control);
  if (!model || remotes.length === 0) return;

  const folder = `${file}.download`;
  await mkdir(folder, { recursive: true });
  await download(remotes, folder, { ...control, stage: `Downloading ${model.title}` });
  const whole = join(folder, model.gguf ?? 'converted.gguf');
  if (!model.gguf) {
    const { convertToGguf } = await import('./convert');
    await convertToGguf(folder, whole, { ...control, stage: `Converting ${model.title}` });
  }
  await rename(whole, file);
  await rm(folder, { recursive: true, force: true });
}

/** One install at a time, across processes. Gives the way to end the turn. */
async function waitForTurn({ signal, onProgress }: InstallControl): Promise<() => void> {
  for (;;) {
    await mkdir(homePath('local', 'models'), { recursive: true });
    const letGo = claimIfFree(homePath('local'));
    if (letGo) return letGo;
    onProgress({ stage: 'Waiting for another install to finish' });
    await sleep(500, signal);
  }
}

function unknownModel(name: string): SurfaceError {
  const ids = HUB_MODELS.map(({ id }) => id);
  const typed = `local/${bareName(name)}`;
  return invalid(
    `There is no local model "${typed}".${didYouMean(typed, ids)}`,
    `Choose one of ${ids.join(', ')}, or local/ followed by the full path of a .gguf file.`,
  );
}
