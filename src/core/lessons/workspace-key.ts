import { readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { realPath } from '../base/paths';

/** One name for a workspace in all of its repository's worktrees: the path that it has in the main one. */
export function workspaceKey(folder: string): string {
  const workspace = realPath(folder);
  try {
    for (let top = workspace; top !== dirname(top); top = dirname(top)) {
      const git = statSync(join(top, '.git'), { throwIfNoEntry: false });
      if (git) return git.isFile() ? join(mainWorktree(top), relative(top, workspace)) : workspace;
    }
  } catch {
    // A submodule has no `commondir`, and is a repository of its own.
  }
  return workspace;
}

/** Follows the two pointers that `git worktree add` leaves. A bare repository stands for its own main worktree. */
function mainWorktree(top: string): string {
  const own = resolve(top, lineOf(join(top, '.git')).replace(/^gitdir: /, ''));
  const common = realPath(resolve(own, lineOf(join(own, 'commondir'))));
  return basename(common) === '.git' ? dirname(common) : common;
}

const lineOf = (path: string): string => readFileSync(path, 'utf8').trim();
