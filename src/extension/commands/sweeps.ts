import * as vscode from 'vscode';
import { describeGroup, exampleOf, failureGroups, hasRedaction, plural, type RunState } from '../../core';
import { promptOffset } from '../authoring/prompt-offset';
import { askText, pickRun } from '../dialogs/asking';
import { isSecondClick } from '../dialogs/double-click';
import { pick } from '../dialogs/menu';
import { notify, runButton } from '../dialogs/problems';
import { assertTrusted } from '../folders';
import { filesInFolder } from '../review/files';
import { currentSettings } from '../running/host';
import { askBranch } from '../running/how-to-run';
import { launch, type Launching } from '../running/launch';
import { carryOn, failedUnder, withSecrets } from '../running/resuming';
import { describeRest, hasRest, likelyRest, TRIAL_UNITS, trialProgress } from '../running/trials';
import type { Uses } from '../services';
import type { Subject } from '../views/tree';

type Darn = Uses<'history' | 'runner'>;

/** Takes a new instruction and tries it on a few more units. A prompt that is in a pipeline's file is opened there. */
export async function editPrompt(darn: Darn, subject?: Subject): Promise<void> {
  assertTrusted();
  const run = await pickRun(darn, subject, 'tune', 'edit the prompt of');
  if (!run) return;
  const { path, inputs } = run.job;
  if (path && inputs.instruction === undefined) return openPrompt(run, path);
  if (inputs.instruction === undefined) return notify('Information', 'That run has no pipeline file to edit.');
  const instruction = await askText({
    title: 'Edit Prompt',
    prompt: `What should be done to each file? It is tried on the next ${TRIAL_UNITS} that are not done.`,
    value: inputs.instruction,
    check: (text) => (hasRedaction(text) ? 'The journal did not keep a secret in this. Type it again.' : undefined),
  });
  if (instruction !== undefined) await carryOn(darn, run, { inputs: { instruction }, limit: TRIAL_UNITS });
}

export async function tryMore(darn: Darn, subject?: Subject): Promise<void> {
  assertTrusted();
  if (subject?.run && isSecondClick(subject.run.runId)) return;
  await carryOn(darn, await pickRun(darn, subject, 'tune', 'try more of'), { limit: TRIAL_UNITS });
}

/** A branch starts from HEAD, so it gets a run of its own over all the units. Then it holds the whole change. */
export async function runTheRest(darn: Darn & Launching, subject?: Subject): Promise<void> {
  assertTrusted();
  const run = await pickRun(darn, subject, 'finish');
  if (!run || !hasRest(run) || run.job.branch) return carryOn(darn, run);
  const { done, failed } = trialProgress(run);
  const likely = likelyRest(run);
  const choices = [
    { label: 'Here', detail: `${describeRest(run)}${failed ? `, and the ${failed} that failed` : ''}.`, value: 'here' },
    {
      label: 'On a new branch',
      detail: `From HEAD, so also the ${done} done here. Your files stay as they are.`,
      value: 'branch',
    },
  ];
  const where = await pick(choices, likely ? `Where? The rest takes ${likely}` : 'Where?', 'Run the Rest');
  if (where === 'here') await carryOn(darn, run);
  else if (where) await runOnBranch(darn, run);
}

/** Tries a group of failures again with a hint, another model, or both. From the palette it asks which group. */
export async function retryWithHint(darn: Darn, subject?: Subject): Promise<void> {
  assertTrusted();
  const run = await pickRun(darn, subject, 'retry');
  const wanted = run && (subject?.step === undefined ? await pickGroup(run) : subject);
  const units = run && wanted ? failedUnder(run, wanted) : [];
  if (!run || units.length === 0) return;
  const title = `Retry ${plural(units.length, 'unit')}`;
  const hint = await askText({ title, prompt: 'A hint for the agent. This may be left empty.', optional: true });
  if (hint === undefined) return;
  const { models } = currentSettings(run.workspace);
  const { step } = run.steps.get(units[0]?.step ?? '') ?? {};
  // A step that names its own models takes no other.
  if (models.length < 2 || !step?.agent || step.models) return carryOn(darn, run, { units, hint });
  const choices = models.map((model) => ({ label: model, value: model }));
  const first = await pick(choices, 'Which model should try first?', title);
  if (first) await carryOn(darn, run, { units, hint, models: [...new Set([first, ...models])] });
}

async function runOnBranch(darn: Darn & Launching, run: RunState): Promise<void> {
  const { path, pipeline, title, files, shard, check, rights, sandbox, mode } = run.job;
  if (hasRedaction(JSON.stringify([path ?? pipeline, check])))
    return notify('Warning', 'A command of that run held a secret, which the journal does not keep. Start a new run.');
  const branch = await askBranch(run.workspace);
  const secrets = branch && (await withSecrets(run));
  if (!secrets) return;
  const inputs = { ...run.job.inputs, ...secrets };
  const same = { pipeline: path ?? pipeline, title, inputs, files, shard, check, sandbox, mode, ...rights };
  const result = await launch(darn, run.workspace, { ...same, branch });
  if (!result || !(await darn.history.read({ ...run, runId: result.runId })).publishedCommit) return;
  const { length } = filesInFolder(await darn.history.read(run));
  if (length === 0) return;
  notify(
    'Information',
    `The trial's changes to ${plural(length, 'file')} keep git from checking out the branch ${branch}.`,
    [runButton(run, 'Undo the Trial', 'undoRun')],
  );
}

async function openPrompt(run: RunState, path: string): Promise<void> {
  const document = await vscode.workspace.openTextDocument(path);
  const batch = [...run.steps.values()].find(({ step, status }) => step.forEach && step.agent && status !== 'done');
  const start = document.positionAt(promptOffset(document.getText(), batch?.step.id));
  await vscode.window.showTextDocument(document, { selection: new vscode.Range(start, start) });
  notify('Information', 'Change the prompt and save the file, then try it.', [
    runButton(run, `Try ${TRIAL_UNITS} More`, 'tryMore'),
  ]);
}

async function pickGroup(run: RunState): Promise<Subject | undefined> {
  const groups = failureGroups(run);
  if (groups.length < 2) return {};
  const choices = groups.map((group) => ({ label: describeGroup(group), detail: exampleOf(group), value: group }));
  const group = await pick(choices, 'Retry which failures?');
  return group && { step: group.step, cause: group.cause };
}
