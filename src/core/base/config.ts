import { mkdirSync } from 'node:fs';
import { applyEdits, modify } from 'jsonc-parser';
import type WriteFileAtomic from 'write-file-atomic';
import { parseJsonc } from './jsonc';
import { homePath } from './paths';
import { DEFAULT_SETTINGS, type ProviderSettings, type Settings } from './settings';
import { checkSettings } from './settings-schema';
import { invalidValue } from './shape';
import { invalidFile, locate, readUserFile } from './user-file';
import { readYaml } from './yaml-source';

/** The defaults, then `config.json`, then those of `overrides` that are defined. None loosens the file's sandbox. */
export function loadSettings(overrides: Partial<Settings> = {}): Settings {
  const path = homePath('config.json');
  const saved = parseConfig(path, readUserFile(path) ?? '');
  const settings = { ...structuredClone(DEFAULT_SETTINGS), ...saved, ...validated(overrides) };
  return { ...settings, ...(saved.sandbox && { sandbox: true }), ...(saved.network === false && { network: false }) };
}

/** Sets one key of `config.json`, or removes it if `value` is undefined. Comments and layout stay. */
export function saveSetting<Key extends keyof Settings>(key: Key, value: Settings[Key] | undefined): void {
  validated({ [key]: value });
  saveAt([key], value);
}

/** Adds or replaces one provider, and leaves the others as they are written. */
export function saveProvider(name: string, entry: ProviderSettings): void {
  validated({ providers: { [name]: entry } });
  saveAt(['providers', name], entry);
}

function saveAt(keys: string[], value: unknown): void {
  const path = homePath('config.json');
  const text = readUserFile(path) ?? '';
  const { tree, errors } = parseJsonc(text);
  // A wrong value may be the very thing to replace, but text that does not parse cannot be edited safely.
  if (errors.length > 0 || (tree && tree.type !== 'object')) parseConfig(path, text);
  const before = tree ? text : `${text}${/[^\n]$/.test(text) ? '\n' : ''}{}\n`;
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length };
  mkdirSync(homePath(), { recursive: true, mode: 0o700 });
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- loading it would slow every start
  (require('write-file-atomic') as typeof WriteFileAtomic).sync(
    path,
    applyEdits(before, modify(before, keys, value, { formattingOptions })),
  );
}

function validated(settings: Partial<Settings>): Partial<Settings> {
  const { data, issues } = checkSettings(settings);
  if (!data) throw invalidValue('The settings are not valid', issues, 'settings');
  return data;
}

function parseConfig(path: string, text: string): Partial<Settings> {
  const { tree, errors } = parseJsonc(text);
  if (errors.length > 0) {
    // One slip makes the parser stumble several times on its line.
    const problems = locate(text, errors).filter(({ line }, index, all) => line !== all[index - 1]?.line);
    throw invalidFile(path, problems);
  }
  if (!tree) return {};
  const { data, problems } = readYaml(text, { check: checkSettings });
  if (!data) throw invalidFile(path, problems);
  return data;
}
