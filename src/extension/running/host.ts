import { homedir } from 'node:os';
import * as vscode from 'vscode';
import { type Caps, type HostOptions, loadSettings, type ProviderSource, type Settings } from '../../core';
import { folderOf, isUnsaved } from '../folders';
import { editorModels } from '../models/editor-models';

/** Each setting's name under `darn.`. */
const SETTING_NAMES: Record<keyof (Settings & Caps), string> = {
  providers: 'providers',
  models: 'models',
  modelOptions: 'modelOptions',
  mode: 'repair.mode',
  maxRepairs: 'repair.maxRepairs',
  isolation: 'isolation',
  sandbox: 'sandbox',
  network: 'network',
  firstTokenTimeoutMs: 'firstTokenTimeoutMs',
  idleTimeoutMs: 'idleTimeoutMs',
  maxWaitMs: 'maxWaitMs',
  maxCostUsd: 'maxCostUsd',
  maxTokens: 'maxTokens',
  maxRequests: 'maxRequests',
  learn: 'learn',
  lessonHoldout: 'lessonHoldout',
};

/** The others decide where code is sent, what is asked and what is spent, so they are the user's alone. */
const WORKSPACE_MAY_SET = ['firstTokenTimeoutMs', 'idleTimeoutMs', 'maxWaitMs', 'lessonHoldout'];

type Keys = { secrets: vscode.SecretStorage };

/** What the editor supplies to the core. Work that needs no folder, such as testing a model, may name none. */
export function hostFor({ secrets }: Keys, workspace?: string): HostOptions & { workspace: string } {
  return {
    workspace: workspace ?? homedir(),
    settings: editorSettings(workspace),
    key: async (provider) => secrets.get(secretName(provider)),
    providers: { vscode: editorModels },
    isUnsaved,
  };
}

export function providerSource(keys: Keys): ProviderSource {
  return { ...hostFor(keys), settings: currentSettings() };
}

export function currentSettings(workspace?: string): Settings {
  return loadSettings(editorSettings(workspace));
}

/** Only the settings that the user has set, so that the editor's defaults never hide `config.json`. */
export function editorSettings(workspace?: string): Partial<Settings> {
  const configuration = vscode.workspace.getConfiguration('darn', workspace ? folderOf(workspace) : null);
  const entries = Object.entries(SETTING_NAMES).flatMap(([key, name]) => {
    const { workspaceFolderValue, workspaceValue, globalValue } = configuration.inspect(name) ?? {};
    const local = WORKSPACE_MAY_SET.includes(name) ? (workspaceFolderValue ?? workspaceValue) : undefined;
    // A workspace can turn the sandbox on, and never off.
    const isTightened = name === 'sandbox' && [workspaceFolderValue, workspaceValue].includes(true);
    const value = isTightened || (local ?? globalValue ?? null);
    const isEmpty = typeof value === 'object' && Object.keys(value ?? {}).length === 0;
    return isEmpty ? [] : [[key, value]];
  });
  return Object.fromEntries(entries) as Partial<Settings>;
}

export const secretName = (provider: string): string => `key.${provider}`;
