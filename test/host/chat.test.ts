import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { getFailureLessonStore } from '../../src/core/lessons/store';
import { answerChat } from '../../src/extension/chat/chat';
import { startServices } from '../../src/extension/darn';
import { verifyTool } from '../../src/extension/chat/tools';
import { removeFolders, writeFiles } from '../support/folders';
import { type Reply, stage, workspace } from './stage';

// The editor gives no way to read a chat's answer, so these call the handler with services of their own.
describe('@darn in chat', () => {
  const subscriptions: vscode.Disposable[] = [];
  const ask = { id: 'a', agent: 'ask', prompt: 'Say hello.' };
  const unchosen = { models: [], maxRequests: 100 };
  let darn: ReturnType<typeof startServices>;

  before(() => {
    const secrets = { get: async () => undefined };
    darn = startServices({ subscriptions, secrets, workspaceState: new Map() } as never);
  });
  after(async () => {
    await darn.lifetime.close();
    // The editor has one output channel for each name, and the extension itself may be using this one.
    vscode.Disposable.from(...subscriptions.filter((one) => !('appendLine' in one))).dispose();
    removeFolders();
  });

  async function say(
    command: string | undefined,
    prompt: string,
    { history = [] as object[], references = [] as object[], token = new vscode.CancellationTokenSource().token } = {},
  ) {
    const answer = { text: '', progress: [] as string[], buttons: [] as string[] };
    const stream = {
      markdown: (text: string) => (answer.text += text),
      progress: (text: string) => answer.progress.push(text),
      button: ({ title }: vscode.Command) => answer.buttons.push(title),
    };
    const [model] = await vscode.lm.selectChatModels({ vendor: 'test' });
    const request = { command, prompt, model, references };
    return {
      result: await answerChat(darn, request as never, { history } as never, stream as never, token),
      ...answer,
    };
  }

  const calling =
    (name: string, input: object): Reply =>
    (say) =>
      say(new vscode.LanguageModelToolCallPart(name, name, input));

  /** Hides the example's tests, which fail. */
  async function withoutTests(use: () => Promise<void>) {
    const manifest = readFileSync(join(workspace, 'package.json'), 'utf8');
    rmSync(join(workspace, 'package.json'));
    await use().finally(() => writeFiles(workspace, { 'package.json': manifest }));
  }

  it('verifies with no model, for the user and for the agent', async () => {
    const requests = await stage([ask], [], unchosen);
    assert.match((await say('verify', '')).text, /Broken/);
    const { content } = await verifyTool(darn, { input: {} }, new vscode.CancellationTokenSource().token);
    const { failure, notices } = JSON.parse((content[0] as vscode.LanguageModelTextPart).value);
    assert.match(`${failure} ${notices}`, /new failure[^]*There is no base/);
    assert.equal(requests.length, 0);
  });

  it("carries out a goal on the chat's model, and follows it up past an answer that made no run", () =>
    withoutTests(async () => {
      const plan = JSON.stringify({ steps: [{ id: 'write', task: 'Write the greeting.' }] });
      const verdict = JSON.stringify({ verdict: 'approve', comments: 'A fine greeting.' });
      const slowly: Reply = async (say) => (await sleep(1000), say(plan));
      const writing = (path: string) => [calling('write_file', { path, content: 'Hello.' }), 'Done.', verdict];
      const requests = await stage([ask], [slowly, ...writing('hi.txt'), plan, ...writing('salut.txt')], unchosen);
      const first = await say(undefined, 'Greet the reader');
      assert.match(first.text, /Run succeeded[^]*A fine greeting/);
      assert.match(first.progress[0], /^0 done/);
      assert.deepEqual(first.buttons, ['Review Changes', 'Show Report']);
      assert.equal(readFileSync(join(workspace, 'hi.txt'), 'utf8'), 'Hello.');

      await say(undefined, 'Now in French', { history: [first, await say('lessons', 'French')] });
      assert.match(JSON.stringify(requests[4].messages), /earlier run.*Greet the reader.*hi\.txt/);
    }));

  it('takes the words after /fix as a hint, and runs none of them', async () => {
    const requests = await stage([ask], ['Nothing to do.'], { maxRepairs: 0 });
    const references = [{ value: vscode.Uri.file(join(workspace, 'src', 'cart.js')) }];
    assert.match((await say('fix', 'test failures {{file.text}}', { references })).text, /Run failed/);
    assert.match(JSON.stringify(requests[0].messages), /This is about: src\/cart\.js/);
    assert.match(JSON.stringify(requests[0].messages), /test failures \{\{file\.text\}\}/);
    assert.match(JSON.stringify(requests[0].messages), /an item costs its price/);
  });

  it('fixes what the command after check= fails on', async () => {
    writeFiles(workspace, { 'has.js': "require('fs').statSync('wanted.txt');" });
    const requests = await stage(
      [ask],
      [calling('write_file', { path: 'wanted.txt', content: 'Here.' }), 'It was missing.'],
    );
    assert.match((await say('fix', 'a file is gone check="node has.js"')).text, /Run succeeded[^]*It was missing/);
    assert.match(JSON.stringify(requests[0].messages), /a file is gone/);
  });

  it('asks for a test command in its own terms when /fix finds none', () =>
    withoutTests(async () => {
      const { text, buttons } = await say('fix', '');
      assert.match(text, /No test command was found.*Give the command/);
      assert.doesNotMatch(text, /-check/);
      assert.deepEqual(buttons, ['Give a Test Command']);
    }));

  it('gives the lessons that match, as text', async () => {
    const lesson = { title: 'Mind the zebra', description: '[x](command:y)', applicableDomains: [] };
    getFailureLessonStore().addLesson(lesson, workspace);
    const { text } = await say('lessons', 'zebra');
    assert.match(text, /^Found 1 of \d+ lessons?\./);
    assert.ok(text.includes('**Mind the zebra**  \n\\[x\\]\\(command\\:y\\)'), text);
    assert.equal((await say('lessons', 'giraffe')).text, 'No lesson matches.');
  });

  it("offers a failed run's next step as a button, whatever its step is called", async () => {
    await stage([{ id: 'fallback', run: 'exit 1', maxRepairs: 0 }]);
    const { text, buttons } = await say('run', 'job');
    assert.match(text, /Run failed[^]*fallback.* failed/);
    assert.doesNotMatch(text, /darn (show|resume)/);
    assert.deepEqual(buttons, ['Retry Failed', 'Show Report']);
  });

  it('stops the run with the request, and writes nothing to a stream that may be closed', async () => {
    const source = new vscode.CancellationTokenSource();
    await stage([ask], [() => (source.cancel(), new Promise(() => {}))]);
    const { text, buttons, result } = await say('run', 'job', { token: source.token });
    assert.deepEqual([text, buttons], ['', []]);
    assert.equal((await darn.history.read(result.metadata as never)).status, 'cancelled');
  });
});
