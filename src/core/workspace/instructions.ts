import { join } from 'node:path';
import { textOrNothing } from './files/disk';
import { resolveInside } from './files/guard';
import { namesIn } from './files/names';

export const MAX_INSTRUCTION_CHARS = 32_000;

/** A project's own instructions to agents, for one folder and all below it. */
export interface Instructions {
  /** The file that they come from. */
  path: string;
  /** As an agent is given them. */
  text: string;
  /** The file is too long, and only its beginning is given. */
  isCut: boolean;
}

/** The instructions of each folder from the workspace's top down to `forPath`. The nearest come last, and so have the last word. */
export function instructionsFor(root: string, forPath = ''): Instructions[] {
  const names = forPath.split('/').filter((name) => name && name !== '.');
  const folders = ['', ...names.map((_, n) => `${names.slice(0, n + 1).join('/')}/`)];
  return folders.flatMap((folder) => instructionsIn(root, folder) ?? []);
}

function instructionsIn(root: string, folder: string): Instructions | undefined {
  const names = namesIn(join(root, folder));
  const named = (wanted: string): string[] =>
    names.flatMap((name) => (name.toLowerCase() === wanted ? [folder + name] : []));
  const copilot = folder === '' && named('.github').length > 0 ? ['.github/copilot-instructions.md'] : [];
  for (const path of [...named('agents.md'), ...named('claude.md'), ...copilot]) {
    const whole = guardedText(root, path).replaceAll('\r\n', '\n').trim();
    if (!whole) continue;
    const isCut = whole.length > MAX_INSTRUCTION_CHARS;
    const text = isCut
      ? `${whole.slice(0, MAX_INSTRUCTION_CHARS).toWellFormed()}\n[… the rest is in ${path} …]`
      : whole;
    return { path, text: folder ? `For files in ${folder}:\n${text}` : text, isCut };
  }
  return undefined;
}

function guardedText(root: string, path: string): string {
  try {
    return textOrNothing(resolveInside(root, path).absolute);
  } catch {
    return '';
  }
}
