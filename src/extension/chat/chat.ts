import * as vscode from 'vscode';
import {
  asSurfaceError,
  clipMiddle,
  describeStatus,
  describeTotals,
  fixTestsRequest,
  goalRequest,
  listed,
  outputOf,
  type RunRequest,
  type RunState,
  verdictLines,
} from '../../core';
import { listPipelines } from './tools';
import type { Uses } from '../services';
import { nameOf } from '../models/editor-models';
import { buttonsFor, testEditsOf } from '../dialogs/endings';
import { type Attachment, attachmentsOf } from './attachments';
import { folderLabel, folderOf, pickWorkspace } from '../folders';
import type { RunRef } from '../running/history';
import { answerLessons } from './lessons';
import { launch, type Launching } from '../running/launch';
import { canFollowUp } from '../running/resuming';
import { asMarkdown } from '../words/screen-text';
import { verifyIn } from '../verify/commands';
import { whatWentWrong } from '../words/what-went-wrong';
import { wordsOf } from '../words/wording';
import { fixFor } from '../dialogs/problems';
import { signalOf } from '../dialogs/progress';

const HELP =
  'Give me a goal to plan, carry out and check. Or use `/verify` to judge the changes so far, `/fix` for failing tests (with a hint, and `check=` and a command if you like), `/run` for a pipeline, or `/lessons`.';

/** `@darn`. A second goal in one chat follows up the first. Text that is not Darn's own is escaped. */
export async function answerChat(
  darn: Uses<'secrets' | 'workspaceState' | 'redraw' | 'lifetime' | 'documents' | 'history' | 'runner'>,
  request: vscode.ChatRequest,
  { history }: vscode.ChatContext,
  stream: vscode.ChatResponseStream,
  token: vscode.CancellationToken,
): Promise<vscode.ChatResult> {
  const command = request.command;
  const prompt = request.prompt.trim();
  const quote = (text: string): void => stream.markdown(`\n\n${asMarkdown(clipMiddle(text, 4000))}\n\n`);
  try {
    if (command === 'lessons') return (answerLessons(prompt, stream), {});
    if (!command && !prompt) return (stream.markdown(HELP), {});
    const attached = attachmentsOf(request);
    const workspace = await pickWorkspace(attached.find(({ folder }) => folder)?.uri);
    if (!workspace) return {};
    const earlier = lastRunOf(darn, history, workspace);
    const inside = attached.filter(({ folder }) => folder && folder.index === folderOf(workspace)?.index);
    const outside = attached.filter((one) => !inside.includes(one));
    if (folderLabel(workspace)) quote(`In ${folderLabel(workspace)}:`);
    if (outside.length > 0) quote(`Left out, as not in this folder: ${listed(outside.map(({ name }) => name))}.`);
    if (command === 'verify') {
      const judged = await verifyIn(darn, workspace, { base: prompt || undefined }, { signal: signalOf(token) });
      if (token.isCancellationRequested) return {};
      const outputs = [...judged.steps.values()].map(outputOf);
      quote(
        [whatWentWrong(judged), ...outputs, ...verdictLines(judged), testEditsOf(judged)].filter(Boolean).join('\n'),
      );
      return { metadata: { workspace, runId: judged.runId } };
    }
    if (command === 'run' && !prompt) {
      stream.markdown('Name one of these, with any inputs as `name=value`:');
      quote(
        listPipelines(workspace)
          .map(({ id, inputs }) => [id, ...Object.keys(inputs).map((name) => `${name}=…`)].join(' '))
          .join('\n'),
      );
      return {};
    }
    const run = await runInChat(
      darn,
      workspace,
      withAttachments(requestOf(command, prompt, earlier?.runId), inside),
      request.model,
      stream,
      token,
    );
    if (!run) return {};
    if (!token.isCancellationRequested) {
      stream.markdown(`**Run ${describeStatus(run)}:** ${describeTotals(run)}.`);
      const outcome = run.error ? whatWentWrong(run) : [...run.steps.values()].map(outputOf).findLast(Boolean);
      for (const text of [outcome, testEditsOf(run)]) if (text) quote(text);
      for (const button of Object.values(buttonsFor(run))) if (button) stream.button(button);
    }
    return { metadata: { workspace, runId: run.runId } };
  } catch (thrown) {
    if (token.isCancellationRequested) return {};
    const error = asSurfaceError(thrown);
    quote(wordsOf(error));
    const fix = fixFor(error);
    if (fix) stream.button(fix);
    return {};
  }
}

/** The editor closes the stream a second after a request is cancelled, and writing to it then throws. */
async function runInChat(
  darn: Launching & Uses<'redraw'>,
  workspace: string,
  request: RunRequest,
  model: vscode.LanguageModelChat,
  stream: vscode.ChatResponseStream,
  token: vscode.CancellationToken,
): Promise<RunState | undefined> {
  let run: RunState | undefined;
  let told: string | undefined;
  const telling = darn.redraw.onDue(() => {
    if (run && !token.isCancellationRequested && told !== (told = describeTotals(run))) stream.progress(told);
  });
  await launch(darn, workspace, request, {
    quiet: true,
    signal: signalOf(token),
    chooseModels: () => Promise.resolve([`vscode/${nameOf(model)}`]),
    onEvent: (_event, state) => (run = state),
  }).finally(() => void telling.dispose());
  return run;
}

/** Some answers made no run, and a chat can outlast a run's journal or its folder. */
function lastRunOf(
  darn: Uses<'history'>,
  history: vscode.ChatContext['history'],
  workspace: string,
): RunRef | undefined {
  const ids = history.map((turn): unknown => 'result' in turn && turn.result.metadata?.runId);
  return darn.history.list().find((ref) => {
    const run = ref.workspace === workspace && ids.includes(ref.runId) && darn.history.peek(ref);
    return run !== false && (!run || run instanceof Error || canFollowUp(run));
  });
}

function withAttachments(request: RunRequest, attached: Attachment[]): RunRequest {
  if (attached.length === 0) return request;
  const about = `This is about: ${attached.map(({ name }) => name).join(', ')}`;
  return { ...request, hint: [request.hint, about].filter(Boolean).join('\n') };
}

function requestOf(command: string | undefined, prompt: string, after: string | undefined): RunRequest {
  if (command === 'fix') {
    // Words are a hint. Only what follows `check=` is run.
    const [, hint = prompt, check] = /^(.*?)(?:^|\s)check=(.*)$/s.exec(prompt) ?? [];
    return fixTestsRequest(check?.trim().replace(/^(["'`])((?:(?!\1).)*)\1$/s, '$2'), hint);
  }
  if (command !== 'run') return goalRequest(prompt, { after });
  // Each value runs up to the next name, so that it may hold spaces.
  const [pipeline = '', ...parts] = prompt.split(/\s([\w-]+)=/);
  const inputs = parts.flatMap((name, index) =>
    index % 2 === 0 ? [[name, parts[index + 1]?.trim() ?? ''] as const] : [],
  );
  return { pipeline: pipeline.trim(), inputs: Object.fromEntries(inputs) };
}
