import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { getFailureLessonStore } from '../../src/core/lessons/store';
import { readRun } from '../../src/core/run/record/history';
import { DEFAULT_SETTINGS } from '../../src/core/base/settings';
import { Documents } from '../../src/extension/documents/documents';
import { editorSettings } from '../../src/extension/running/host';
import * as handlers from '../../src/extension/handlers';
import { stepRow } from '../../src/extension/views/steps';
import { spending } from '../../src/extension/views/units';
import { until } from '../support/editor-until';
import { writeFiles } from '../support/folders';
import { darn, type Reply, stage, workspace } from './stage';

describe('the extension', () => {
  const extension = vscode.extensions.getExtension('darn.darn')!;
  const { contributes } = extension.packageJSON;
  const ask = { id: 'a', agent: 'ask', prompt: 'Say hello.' };
  const store = getFailureLessonStore();

  async function callTool(name: string, input: object) {
    const { content } = await vscode.lm.invokeTool(name, { input, toolInvocationToken: undefined });
    return JSON.parse((content[0] as vscode.LanguageModelTextPart).value);
  }

  it('has every command that its manifest names', async () => {
    await darn();
    const known = await vscode.commands.getCommands();
    const named = JSON.stringify(contributes).matchAll(/command(?::|":")(darn\.[\w.]+)/g);
    assert.deepEqual(
      [...named].map(([, id]) => id).filter((id) => !known.includes(id)),
      [],
    );
    for (const { command } of contributes.commands)
      assert.equal(typeof handlers[command.slice(5)], 'function', command);
  });

  it("shows the core's defaults as its own", () => {
    for (const [name, setting] of Object.entries<{ default: unknown }>(contributes.configuration.properties)) {
      const key = name.split('.').at(-1)!;
      if (['offerOnTaskFailure', 'markChangedFiles'].includes(key)) continue;
      assert.deepEqual(
        setting.default,
        { filesAtOnce: 4, isolation: 'auto', sandbox: false, network: false, ...DEFAULT_SETTINGS }[key] ?? null,
        name,
      );
    }
  });

  it('lets a setting override config.json only while it is set', async () => {
    const settings = vscode.workspace.getConfiguration('darn');
    const status = async () => {
      await stage([ask], ['', 'Hello.'], { mode: 'off' });
      return (await (await darn()).runPipeline({ pipeline: 'job' })).status;
    };
    assert.equal(await status(), 'failed');
    await settings.update('repair.mode', 'auto', true);
    try {
      assert.equal(await status(), 'succeeded');
    } finally {
      await settings.update('repair.mode', undefined, true);
    }
  });

  it('lets a workspace turn the sandbox on, and never off', async () => {
    const settings = vscode.workspace.getConfiguration('darn');
    const sandboxWith = async (user?: boolean, own?: boolean) => {
      await settings.update('sandbox', user, true);
      await settings.update('sandbox', own, false);
      return editorSettings(workspace).sandbox;
    };
    const seen = [await sandboxWith(false, true), await sandboxWith(true, false), await sandboxWith(undefined, false)];
    assert.deepEqual([...seen, await sandboxWith()], [true, true, undefined, undefined]);
  });

  it('never writes over unsaved changes', async () => {
    writeFiles(workspace, { 'draft.txt': 'saved\n' });
    const editor = await vscode.window.showTextDocument(vscode.Uri.file(join(workspace, 'draft.txt')));
    await vscode.workspace.getConfiguration('files').update('autoSave', 'off', true);
    await editor.edit((edit) => edit.insert(new vscode.Position(0, 0), 'un'));
    await stage([{ ...ask, saveAs: 'draft.txt', maxRepairs: 0 }], ['Hello.']);
    const { status } = await (await darn()).runPipeline({ pipeline: 'job' });
    await vscode.commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
    assert.equal(status, 'failed');
    assert.equal(readFileSync(join(workspace, 'draft.txt'), 'utf8'), 'saved\n');
  });

  it('tells the agent the errors that its edit has brought into an open file, and not the old ones', async () => {
    writeFiles(workspace, { 'words.ini': 'bad old\n' });
    const { document } = await vscode.window.showTextDocument(vscode.Uri.file(join(workspace, 'words.ini')));
    const errors = vscode.languages.createDiagnosticCollection();
    function lint() {
      const lines = [...document.getText().split('\n').entries()].filter(([, text]) => text.startsWith('bad'));
      errors.set(
        document.uri,
        lines.map(([line, text]) => new vscode.Diagnostic(document.lineAt(line).range, text)),
      );
    }
    const linting = vscode.workspace.onDidChangeTextDocument(lint);
    lint();
    const call =
      (name: string, input: object): Reply =>
      (say) =>
        say(new vscode.LanguageModelToolCallPart(name, name, { path: 'words.ini', ...input }));
    const requests = await stage(
      [{ ...ask, agent: 'writer' }],
      [call('read_file', {}), call('write_file', { content: 'bad new\nbad old\n' })],
    );
    try {
      await (await darn()).runPipeline({ pipeline: 'job' });
    } finally {
      vscode.Disposable.from(linting, errors).dispose();
    }
    const [result] = requests[2].messages.at(-1)!.content as vscode.LanguageModelToolResultPart[];
    assert.match((result.content[0] as vscode.LanguageModelTextPart).value, /now reports:\nwords\.ini:1: bad new$/);
  });

  it('offers Retry Failed on a step only if its run can be resumed', async () => {
    for (const optional of [false, true]) {
      await stage([{ id: 'a', run: 'exit 1', maxRepairs: 0, optional }]);
      const run = readRun(workspace, (await (await darn()).runPipeline({ pipeline: 'job' })).runId);
      assert.equal(stepRow(run, run.steps.get('a')!).kind!.includes('retryable'), !optional);
    }
  });

  it("leaves idle time out of a row's duration", () => {
    const HOUR = 3_600_000;
    const run = { pauses: [{ from: 2000, to: HOUR }] } as never;
    assert.match(spending({ startedAt: 0, endedAt: HOUR + 2000, usage: {} as never }, run), /^4(\.0)? s$/);
  });

  it('retries nothing for a click on a row that has gone', async () => {
    const requests = await stage([{ ...ask, maxRepairs: 0 }], ['']);
    rmSync(join(process.env.DARN_HOME!, 'runs'), { recursive: true, force: true });
    await (await darn()).runPipeline({ pipeline: 'job' });
    await vscode.commands.executeCommand('darn.retryFailed', undefined);
    assert.equal(requests.length, 1);
    await vscode.commands.executeCommand('darn.retryFailed');
    assert.equal(requests.length, 2);
  });

  it('shows the new text of a document that is already open', async () => {
    const documents = new Documents();
    const open = (text: string) => vscode.workspace.openTextDocument(documents.uriOf('a.txt', 'same', () => text));
    const document = await open('first');
    await open('second');
    await until(() => document.getText() === 'second').finally(() => documents.dispose());
  });

  it('refuses an API call with the code, message and hint of the envelope', async () => {
    const api = await darn();
    await assert.rejects(api.runPipeline({ pipeline: 'nothing' }), { code: 'not_found', hint: /\.darn\/pipelines/ });
    await assert.rejects(api.runPipeline({ pipeline: 'job', workspace: join(workspace, 'src') }), {
      code: 'path_not_allowed',
    });
  });

  it("lets the editor's agent list pipelines and search lessons", async () => {
    await stage([ask]);
    store.addLesson({ title: 'Round money last', description: 'Add, then round.', applicableDomains: [] }, workspace);
    assert.ok((await callTool('darn_list_pipelines', {})).some(({ name }) => name === 'Job'));
    assert.equal((await callTool('darn_search_lessons', { query: 'money' }))[0].title, 'Round money last');
    assert.equal((await callTool('darn_list_pipelines', { workspace: 'elsewhere' })).error.code, 'path_not_allowed');
  });

  it('saves a lesson however its text was saved, and refuses one with no advice', async () => {
    const { id } = store.addLesson({ title: 'Old', description: 'Old advice.', applicableDomains: ['go'] });
    const save = async (text: string) =>
      vscode.workspace.fs.writeFile(vscode.Uri.parse(`darn-lesson:/a.txt?${id}`), Buffer.from(text));
    await save('\uFEFF\r\nNew title \r\n\r\nDOMAINS : python,\r\n\r\nOne.\r\nTwo.\r\n');
    const { title, applicableDomains, description } = store.getLesson(id);
    assert.deepEqual([title, applicableDomains, description], ['New title', ['python'], 'One. Two.']);
    await assert.rejects(save('Only a title\n'), /description/);
    assert.equal(store.getLesson(id).title, 'New title');
  });
});
