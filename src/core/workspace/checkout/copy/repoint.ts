// Whatever in a copy names the original must name the copy, or a command there would load the original's code.
import { existsSync, realpathSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { isBinary } from '../../files/disk';
import { below } from '../../files/links';
import { toByteString } from '../../files/mask';
import { relocated } from '../checkout';
import { isAmongPackages, isInstalled } from './listing';
import type { Adapter } from './mirror';

const MAX_REWRITTEN_BYTES = 2 ** 20;
/** The files in which installers write down where the project is. */
const POINTS_AT_PROJECT =
  /\/(?:\.bin|bin|Scripts)\/[^/]+$|\.(?:pth|egg-link)$|(?:editable|_loader)[^/]*\.py$|pyvenv\.cfg$|direct_url\.json$|node_modules\/\.[^/]+$/;

export function repointing(original: string, copy: string): Adapter {
  return {
    rewrites: (path, size) => size <= MAX_REWRITTEN_BYTES && (!isAmongPackages(path) || POINTS_AT_PROJECT.test(path)),
    bytes(bytes) {
      const text = isBinary(bytes) ? '' : bytes.toString('latin1');
      const own = relocated(text, toByteString(original), toByteString(copy));
      return own === text ? bytes : Buffer.from(own, 'latin1');
    },
    link: (path, target) => linkTargetFor(original, copy, path, target),
  };
}

/** Whether an installer wrote this file to start a program, as with `.venv/bin/pytest`. */
export function isLauncher(workspace: string, path: string): boolean {
  return POINTS_AT_PROJECT.test(path) && isInstalled(dirname(dirname(join(workspace, path))));
}

/** Where a link at `path` must lead in a copy: to the copy's own file if it led into the original, else where it led. */
function linkTargetFor(original: string, copy: string, path: string, target: string): string {
  const named = resolve(original, dirname(path), target);
  if (below(original, named) !== undefined && !isAbsolute(target) && !climbsOut(path, target)) return target;
  const inside =
    below(original, named) ?? (existsSync(named) ? below(original, realpathSync.native(named)) : undefined);
  return inside === undefined ? named : relative(join(copy, dirname(path)), join(copy, inside)) || '.';
}

/** As `../../project/src` does, which comes back in by the original's own name. */
function climbsOut(path: string, target: string): boolean {
  return join(dirname(path), target).startsWith('..');
}
