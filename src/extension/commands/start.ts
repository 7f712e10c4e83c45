import { dirname } from 'node:path';
import * as vscode from 'vscode';
import {
  eachFileRequest,
  expandFiles,
  goalRequest,
  inputValues,
  listPipelines,
  loadPipeline,
  nameWithInputs,
  oneLine,
  parsePipelineValue,
  type Pipeline,
  plural,
  renderText,
  valuesUsed,
} from '../../core';
import { objectionTo, pickRun } from '../dialogs/asking';
import { isSecondClick } from '../dialogs/double-click';
import { pick } from '../dialogs/menu';
import { notify } from '../dialogs/problems';
import { assertTrusted, folderOf, pathInFolder, pickWorkspace } from '../folders';
import { draftOf } from '../running/drafts';
import { launch, type Launching } from '../running/launch';
import { TRIAL_UNITS } from '../running/trials';
import type { Uses } from '../services';
import type { Subject } from '../views/tree';

/** A pipeline's name, its file or its row. */
type Target = string | vscode.Uri | Subject;

export const runPipeline = (darn: Launching, target?: Target): Promise<void> => startPipeline(darn, target);

export const tryPipeline = (darn: Launching, target?: Target): Promise<void> =>
  startPipeline(darn, target, TRIAL_UNITS);

async function startPipeline(darn: Launching, target?: Target, limit?: number): Promise<void> {
  assertTrusted();
  const file = target instanceof vscode.Uri ? target : undefined;
  const row = typeof target === 'object' ? (target as Subject).pipeline : undefined;
  const clicked = file?.fsPath ?? row?.path;
  if (clicked && isSecondClick(clicked)) return;
  const workspace = row?.workspace ?? (await pickWorkspace(file));
  if (!workspace) return;
  const wanted = typeof target === 'string' ? target : (clicked ?? (await pickPipeline(workspace)));
  if (!wanted) return;
  // Run on a file that is being edited means the text that is in sight.
  await vscode.workspace.textDocuments.find(({ uri, isDirty }) => isDirty && uri.fsPath === file?.fsPath)?.save();
  const { pipeline, path } = loadPipeline(workspace, wanted);
  const draft = draftOf(workspace, path);
  const inputs: Record<string, string> = {};
  for (const [name, input] of Object.entries(pipeline.inputs)) {
    const value = await draft.ask({
      title: `${oneLine(pipeline.name, 60)}: ${name}`,
      prompt: input.description,
      value: input.default,
      optional: true,
      check: (text) => objectionTo(() => matchFiles(workspace, pipeline, { ...inputs, [name]: text }, name)),
    });
    if (value === undefined) return;
    inputs[name] = value;
  }
  await launch(darn, workspace, { pipeline: path, inputs, limit }, draft.untilStarted);
}

export async function runGoal(darn: Launching): Promise<void> {
  const workspace = await pickWorkspace();
  if (!workspace) return;
  const draft = draftOf(workspace, 'goal');
  const prompt = 'What should be true when the work is done? Darn plans it, makes the change, checks and reviews it.';
  const goal = await draft.ask({ title: 'Run Goal', prompt });
  if (goal) await launch(darn, workspace, goalRequest(goal), draft.untilStarted);
}

export async function followUp(darn: Launching & Uses<'history'>, subject?: Subject): Promise<void> {
  assertTrusted();
  const run = await pickRun(darn, subject, 'follow up');
  if (!run) return;
  const { workspace, runId: after } = run;
  const draft = draftOf(workspace, after);
  const goal = await draft.ask({
    title: `Follow Up: ${nameWithInputs(run)}`,
    prompt: `What should be done next${run.job.branch ? ` on ${run.job.branch.name}` : ''}?`,
  });
  if (goal) await launch(darn, workspace, goalRequest(goal, { after }), draft.untilStarted);
}

/** The Explorer gives the file that was clicked, then all that are selected. */
export async function runOnEachFile(darn: Launching, clicked?: unknown, selected?: unknown): Promise<void> {
  const given: unknown[] = Array.isArray(selected) && selected.length > 0 ? selected : [clicked];
  const uris = given.filter((uri) => uri instanceof vscode.Uri);
  const workspace = await pickWorkspace(uris[0]);
  if (!workspace) return;
  if (!uris.every((uri) => isIn(workspace, uri)))
    return notify('Warning', 'A run works in one folder of the workspace. Select files from only one.');
  const title = 'Run on Each File';
  const draft = draftOf(workspace, 'each');
  const files = uris.map(pathInFolder);
  let from: string | undefined;
  if (files.length > 0) await expandFiles(workspace, files);
  else {
    const glob = await draft.ask({
      title,
      prompt: 'Which files? A folder, a glob, or $ and a command that lists them, as in $ git diff --name-only.',
      value: globNear(workspace),
      check: (text) => objectionTo(() => commandIn(text) ?? expandFiles(workspace, [text.trim()])),
    });
    if (glob === undefined) return;
    from = commandIn(glob);
    if (!from) files.push(glob.trim());
  }
  const instruction = await draft.ask({ title, prompt: 'What should be done to each file?' });
  if (instruction === undefined) return;
  const requestWith = (check: string): ReturnType<typeof eachFileRequest> =>
    eachFileRequest(workspace, { instruction, files, from, check: check.trim(), concurrency: filesAtOnce() });
  const check = await draft.ask({
    title,
    prompt:
      "A command that checks each file, such as npx eslint {{file.path}}. With none, the project's tests must get no worse.",
    optional: true,
    check: (text) => objectionTo(() => parsePipelineValue(requestWith(text).pipeline)),
  });
  if (check !== undefined) await launch(darn, workspace, requestWith(check), { confirm: true, ...draft.untilStarted });
}

/** Only if the user has set it, since a folder may have a pipeline of its own for this command. */
const filesAtOnce = (): number | undefined =>
  vscode.workspace.getConfiguration('darn').inspect<number>('filesAtOnce')?.globalValue;

/** The space tells a command from a file whose name starts with `$`. */
const commandIn = (answer: string): string | undefined => /^\$\s+(.+)/.exec(answer.trim())?.[1];

/** Throws if `last` completes a glob that matches nothing. A step that needs another may get its files from that. */
async function matchFiles(
  workspace: string,
  { steps }: Pipeline,
  inputs: Record<string, string>,
  last: string,
): Promise<void> {
  for (const { forEach, needs } of steps) {
    if (!Array.isArray(forEach) || needs.length > 0) continue;
    const used = forEach.flatMap(valuesUsed).map((value) => value.replace(/^inputs\./, ''));
    if (!used.includes(last) || !used.every((name) => Object.hasOwn(inputs, name))) continue;
    await expandFiles(
      workspace,
      forEach.map((glob) => renderText(glob, inputValues(inputs))),
    );
  }
}

function globNear(workspace: string): string {
  const active = vscode.window.activeTextEditor?.document.uri;
  return active && isIn(workspace, active) ? `${dirname(pathInFolder(active))}/**/*`.replace(/^\.\//, '') : 'src/**/*';
}

function isIn(workspace: string, uri: vscode.Uri): boolean {
  return uri.scheme === 'file' && vscode.workspace.getWorkspaceFolder(uri)?.index === folderOf(workspace)?.index;
}

function pickPipeline(workspace: string): Promise<string | undefined> {
  const items = listPipelines(workspace).map(({ name, description, path, builtIn, problems }) => ({
    label: name,
    description: builtIn ? 'built in' : problems.length > 0 ? plural(problems.length, 'problem') : undefined,
    detail: description,
    value: path,
  }));
  return pick(items, 'Run which pipeline?');
}
