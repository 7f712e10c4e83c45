import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { listPipelines, oneLine, type PipelineEntry, plural } from '../../core';
import { folderLabel, workspaces } from '../folders';
import { dotted, paragraphs } from '../words/screen-text';
import { ICONS } from './icons';
import { untilChanged } from './redraw';
import type { Row } from './tree';

/** The Pipelines view. The files are parsed again only when one of them changes. */
export const pipelineRows: () => Row[] = untilChanged(() => workspaces().map(stampOf).join(), readRows);

/** The editor's watcher misses a file that is made together with its folder. */
function stampOf(workspace: string): string {
  const folder = join(workspace, '.darn', 'pipelines');
  const names = statSync(folder, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(folder) : [];
  const times = names.map((name) => statSync(join(folder, name), { throwIfNoEntry: false })?.ctimeMs);
  return [workspace, ...names, ...times].join();
}

function readRows(): Row[] {
  const listed = workspaces().flatMap((workspace) => listPipelines(workspace).map((entry) => ({ entry, workspace })));
  const own = listed.filter(({ entry }) => !entry.builtIn).map(({ entry, workspace }) => rowOf(entry, workspace));
  const builtIn = new Map(listed.filter(({ entry }) => entry.builtIn).map(({ entry }) => [entry.id, rowOf(entry)]));
  return [...own, ...builtIn.values()];
}

function rowOf(entry: PipelineEntry, workspace?: string): Row {
  const { name, description, path, builtIn, pipeline, problems } = entry;
  const line = (problems[0]?.line ?? 1) - 1;
  const size = pipeline ? plural(pipeline.steps.length, 'step') : plural(problems.length, 'problem');
  const open: Row['open'] = (documents) => {
    // An update would replace a built-in file, so it opens read-only.
    const uri = builtIn
      ? documents.uriOf(`${entry.id}.yaml`, 'built-in', () => readFileSync(path, 'utf8'))
      : vscode.Uri.file(path);
    return vscode.window.showTextDocument(uri, { selection: new vscode.Range(line, 0, line, 0) });
  };
  return {
    key: path,
    label: oneLine(name),
    description: dotted(workspace && folderLabel(workspace), builtIn ? 'built in' : size),
    tooltip: paragraphs(
      name,
      description,
      ...problems.slice(0, 5).map(({ line, message }) => `Line ${line}: ${message}`),
    ),
    icon: pipeline ? [builtIn ? 'package' : 'type-hierarchy-sub'] : ICONS.failed,
    kind: pipeline && dotted('pipeline', pipeline.steps.some(({ forEach }) => forEach) && 'batch'),
    pipeline: { path, workspace },
    open,
  };
}
