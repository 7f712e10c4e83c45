import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import type { DarnApi } from '../../src/extension/api';
import { writeFiles } from '../support/folders';

export const workspace = vscode.workspace.workspaceFolders![0].uri.fsPath;
export const darn = async () => vscode.extensions.getExtension<DarnApi>('darn.darn')!.activate();

type Part = vscode.LanguageModelTextPart | vscode.LanguageModelToolCallPart;
/** One reply of the editor's model: its text, or a function that streams it. */
export type Reply = string | ((say: (part: Part | string) => void, token: vscode.CancellationToken) => unknown);

/** Sets up the pipeline "job" and an editor model that gives `replies` in order. Returns the requests that it gets. */
export async function stage(steps: object[], replies: Reply[] = [], config: object = {}) {
  const home = process.env.DARN_HOME!;
  rmSync(join(home, 'gate'), { recursive: true, force: true });
  writeFiles(home, { 'config.json': JSON.stringify({ models: ['vscode/test/scripted'], learn: false, ...config }) });
  writeFiles(workspace, { '.darn/pipelines/job.yaml': JSON.stringify({ name: 'Job', steps }) });
  const requests: { messages: vscode.LanguageModelChatRequestMessage[]; tools: string[] }[] = [];
  const model = await vscode.extensions.getExtension('darn.test-models')!.activate();
  model.answer = (messages, options, progress, token) => {
    const reply = replies[requests.length] ?? 'Done.';
    requests.push({ messages, tools: options.tools?.map(({ name }) => name) ?? [] });
    const say = (part: Part | string) =>
      progress.report(typeof part === 'string' ? new vscode.LanguageModelTextPart(part) : part);
    return typeof reply === 'string' ? say(reply) : reply(say, token);
  };
  return requests;
}
