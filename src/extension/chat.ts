import * as vscode from 'vscode';
import { fixTestsRequest, goalRequest } from '../core/run/built-in';
import { describeEvent, describeTotals } from '../core/run/describe';
import type { RunRequest } from '../core/run/job';
import { outputOf, type RunState } from '../core/run/state';
import { clipMiddle, fenced } from '../core/text';
import { asSurfaceError } from '../core/unexpected';
import { listPipelines, searchLessons } from './agents';
import type { Darn } from './darn';
import { nameOf } from './editor-models';
import { pickWorkspace } from './folders';
import { launch } from './launch';
import { paragraphs } from './plain';
import { wordsOf } from './problems';
import { signalOf } from './progress';

const PROGRESS_MS = 500;
const HELP =
  'Give me a goal to plan, carry out and check. Or use `/fix` for failing tests, `/run` for a pipeline, or `/lessons`.';

/** `@darn`. A second goal in one chat follows up the first. Text that is not Darn's own goes into code blocks. */
export async function answerChat(
  darn: Darn,
  request: vscode.ChatRequest,
  { history }: vscode.ChatContext,
  stream: vscode.ChatResponseStream,
  token: vscode.CancellationToken,
): Promise<vscode.ChatResult> {
  const [command, prompt] = [request.command, request.prompt.trim()];
  const quote = (text: string): void => stream.markdown(`\n\n${fenced(clipMiddle(text, 4000), 'text')}\n\n`);
  try {
    if (command === 'lessons') {
      const lessons = searchLessons(darn, prompt).slice(0, 10);
      if (lessons.length === 0) stream.markdown('No lesson matches.');
      for (const { title, description } of lessons) quote(paragraphs(title, description));
      return {};
    }
    if (!command && !prompt) return (stream.markdown(HELP), {});
    const earlier = history.findLast((turn) => 'result' in turn)?.result.metadata as Partial<RunState> | undefined;
    const workspace = earlier?.workspace ?? (await pickWorkspace());
    if (!workspace) return {};
    if (command === 'run' && !prompt) {
      stream.markdown('Name one of these, with any inputs as `name=value`:');
      quote(
        listPipelines(darn, workspace)
          .map(({ id, inputs }) => [id, ...Object.keys(inputs).map((name) => `${name}=…`)].join(' '))
          .join('\n'),
      );
      return {};
    }

    let run: RunState | undefined;
    let toldAt = 0;
    await launch(darn, workspace, requestOf(command, prompt, earlier?.runId), {
      quiet: true,
      signal: signalOf(token),
      chooseModels: () => Promise.resolve([`vscode/${nameOf(request.model)}`]),
      onEvent(event, state) {
        run = state;
        if (event.at - toldAt < PROGRESS_MS || !describeEvent(event, state)) return;
        toldAt = event.at;
        stream.progress(describeTotals(state));
      },
    });
    if (!run) return {};
    const subject = { run: { workspace, runId: run.runId } };
    stream.markdown(`**Run ${run.status}:** ${describeTotals(run)}.`);
    const outcome = run.error ? wordsOf(run.error) : [...run.steps.values()].map(outputOf).findLast(Boolean);
    if (outcome) quote(outcome);
    if (run.changes.length > 0)
      stream.button({ title: 'Review Changes', command: 'darn.reviewChanges', arguments: [subject] });
    stream.button({ title: 'Show Report', command: 'darn.showReport', arguments: [subject] });
    return { metadata: subject.run };
  } catch (error) {
    quote(wordsOf(asSurfaceError(error)));
    return {};
  }
}

function requestOf(command: string | undefined, prompt: string, after: string | undefined): RunRequest {
  if (command === 'fix') return fixTestsRequest(prompt || undefined);
  if (command !== 'run') return goalRequest(prompt, { after });
  // Each value runs up to the next name, so that it may hold spaces.
  const [pipeline = '', ...parts] = prompt.split(/\s([\w-]+)=/);
  const inputs = parts.flatMap((name, index) =>
    index % 2 === 0 ? [[name, parts[index + 1]?.trim() ?? ''] as const] : [],
  );
  return { pipeline: pipeline.trim(), inputs: Object.fromEntries(inputs) };
}
