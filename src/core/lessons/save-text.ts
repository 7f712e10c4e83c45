import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { invalid } from '../base/invalid';
import { errnoOf } from '../base/text';

const BOM = '\uFEFF';

/** Replaces the text of a file that people edit, and keeps its byte order mark. */
export function saveText(path: string, text: string): void {
  try {
    const hasBom = existsSync(path) && readFileSync(path, 'utf8').startsWith(BOM);
    mkdirSync(dirname(path), { recursive: true });
    writeFileAtomic.sync(path, hasBom ? BOM + text : text);
  } catch (error) {
    throw invalid(`${path} cannot be written (${errnoOf(error)}).`, 'Make the file and its folder writable.');
  }
}
