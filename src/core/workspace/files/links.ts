import { existsSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { statOf } from './disk';
import { namesIn } from './names';

const MOST_LINKS = 40;

/**
 * Like `realpath`, but it also follows a link to something that does not exist yet, as a write would.
 * Links that go round in a circle lead to nothing.
 */
export function followLinks(absolute: string, links = { left: MOST_LINKS }): string | undefined {
  if (existsSync(absolute) || dirname(absolute) === absolute) return realpathSync.native(absolute);
  const folder = followLinks(dirname(absolute), links);
  if (folder === undefined) return undefined;
  const entry = join(folder, spellingIn(folder, basename(absolute)));
  if (!isLink(entry)) return entry;
  return links.left-- > 0 ? followLinks(resolve(folder, readlinkSync(entry)), links) : undefined;
}

/** An accent may be one character or two. A model types the first, and a name that came from a Mac has the second. */
function spellingIn(folder: string, name: string): string {
  if (/^\p{ASCII}*$/u.test(name)) return name;
  const twins = namesIn(folder).filter((other) => other.normalize() === name.normalize());
  return twins.includes(name) ? name : (twins[0] ?? name);
}

export function isLink(absolute: string): boolean {
  return statOf(absolute)?.isSymbolicLink() ?? false;
}

/** `absolute` as a path from `root` with forward slashes, or nothing if it is not inside. */
export function below(root: string, absolute: string): string | undefined {
  const path = relative(root, absolute);
  const parts = path.split(sep);
  return parts[0] === '..' || isAbsolute(path) ? undefined : parts.join('/') || '.';
}
