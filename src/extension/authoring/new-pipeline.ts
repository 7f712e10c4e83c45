import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { stringify } from 'yaml';
import { listPipelines } from '../../core/pipeline/catalog';

const TITLE = 'New Pipeline';
const MAX_NAME = 60;
const STARTER = `name: My pipeline
description: Makes a change, then sums it up.
inputs:
  task: { description: What to change }
steps:
  - id: change
    agent: writer # or ask, reviewer, planner
    # forEach: src/**/*.ts # once for each file, as {{file.path}}
    prompt: '{{inputs.task}}'
    check: auto # the project's test command; a failure goes back to the agent
  - id: summary
    needs: [change]
    agent: ask
    prompt: 'Sum this up in one sentence: {{steps.change.output}}'
`;

/** Asks for a template and a name, writes the file into the folder's .darn/pipelines and opens it. */
export async function newPipeline(folder: vscode.Uri): Promise<void> {
  const starter = { label: 'Starter', detail: 'Two steps, an input and a check.', name: 'My pipeline', path: '' };
  const copies = listPipelines(undefined).map(({ name, description, path }) => ({
    label: name,
    description: 'a copy of the built-in pipeline',
    detail: description,
    name,
    path,
  }));
  const template = await vscode.window.showQuickPick([starter, ...copies], { title: TITLE, placeHolder: 'Start from' });
  if (!template) return;

  const home = join(folder.fsPath, '.darn', 'pipelines');
  const name = await vscode.window.showInputBox({
    title: TITLE,
    prompt: `Name the pipeline.${template.path && ' With the same name, it replaces the built-in pipeline in this folder.'}`,
    value: template.name,
    validateInput: (typed) => objectionTo(idOf(typed), home),
  });
  if (name === undefined) return;

  const text = template.path ? await readFile(template.path, 'utf8') : STARTER;
  const path = join(home, `${idOf(name)}.yaml`);
  await mkdir(home, { recursive: true });
  const named = text.replace(/^name: .*/m, () => stringify({ name: name.trim() }).trimEnd());
  await writeFile(path, named, { flag: 'wx' });
  await vscode.window.showTextDocument(vscode.Uri.file(path));
}

function idOf(name: string): string {
  return (name.toLowerCase().match(/[\p{L}\p{M}\p{N}_]+/gu) ?? []).join('-');
}

function objectionTo(id: string, home: string): string | undefined {
  if (id === '') return 'A name needs a letter or a digit.';
  if (id.length > MAX_NAME) return `A name has at most ${MAX_NAME} characters.`;
  const taken = ['yaml', 'yml', 'json'].map((type) => `${id}.${type}`).find((file) => existsSync(join(home, file)));
  return taken && `${taken} already exists. Choose another name.`;
}
