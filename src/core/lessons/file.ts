// The store's file on disk. Every change is made to what the file holds at that moment.
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { isSurfaceError, SurfaceError } from '../base/errors';
import { realPath } from '../base/paths';
import { errnoOf, messageOf, plural } from '../base/text';
import { formatContents, parseContents, type Contents } from './format';
import type { Memory } from './lesson';
import { memoryPath } from './memory-path';
import { orNotice, tell } from './notices';
import { rewriteFile } from './rewrite';
import { giveOneHome, joinWorktrees, removeSecrets } from './upgrade';

const MAX_BYTES = 256 * 2 ** 20;

/** Whatever can be read. It mends a damaged file, or one with a secret, so that no other process has to report it. Never throws. */
export function readMemory(): Memory {
  const path = memoryPath();
  try {
    const { memory, state, hadSecret } = load(path);
    if (state === 'newer') tell(newer(path).message);
    if (state !== 'damaged' && !hadSecret) return memory;
    return orNotice(() => changeMemory((mended) => mended)) ?? memory;
  } catch (error) {
    tell(`Darn cannot read the lessons in ${path} (${causeOf(error)}), and carries on without them.`);
    return parseContents(undefined).memory;
  }
}

/** Applies `change` in one write. It may be called more than once, each time on a fresh copy. */
export function changeMemory<T>(change: (memory: Memory) => T): T {
  const path = memoryPath();
  try {
    let result!: T;
    rewriteFile(realPath(path), writableMode(path), () => {
      const contents = load(path);
      if (contents.state === 'newer') throw newer(path);
      if (contents.state === 'damaged') keepCopy(path, contents);
      result = change(contents.memory);
      const text = formatContents(contents);
      return text === (contents.bytes?.toString() ?? formatContents(parseContents(undefined))) ? undefined : text;
    });
    return result;
  } catch (error) {
    if (isSurfaceError(error)) throw error;
    throw new SurfaceError('path_not_allowed', `Darn cannot save lessons in ${path} (${causeOf(error)}).`, {
      hint: 'Make the file and its folder writable, or set BUFF_MEMORY_DIR to another folder.',
      cause: error,
    });
  }
}

/** Searching for secrets is slow, and the same file is read again and again. */
let lastClean: Buffer | undefined;

function load(path: string): Contents & { bytes?: Buffer; hadSecret?: boolean } {
  const stats = fs.statSync(path, { throwIfNoEntry: false });
  if (!stats) return parseContents(undefined);
  if (!stats.isFile()) throw new Error('it is not a file');
  if (stats.size > MAX_BYTES) throw new Error(`it is larger than ${MAX_BYTES / 2 ** 20} MB`);
  const bytes = fs.readFileSync(path);
  const contents = parseContents(new TextDecoder().decode(bytes));
  const { memory, fields } = contents;
  joinWorktrees(memory);
  if (Array.isArray(fields.links)) giveOneHome(memory, fields.links);
  delete fields.links;
  const files = lastClean?.equals(bytes) ? undefined : removeSecrets(memory);
  if (files) {
    const exported = files.length > 0 ? files.join(' and ') : 'any file that you exported lessons to';
    tell(`Darn has taken a secret out of ${path}. Look at ${exported}: if it is there too, replace the secret.`);
  } else lastClean = bytes;
  return { ...contents, bytes, hadSecret: files !== undefined };
}

/** A rename would replace a read-only file without complaint, so this asks first. */
function writableMode(path: string): number {
  const stats = fs.statSync(path, { throwIfNoEntry: false });
  if (!stats) return 0o600;
  if (!(stats.mode & 0o200)) throw new Error('it is read-only');
  fs.accessSync(path, fs.constants.W_OK);
  return stats.mode & 0o777;
}

function keepCopy(path: string, { bytes = Buffer.alloc(0), memory }: ReturnType<typeof load>): void {
  const copy = `${path}.damaged-${createHash('sha256').update(bytes).digest('hex').slice(0, 8)}`;
  fs.writeFileSync(copy, bytes, { mode: 0o600, flush: true });
  const saved = `${plural(memory.lessons.length, 'lesson')} and ${plural(memory.failedRuns.length, 'failed run')}`;
  tell(`The lessons file was damaged. Darn salvaged ${saved}, and kept a copy as ${copy}.`);
}

const newer = (path: string): SurfaceError =>
  new SurfaceError('unsupported_format', `${path} is from a newer version of Darn, so this one will not change it.`, {
    hint: 'Update Darn, or set BUFF_MEMORY_DIR to another folder.',
  });

const causeOf = (error: unknown): string => errnoOf(error) ?? messageOf(error);
