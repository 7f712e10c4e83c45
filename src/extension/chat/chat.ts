import type * as vscode from 'vscode';
import {
  asSurfaceError,
  clipMiddle,
  describeStatus,
  describeTotals,
  fixTestsRequest,
  goalRequest,
  listed,
  listPipelines,
  outputOf,
  progressOf,
  type RunRequest,
  type RunState,
  verdictLines,
} from '../../core';
import { buttonsFor } from '../dialogs/endings';
import { fixFor } from '../dialogs/problems';
import { signalOf } from '../dialogs/progress';
import { folderLabel, folderOf, pickWorkspace } from '../folders';
import { nameOf } from '../models/editor-models';
import { can } from '../running/abilities';
import type { RunRef } from '../running/history';
import { launch, type Launching } from '../running/launch';
import type { Uses } from '../services';
import { verifyIn } from '../verify/commands';
import { untilChanged } from '../views/redraw';
import { asMarkdown } from '../words/screen-text';
import { testEditsOf, whatWentWrong } from '../words/what-went-wrong';
import { wordsOf } from '../words/wording';
import { type Attachment, attachmentsOf } from './attachments';
import { answerLessons } from './lessons';

const HELP =
  'Give me a goal to plan, carry out and check. Or use `/verify` to judge the changes so far, `/fix` for failing tests (with a hint, and `check=` and a command if you like), `/run` for a pipeline, or `/lessons`.';

type Darn = Launching & Uses<'redraw' | 'history'>;

/** `@darn`. A second goal in one chat follows up the first. Text that is not Darn's own is escaped. */
export async function answerChat(
  darn: Darn,
  request: vscode.ChatRequest,
  { history }: vscode.ChatContext,
  stream: vscode.ChatResponseStream,
  token: vscode.CancellationToken,
): Promise<vscode.ChatResult> {
  // The editor closes the stream a second after a request is cancelled, and writing to it then throws.
  const say = (lines: (string | undefined)[], buttons: (vscode.Command | undefined)[] = []): void => {
    if (token.isCancellationRequested) return;
    for (const text of lines) if (text) stream.markdown(`\n\n${asMarkdown(clipMiddle(text, 4000))}\n\n`);
    for (const button of buttons) if (button) stream.button(button);
  };

  async function answer(command: string | undefined, prompt: string): Promise<RunState | void> {
    if (command === 'lessons') return answerLessons(prompt, stream);
    if (!command && !prompt) return stream.markdown(HELP);
    const attached = attachmentsOf(request);
    const workspace = await pickWorkspace(attached.find(({ folder }) => folder)?.uri);
    if (!workspace) return;
    const inside = attached.filter(({ folder }) => folder && folder.index === folderOf(workspace)?.index);
    const outside = listed(attached.filter((one) => !inside.includes(one)).map(({ name }) => name));
    const folder = folderLabel(workspace);
    say([folder && `In ${folder}:`, outside && `Left out, as not in this folder: ${outside}.`]);
    if (command === 'run' && !prompt)
      return say(['Name one of these, with any inputs as name=value:', pipelineLines(workspace)]);
    if (command === 'verify') {
      const judged = await verifyIn(darn, workspace, { base: prompt || undefined }, { signal: signalOf(token) });
      say([
        whatWentWrong(judged),
        ...[...judged.steps.values()].map(outputOf),
        verdictLines(judged).join('\n'),
        testEditsOf(judged),
      ]);
      return judged;
    }
    const earlier = await lastRunOf(darn, history, workspace);
    const asked = withAttachments(requestOf(command, prompt, earlier?.runId), inside);
    const run = await runInChat(darn, workspace, asked, request.model, stream, token);
    if (!run) return;
    const outcome = whatWentWrong(run) || [...run.steps.values()].map(outputOf).findLast(Boolean);
    say(
      [`Run ${describeStatus(run)}: ${describeTotals(run)}.`, outcome, testEditsOf(run)],
      Object.values(buttonsFor(run)),
    );
    return run;
  }

  const run = await answer(request.command, request.prompt.trim()).catch((thrown: unknown) => {
    const error = asSurfaceError(thrown);
    say([wordsOf(error)], [fixFor(error)]);
  });
  return run ? { metadata: { workspace: run.workspace, runId: run.runId } } : {};
}

function pipelineLines(workspace: string): string {
  const lines = listPipelines(workspace).map(({ id, pipeline }) =>
    [id, ...Object.keys(pipeline?.inputs ?? {}).map((name) => `${name}=…`)].join(' '),
  );
  return lines.join('\n');
}

async function runInChat(
  darn: Darn,
  workspace: string,
  request: RunRequest,
  model: vscode.LanguageModelChat,
  stream: vscode.ChatResponseStream,
  token: vscode.CancellationToken,
): Promise<RunState | undefined> {
  let run: RunState | undefined;
  const totals = (): string =>
    run && !token.isCancellationRequested ? `${progressOf(run).done} done of ${progressOf(run).total}` : '';
  const telling = darn.redraw.onDue(untilChanged(totals, () => totals() && stream.progress(totals())));
  await launch(darn, workspace, request, {
    quiet: true,
    signal: signalOf(token),
    chooseModels: () => Promise.resolve([`vscode/${nameOf(model)}`]),
    onEvent: (_event, state) => (run = state),
  }).finally(() => void telling.dispose());
  return run;
}

/** Some answers made no run, and a chat can outlast a run's journal or its folder. */
async function lastRunOf(
  darn: Uses<'history'>,
  history: vscode.ChatContext['history'],
  workspace: string,
): Promise<RunRef | undefined> {
  const ids = history.map((turn): unknown => 'result' in turn && turn.result.metadata?.runId);
  const own = darn.history.list().filter((ref) => ref.workspace === workspace && ids.includes(ref.runId));
  return (await darn.history.readAll(own)).find((run) => can(run, 'follow up'));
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
