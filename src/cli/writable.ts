import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';

/** Whether a file or a folder could be written at `path`, once the folders above it were made. It makes nothing. */
export function isWritable(path: string, kind: 'file' | 'folder'): boolean {
  if (!existsSync(path)) return dirname(path) !== path && isWritable(dirname(path), 'folder');
  try {
    accessSync(path, constants.W_OK);
    return statSync(path).isDirectory() === (kind === 'folder');
  } catch {
    return false;
  }
}
