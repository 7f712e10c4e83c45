import * as vscode from 'vscode';
import {
  addressOf,
  asSurfaceError,
  clipMiddle,
  describeFailure,
  didYouMean,
  type FailureLesson,
  fenced,
  getFailureLessonStore,
  goesBy,
  isActive,
  listPipelines,
  providerNames,
  resultOf,
  type RunResult,
  SurfaceError,
  toErrorEnvelope,
  verifiedUnitOf,
  withOwnErrors,
} from '../../core';
import type { DarnRunOptions, PipelineSummary } from '../api';
import { signalOf } from '../dialogs/progress';
import { namedWorkspace } from '../folders';
import { inOpenFolders } from '../lessons/store';
import { consentedModels } from '../models/editor-models';
import { currentSettings, secretName } from '../running/host';
import { launch, type Launching } from '../running/launch';
import type { Uses } from '../services';
import { verifyIn } from '../verify/commands';

// What other extensions and the editor's own agent call: the API, the language-model tools and the MCP server.

const OUTPUT_CHARS = 4000;
const FOUND_LESSONS = 10;

export function runForExtension(
  darn: Uses<'runner'>,
  options: DarnRunOptions,
  access: vscode.LanguageModelAccessInformation,
): Promise<RunResult> {
  const { pipeline, inputs, mode, check, signal, onEvent } = withOwnErrors(options);
  const caller = {
    signal,
    onEvent: onEvent && ((event: Parameters<typeof onEvent>[0]) => onEvent(event)),
    providers: { vscode: consentedModels(access) },
    quiet: true,
  };
  return darn.runner.start(namedWorkspace(options.workspace), { pipeline, inputs, mode, check }, caller);
}

export function pipelinesIn(_darn: unknown, workspace?: string): PipelineSummary[] {
  return listPipelines(namedWorkspace(workspace)).flatMap(({ id, name, description, pipeline }) =>
    pipeline ? [{ id, name, description, inputs: pipeline.inputs }] : [],
  );
}

export function lessonsMatching(_darn: unknown, query: string, workspace?: string): FailureLesson[] {
  const search = (folder?: string): FailureLesson[] => getFailureLessonStore().searchLessons(query, folder);
  return (workspace ? search(namedWorkspace(workspace)) : inOpenFolders(search)).filter(isActive);
}

type Call<Input> = { input: Input & { workspace?: string } };
type RunCall = Call<{ pipeline: string; inputs?: Record<string, string> }>;
type ToolResult = Promise<vscode.LanguageModelToolResult>;

export function listPipelinesTool(darn: unknown, { input }: Call<object>): ToolResult {
  return answer(() => pipelinesIn(darn, input.workspace));
}

export function searchLessonsTool(darn: unknown, { input }: Call<{ query: string }>): ToolResult {
  return answer(() =>
    lessonsMatching(darn, input.query, input.workspace)
      .slice(0, FOUND_LESSONS)
      .map(({ title, description, applicableDomains }) => ({ title, description, applicableDomains })),
  );
}

export function confirmPipelineTool(_darn: unknown, { input }: RunCall): vscode.PreparedToolInvocation {
  const asked = fenced(JSON.stringify(input, undefined, 2), 'json');
  const message = new vscode.MarkdownString(`It may change files, run commands and call your models.\n\n${asked}`);
  return {
    invocationMessage: 'Running a Darn pipeline',
    confirmationMessages: { title: 'Run a Darn pipeline?', message },
  };
}

export function runPipelineTool(darn: Launching, { input }: RunCall, token: vscode.CancellationToken): ToolResult {
  return answer(async () => {
    const workspace = namedWorkspace(input.workspace);
    const request = { pipeline: listedPipeline(workspace, input.pipeline), inputs: input.inputs };
    const result = await launch(darn, workspace, request, { signal: signalOf(token), quiet: true });
    if (!result) throw new SurfaceError('cancelled', 'The user did not start the run.', { hint: 'Ask them why.' });
    return {
      ...result,
      steps: result.steps.map((step) => ({ ...step, output: clipMiddle(step.output, OUTPUT_CHARS) })),
    };
  });
}

/** It cannot accept a weakened test: that is for the user. */
export function verifyTool(
  darn: Launching & Uses<'history'>,
  { input }: Call<{ base?: string }>,
  token: vscode.CancellationToken,
): ToolResult {
  return answer(async () => {
    const run = await verifyIn(
      darn,
      namedWorkspace(input.workspace),
      { base: input.base },
      { signal: signalOf(token) },
    );
    const { failure } = verifiedUnitOf(run) ?? {};
    return { ...resultOf(run), failure: failure && describeFailure(failure), notices: run.notices };
  });
}

/** The server is a process of its own, so the keys in the editor's secret storage reach it through its environment. */
export async function withStoredKeys(
  { secrets }: Uses<'secrets'>,
  server: vscode.McpStdioServerDefinition,
): Promise<vscode.McpStdioServerDefinition> {
  const settings = currentSettings();
  const env = { ...server.env };
  for (const name of providerNames({ settings })) {
    const [variable] = addressOf(name, settings)?.keyVariables ?? [];
    const key = await secrets.get(secretName(name));
    if (variable && key) env[variable] = key;
  }
  // The editor hands over the same definition at each start, so a key written into it would outlive its removal.
  const { label, command, args, version, cwd } = server;
  return Object.assign(new vscode.McpStdioServerDefinition(label, command, args, env, version), { cwd });
}

/** An agent may name a pipeline, but never a file of its own choosing. */
function listedPipeline(workspace: string, wanted: string): string {
  const entries = listPipelines(workspace);
  const found = entries.find((entry) => goesBy(entry, wanted));
  if (found) return found.path;
  const ids = entries.map(({ id }) => id);
  throw new SurfaceError('not_found', `There is no such pipeline.${didYouMean(wanted, ids)}`, {
    hint: `Name one of ${ids.join(', ')}.`,
  });
}

async function answer(work: () => unknown): ToolResult {
  const value = await Promise.resolve()
    .then(work)
    .catch((thrown: unknown) => toErrorEnvelope(asSurfaceError(thrown)));
  return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(JSON.stringify(value))]);
}
