import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { makeFolder, removeFolders } from '../support/folders';

const GOOD = `inputs:
  style: { description: 'How to write. [x](command:a) $(alert)' }
steps:
  - id: build
    run: npm run build
  - id: notes
    needs: [build]
    agent: ask
    prompt: Use {{inputs.style}}.
`;

async function open(text: string, path = '.darn/pipelines/job.yaml') {
  const folder = vscode.Uri.file(makeFolder({ [path]: text }));
  return vscode.workspace.openTextDocument(vscode.Uri.joinPath(folder, path));
}

async function underlined(document: vscode.TextDocument, count: number) {
  const found = () => vscode.languages.getDiagnostics(document.uri).filter(({ source }) => source === 'Darn');
  for (let tries = 0; found().length !== count && tries < 300; tries++) await sleep(100);
  return found().map(({ range, message }) => `${range.start.line + 1} ${document.getText(range)}: ${message}`);
}

/** Asks the editor's providers about the place right after `text`. */
function ask<T>(provider: string, document: vscode.TextDocument, text: string) {
  const position = document.positionAt(document.getText().indexOf(text) + text.length);
  return vscode.commands.executeCommand<T>(`vscode.execute${provider}Provider`, document.uri, position);
}

describe('writing a pipeline', () => {
  before(async () => {
    const first = await open('steps: []');
    await vscode.extensions.getExtension('darn.darn').activate();
    assert.equal((await underlined(first, 1)).length, 1);
  });
  after(removeFolders);

  it('underlines a mistake as it is typed, and clears it when it is mended', async () => {
    const document = await open(`\uFEFF${GOOD.replaceAll('\n', '\r\n')}`);
    const retype = (word: string) => {
      const edit = new vscode.WorkspaceEdit();
      edit.replace(document.uri, new vscode.Range(6, 12, 6, 17), word);
      return vscode.workspace.applyEdit(edit);
    };
    await retype('biuld');
    assert.match((await underlined(document, 1)).join('\n'), /^7 biuld: .*Did you mean "build"\?$/);
    await retype('build');
    assert.deepEqual(await underlined(document, 0), []);
    await document.save();
  });

  it('leaves other YAML files alone', async () => {
    const other = await open('steps: []', 'pipelines/job.yaml');
    await underlined(await open('steps: []'), 1);
    assert.deepEqual(await underlined(other, 0), []);
  });

  const completions: [title: string, text: string, after: string, inserted: string, path?: string][] = [
    ['a key', `${GOOD}    sav\n`, '    sav', 'saveAs: '],
    ['an agent', GOOD, 'agent: a', 'reviewer'],
    ['a step in needs', GOOD, 'needs: [b', 'build'],
    ['a value', GOOD, '{{inp', 'steps.build.output'],
    ['a value, closing its braces', `${GOOD}    saveAs: out/{{\n`, 'out/{{', 'inputs.style}}'],
    ['a key in JSON', '{ "steps": [],  }', '[], ', '"name": ', '.darn/pipelines/job.json'],
  ];
  for (const [title, text, after, inserted, path] of completions) {
    it(`completes ${title}`, async () => {
      const { items } = await ask<vscode.CompletionList>('CompletionItem', await open(text, path), after);
      assert.ok(
        items.some(({ insertText }) => insertText === inserted),
        items.map(({ insertText }) => insertText).join(),
      );
    });
  }

  it('explains a key, a needed step and a value, as plain text', async () => {
    const document = await open(GOOD);
    async function hover(after: string) {
      const [{ contents }] = await ask<vscode.Hover[]>('Hover', document, after);
      return (contents[0] as vscode.MarkdownString).value;
    }
    assert.match(await hover('nee'), /Steps that must finish first/);
    assert.match(await hover('[bui'), /npm run build/);
    assert.match(await hover('{{inputs.st'), /How to write\\\. \\\[x\\\]/);
  });

  it('offers to run the file', async () => {
    const { uri } = await open(GOOD);
    const [{ command }] = await vscode.commands.executeCommand<vscode.CodeLens[]>(
      'vscode.executeCodeLensProvider',
      uri,
    );
    assert.deepEqual([command.command, command.arguments.map(String)], ['darn.runPipeline', [String(uri)]]);
  });
});
