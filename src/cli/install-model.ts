import {
  findHubModel,
  formatBytes,
  homePath,
  installLocalModel,
  type InstallProgress,
  isLocalModelReady,
  messageOf,
  modelInPlaceOf,
  SurfaceError,
} from '../core';
import { confirm } from './ask';
import { bar, Board } from './board';
import { paint } from './style';
import type { Terminal } from './terminal';

const REDRAW_MS = 100;

/** What `--yes` has agreed to: the model that was named, or, with none named, whichever the hub serves. */
export type Consent = 'none' | 'this' | 'any';

/** Installs a model, or the next whenever the hub refuses one. Resolves to the one that is ready, unless the user said no. */
export async function installOrNext(terminal: Terminal, id: string, consent: Consent): Promise<string | undefined> {
  if (isLocalModelReady(id)) return id;
  if (consent !== 'none') terminal.say(`Downloading ${whatIsFetched(id)}.`);
  else if (!(await confirm(terminal, `Download ${whatIsFetched(id)}?`))) return undefined;
  try {
    await install(terminal, id);
    return id;
  } catch (error) {
    const next = modelInPlaceOf(id, error);
    if (!next) throw error;
    if (consent === 'any' || terminal.canAsk) {
      terminal.say(paint('yellow', `${messageOf(error)} The next model is ${next.id}.`));
      return installOrNext(terminal, next.id, consent === 'any' ? 'any' : 'none');
    }
    const hint = `Try the next model, with \`darn models install ${next.id} --yes\`, or set HF_ENDPOINT to a mirror that has this one.`;
    throw new SurfaceError('dependency_missing', messageOf(error), { hint });
  }
}

function whatIsFetched(id: string): string {
  const model = findHubModel(id);
  const weights = model
    ? `${model.title} (${formatBytes(model.downloadBytes)}, ${model.licence}) from Hugging Face, and `
    : '';
  return `${weights}the llama.cpp runtime from npm, into ${homePath('local')}`;
}

/** A terminal gets a bar. A log gets a line for each stage and each tenth of it. */
async function install(terminal: Terminal, id: string): Promise<void> {
  const board = terminal.isLive ? new Board() : undefined;
  let told = '';
  let drawnAt = 0;
  const onProgress = (progress: InstallProgress): void => {
    const { stage, doneBytes = 0, totalBytes } = progress;
    const share = totalBytes ? doneBytes / totalBytes : 0;
    const mark = `${stage} ${Math.floor(share * 10)}`;
    if (mark === told && (!board || Date.now() - drawnAt < REDRAW_MS)) return;
    told = mark;
    drawnAt = Date.now();
    const text = totalBytes ? `${stage}: ${formatBytes(doneBytes)} of ${formatBytes(totalBytes)}` : `${stage}…`;
    terminal.emit({ type: 'install-progress', ...progress });
    if (board) board.draw([totalBytes ? [bar(share), ` ${text}`] : text]);
    else terminal.say(text);
  };
  await installLocalModel(id, { signal: terminal.signal, onProgress }).finally(() => board?.clear());
}
