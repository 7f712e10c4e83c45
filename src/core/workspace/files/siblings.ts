import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, relative, resolve, sep } from 'node:path';
import { realPath } from '../../base/paths';
import { foldersUp, repositoryOf } from '../search/ignore-rules';
import { type ResolvedPath, textOrNothing } from './disk';
import { resolveInside } from './guard';
import { below } from './links';
import { Refusal } from './refusal';

/** A checkout's root, and the workspace that it is or is a copy of. */
export interface Roots {
  root: string;
  workspace?: string;
}

/**
 * As `resolveInside`, but a package of a monorepo may also read the rest of that, under the same guards. Such a place
 * is in the user's own folder, its path starts with `..`, and `top` is the monorepo's root.
 */
export function resolveToRead({ root, workspace = root }: Roots, path: string): ResolvedPath & { top?: string } {
  try {
    return resolveInside(root, path);
  } catch (error) {
    const own = realpathSync.native(workspace);
    const top = error instanceof Refusal && error.kind === 'outside' && !path.startsWith('~') && monorepoOf(own);
    // A path that leaves a copy means what it would from the workspace.
    const meant = resolve(own, path);
    if (!top || below(top, meant) === undefined) throw error;
    const { absolute } = resolveInside(top, meant);
    const inside = below(own, absolute);
    return inside
      ? resolveInside(root, inside)
      : { absolute, relative: relative(own, absolute).replaceAll(sep, '/'), top };
  }
}

/** A home folder that is kept in git is none. */
function monorepoOf(workspace: string): string | undefined {
  const declares = (folder: string): boolean =>
    ['pnpm-workspace.yaml', 'go.work'].some((name) => existsSync(join(folder, name))) ||
    /"workspaces"\s*:/.test(textOrNothing(join(folder, 'package.json')));
  const top = repositoryOf(workspace) ?? foldersUp(workspace).find(declares);
  return top && top !== workspace && below(top, realPath(homedir())) === undefined ? top : undefined;
}
