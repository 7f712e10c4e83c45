import * as vscode from 'vscode';
import {
  describeStatus,
  hookStatus,
  installHooks as install,
  leadOf,
  mendRequest,
  nameOf,
  type RunState,
  uninstallHooks as uninstall,
  verdictIn,
  verdictLines,
  verifiedUnitOf,
  type VerifyOptions,
} from '../../core';
import { askText, offerToSave } from '../dialogs/asking';
import { buttonsFor, titleOf } from '../dialogs/endings';
import { type Button, button, notify } from '../dialogs/problems';
import { pickWorkspace } from '../folders';
import { launch, type Launching, rememberedCheck } from '../running/launch';
import type { Caller } from '../running/runner';
import type { Uses } from '../services';
import { asPlainText } from '../words/screen-text';
import { testEditsOf, whatWentWrong } from '../words/what-went-wrong';

type Darn = Launching & Uses<'history'>;
type Asked = Pick<VerifyOptions, 'base' | 'accept'>;

/** Source Control gives its repository. If nothing is uncommitted, this asks what to compare with. */
export async function verifyChanges(darn: Darn, source?: { rootUri?: vscode.Uri }): Promise<void> {
  const root = source?.rootUri;
  const workspace = await pickWorkspace(root && vscode.workspace.getWorkspaceFolder(root) ? root : undefined);
  if (!workspace || !(await offerToSave(workspace))) return;
  void vscode.commands.executeCommand('darn.runs.focus', { preserveFocus: true });
  const run = await verifyIn(darn, workspace);
  if (!verifiedUnitOf(run)?.unchanged) return announce(darn, run);
  const prompt = 'Nothing is uncommitted. Name the branch or commit that the work started from.';
  const base = await askText({ title: 'Verify Changes', prompt, placeHolder: 'main' });
  if (base) announce(darn, await verifyIn(darn, workspace, { base }));
}

export async function verifyIn(
  darn: Darn,
  workspace: string,
  asked: Asked = {},
  caller: Caller = {},
): Promise<RunState> {
  const options = { ...asked, check: rememberedCheck(darn, workspace), expect: 'no-worse' } as const;
  const { runId } = await darn.runner.verify(workspace, options, { ...caller, quiet: true });
  return darn.history.read({ workspace, runId });
}

/** Has an agent mend what the folder's last verdict found, and then verifies the work again. */
export async function fixVerdict(darn: Darn, uri?: vscode.Uri): Promise<void> {
  const workspace = await pickWorkspace(uri);
  const last = darn.history.list().find((ref) => ref.workspace === workspace);
  const run = last && (await darn.history.read(last));
  if (!run?.job.verifies) return notify('Information', 'That verdict is out of date. Verify the changes again.');
  const mended = await launch(darn, run.workspace, mendRequest(run));
  if (mended?.status === 'succeeded') announce(darn, await verifyIn(darn, run.workspace, run.job.verifies));
}

export async function installHooks(): Promise<void> {
  const workspace = await pickWorkspace();
  if (!workspace) return;
  const all = await hookStatus(workspace);
  const isFirstTime = all.every(({ state }) => state === 'absent');
  const items = all.map(({ agent, title, file, state, isInUse }) => ({
    agent,
    label: title,
    description: asPlainText(file),
    picked: isFirstTime ? isInUse || agent === 'vscode' : state !== 'absent',
  }));
  const placeHolder = 'Darn checks their every turn, and sends failed work back';
  const chosen = await vscode.window.showQuickPick(items, { title: 'Verify Agents', placeHolder, canPickMany: true });
  if (!chosen) return;
  const wanted = chosen.map(({ agent }) => agent);
  const unwanted = all.flatMap(({ agent, state }) => (state === 'absent' || wanted.includes(agent) ? [] : agent));
  const lines = [
    ...(wanted.length > 0 ? await install(workspace, wanted) : []),
    ...(unwanted.length > 0 ? await uninstall(workspace, unwanted) : []),
  ];
  notify('Information', lines.join(' ') || 'No agent is hooked.', [button('Show Runs', 'darn.runs.focus')]);
}

function announce(darn: Darn, run: RunState): void {
  const { report, fix } = buttonsFor(run);
  const { failure, unchanged } = verifiedUnitOf(run) ?? {};
  if (run.status === 'cancelled') return;
  if (unchanged) return notify('Information', `${titleOf(run)}: nothing has changed, so nothing was checked.`);
  if (!run.error)
    return notify('Information', [`${titleOf(run)}.`, verdictLines(run)[0], testEditsOf(run)].join(' '), [report]);
  if (failure?.source !== 'check') return notify('Error', `${titleOf(run)}: ${whatWentWrong(run)}`, [fix, report]);
  const mend = button('Fix with Darn', 'darn.fixVerdict', vscode.Uri.file(run.workspace));
  const accept = failure.command === undefined ? acceptButton(darn, run) : undefined;
  notify('Error', `${titleOf(run)} ${describeStatus(run)}: ${leadOf(failure)}`, [mend, accept, report]);
}

function acceptButton(darn: Darn, { workspace, steps, job }: RunState): Button | undefined {
  const names = verdictIn([...steps.values()]).weakened.map(nameOf);
  const act = async (): Promise<void> => {
    const items = names.map((name) => ({ name, label: asPlainText(name) }));
    const placeHolder = 'The tests that are meant to be gone, or to ask for less';
    const accept = (await vscode.window.showQuickPick(items, { placeHolder, canPickMany: true }))?.map(
      ({ name }) => name,
    );
    if (accept?.length) announce(darn, await verifyIn(darn, workspace, { ...job.verifies, accept }));
  };
  return names.length > 0 ? { title: 'Accept…', act } : undefined;
}
