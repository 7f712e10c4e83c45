import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { isWindows } from '../../base/platform';
import { hasRedaction, redact, REDACTION_MARK } from '../../base/redact';
import { isSecretPath } from '../../base/secret-files';
import { type ResolvedPath, statOf } from './disk';
import { below, followLinks } from './links';
import { namesIn } from './names';
import { Refusal, refusingBadPath } from './refusal';

/** Where `path` really leads, whether or not it exists yet. Refuses what is outside, reserved or secret. */
export function resolveInside(root: string, path: string): ResolvedPath {
  if (path.length > 4096 || /\p{Cc}/u.test(path) || (isWindows && WINDOWS_ODDITY.test(path))) {
    throw new Refusal('invalid', 'That is not a usable path. Give one such as src/index.ts.');
  }
  const realRoot = realpathSync.native(root);
  const typed = path.includes('\\') && !existsSync(resolve(realRoot, path)) ? path.replaceAll('\\', '/') : path;
  const named = unredacted(resolve(realRoot, typed));
  // Merely looking at another machine's share would hand it the user's credentials.
  const isForeign = isWindows ? named.startsWith('\\\\') && !below(realRoot, named) : /^[a-z]:\//i.test(typed);
  if (isForeign || /^~(?:\/|$)/.test(typed)) throw outside(path);

  const absolute = refusingBadPath(path, () => followLinks(named));
  if (absolute === undefined) throw new Refusal('invalid', `The links in ${path} go round in a circle.`);
  const inside = below(realRoot, absolute);
  if (inside === undefined) throw wrongRoot(realRoot, typed) ?? outside(path);
  for (const name of named === absolute ? [inside] : [inside, below(realRoot, named) ?? inside]) {
    if (name.split('/').some(isReservedName)) {
      throw new Refusal('outside', `${path} is in .git or .darn, which are off limits. Work on the project's files.`);
    }
    if (isSecretPath(name)) {
      throw new Refusal('secret', `${path} is a secret file, which is off limits. Do the task without it.`);
    }
  }
  return { absolute, relative: inside };
}

/** An allowed program such as `cat` would show what the tools may not. */
export function refuseSecretArguments(root: string, command: string): void {
  const isSecretFile = (word: string): boolean =>
    isSecretPath(word) && statOf(resolve(root, word.replace(/^~/, homedir())))?.isFile() === true;
  const named = command.split(/[\s"'=<>;&|()]+/).find(isSecretFile);
  if (named) throw new Refusal('denied', `${named} is a secret file, which is off limits. Do the task without it.`);
}

export function isReservedName(name: string): boolean {
  return /^\.(?:git|darn)[. ]*$/i.test(name);
}

/** Streams, devices, and names whose last dot or space Windows drops. */
const WINDOWS_ODDITY = /(?<!^[a-z]):|(?:^|[\\/])(?:con|prn|aux|nul|com\d|lpt\d)(?:[.\\/]|$)|[^.\\/][. ](?:[\\/]|$)/i;

/** A name that looks like a secret reaches the model with a mark in it, and comes back so. */
function unredacted(absolute: string): string {
  if (!hasRedaction(absolute)) return absolute;
  const folder = unredacted(dirname(absolute));
  const name = basename(absolute);
  if (!hasRedaction(name)) return join(folder, name);
  const [meant, another] = namesIn(folder).filter((other) => redact(other) === name);
  if (meant && !another) return join(folder, meant);
  const why = `${REDACTION_MARK} stands for text that you cannot see, so ${name} is no file's name. Leave it, and say so.`;
  throw new Refusal('invalid', why);
}

function outside(path: string): Refusal {
  return new Refusal('outside', `${path} is outside the workspace. Use a path inside it, relative to its root.`);
}

/** Models make up a root, as in `/src/a.ts` or `/workspace/src/a.ts`. That is a slip, not an escape. */
function wrongRoot(root: string, typed: string): Refusal | undefined {
  if (!typed.startsWith('/') || typed.includes('..') || (typed !== '/' && existsSync(typed))) return undefined;
  const parts = typed.split('/').filter(Boolean).slice(-20);
  const meant =
    typed === '/' ? '.' : parts.map((_, n) => parts.slice(n).join('/')).find((p) => existsSync(join(root, p)));
  return meant ? new Refusal('invalid', `Paths are relative to the workspace. Did you mean ${meant}?`) : undefined;
}
