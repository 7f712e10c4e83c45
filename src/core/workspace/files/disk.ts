import * as fs from 'node:fs';
import { errnoOf } from '../../base/text';
import { onDisk } from './names';
import { Refusal, refusingBadPath } from './refusal';

export const MAX_FILE_BYTES = 16 * 2 ** 20;

export interface ResolvedPath {
  absolute: string;
  /** From the workspace, with forward slashes. The workspace itself is `.`. */
  relative: string;
}

export interface StoredFile {
  bytes: Buffer;
  mode: number;
}

/** The file at `place`, or nothing if there is none. */
export function loadFile({ absolute, relative }: ResolvedPath, maxBytes = MAX_FILE_BYTES): StoredFile | undefined {
  return refusingBadPath(relative, () => {
    const stats = fs.statSync(absolute, { throwIfNoEntry: false });
    if (!stats) return undefined;
    if (stats.isDirectory()) throw new Refusal('invalid', `${relative} is a folder. Use list_files to see its files.`);
    if (!stats.isFile()) throw new Refusal('invalid', `${relative} is not an ordinary file. Leave it alone.`);
    if (stats.size > maxBytes) throw new Refusal('invalid', `${relative} is over 16 MiB. Leave it alone.`);
    return { bytes: fs.readFileSync(absolute), mode: stats.mode & 0o7777 };
  });
}

/** How much of a file's start says whether it is text. */
export const TELLING_BYTES = 8000;

/** Git's test. It takes UTF-16 for binary too. */
export function isBinary(bytes: Buffer): boolean {
  return bytes.subarray(0, TELLING_BYTES).includes(0);
}

/** A project file's text, or '' if it cannot be had. For files that only give hints. */
export function textOrNothing(absolute: string): string {
  try {
    return new TextDecoder().decode(loadFile({ absolute, relative: absolute })?.bytes);
  } catch {
    return '';
  }
}

/** What Darn noted in a file that it can do without. Nothing if that is missing or was cut short. */
export function jsonOrNothing<T>(absolute: string): T | undefined {
  try {
    return JSON.parse(fs.readFileSync(absolute, 'utf8')) as T;
  } catch {
    return undefined;
  }
}

/** A folder's entries, or none if it cannot be read. */
export function entriesOf(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** Of a link itself, and not of what it leads to. Nothing if there is nothing to be seen. */
export function statOf(absolute: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(onDisk(absolute), { throwIfNoEntry: false });
  } catch (error) {
    if (['ENOTDIR', 'ELOOP', 'ENAMETOOLONG', 'EACCES'].includes(errnoOf(error) ?? '')) return undefined;
    throw error;
  }
}
