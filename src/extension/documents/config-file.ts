import { mkdirSync } from 'node:fs';
import { basename } from 'node:path';
import { applyEdits, findNodeAtLocation, modify } from 'jsonc-parser';
import * as vscode from 'vscode';
import writeFileAtomic from 'write-file-atomic';
import { configJsonSchema, homePath, parseJsonc, readUserFile } from '../../core';
import type { MadeFile } from './files';

/** The manifest gives this address to each `.darn/config.json`. */
const SCHEMA = 'darn-schema://darn/config.json';

export function readSchema(): MadeFile {
  return { bytes: Buffer.from(JSON.stringify(configJsonSchema(), undefined, 2)) };
}

export async function openConfig(): Promise<void> {
  const path = homePath('config.json');
  const saved = readUserFile(path);
  const text = saved?.trim() ? saved : '{\n  "models": []\n}\n';
  const wanted = basename(homePath()) === '.darn' ? text : namingSchema(text);
  if (wanted !== saved) {
    mkdirSync(homePath(), { recursive: true, mode: 0o700 });
    writeFileAtomic.sync(path, wanted);
  }
  await vscode.window.showTextDocument(vscode.Uri.file(path));
}

/** No pattern can find the file in a home of another name, so there it names its schema itself. */
function namingSchema(text: string): string {
  const { tree, errors } = parseJsonc(text);
  if (errors.length > 0 || tree?.type !== 'object' || findNodeAtLocation(tree, ['$schema'])) return text;
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length };
  return applyEdits(text, modify(text, ['$schema'], SCHEMA, { formattingOptions, getInsertionIndex: () => 0 }));
}
