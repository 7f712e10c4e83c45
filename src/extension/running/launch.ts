import { setImmediate as nextTurn } from 'node:timers/promises';
import * as vscode from 'vscode';
import { prepareSpec, previewRun, resolveHost, type RunRequest, type RunResult, type SweepOptions } from '../../core';
import { offerToSave } from '../dialogs/asking';
import { assertTrusted } from '../folders';
import type { Uses } from '../services';
import { currentSettings, hostFor } from './host';
import { askHowToRun } from './how-to-run';
import type { Caller } from './runner';

export type Launching = Uses<'secrets' | 'workspaceState' | 'lifetime' | 'runner'>;

/**
 * Starts a run for the user, after the questions that come first. `confirm` shows the size and the cost whatever they
 * are. Resolves to nothing if the user backs out.
 */
export async function launch(
  darn: Launching,
  workspace: string,
  request: RunRequest & SweepOptions,
  { confirm = false, ...caller }: Caller & { confirm?: boolean } = {},
): Promise<RunResult | undefined> {
  assertTrusted();
  if (!(await offerToSave(workspace))) return undefined;
  const whole = { ...request, testCommand: rememberedCheck(darn, workspace) };
  const host = hostFor(darn, workspace);
  const job = prepareSpec(whole, resolveHost(host));
  const agents = job.pipeline.steps.filter((step) => step.agent !== undefined);
  const chosen = async (): Promise<string[] | undefined> => {
    const { models } = currentSettings(workspace);
    if (models.length > 0 || agents.every((step) => step.models)) return models;
    return caller.chooseModels?.() ?? (await import('../models/manage')).manageModels(darn, { isRunWaiting: true });
  };
  const models = await chosen();
  if (!models) return undefined;
  const onEditor = agents.filter((step) => (step.models ?? models).some((model) => model.startsWith('vscode/')));
  if (confirm || (onEditor.length > 0 && request.limit === undefined)) {
    const preview = await previewRun({
      ...host,
      ...whole,
      settings: { ...currentSettings(workspace), models },
    });
    const way = await askHowToRun(workspace, preview, onEditor, confirm, job.items !== undefined);
    if (!way) return undefined;
    Object.assign(whole, way);
  }
  if (!caller.quiet) void vscode.commands.executeCommand('darn.runs.focus', { preserveFocus: true });
  // The editor gets a turn between reading the request and starting on it.
  await nextTurn();
  return darn.runner.start(workspace, whole, caller);
}

/** The test command that the user gave in place of the one that Darn found. */
export function rememberedCheck({ workspaceState }: Uses<'workspaceState'>, workspace: string): string | undefined {
  return workspaceState.get(checkKey(workspace));
}

export const checkKey = (workspace: string): string => `check ${workspace}`;
