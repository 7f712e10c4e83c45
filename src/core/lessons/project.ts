// Lessons follow their project when its folder is renamed or its repository is cloned.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { remembered } from '../base/maps';
import { GIT_PLACE_VARIABLES, withoutVariables } from '../base/processes';
import { hashOf, type Memory } from './lesson';
import { workspaceKey } from './workspace-key';

const GIT_TIMEOUT_MS = 3000;
/** The host and path of a remote, whether it is written for HTTPS or for SSH. */
const REMOTE = /^(?:\w+:\/\/)?(?:[^/]*@)?([\w.-]{2,})(?::\d+\/|[:/])(?!\/)(.+?)(?:\.git)?\/?$/;

/** Gives `folder` whatever was learnt in the same project at another path. */
export function followProject({ lessons, failedRuns }: Memory, folder: string): void {
  const here = workspaceKey(folder);
  for (const entry of [...lessons, ...failedRuns]) {
    if (entry.workspace !== here && entry.project?.some((mark) => marksOf(here).includes(mark))) entry.workspace = here;
  }
}

/** Notes on all that belongs to `folder` how its project is recognised. */
export function markProject({ lessons, failedRuns }: Memory, folder: string): void {
  const here = workspaceKey(folder);
  const own = [...lessons, ...failedRuns].filter(({ workspace }) => workspace === here);
  // The first commit, or a remote, may have come since the last look.
  known.delete(here);
  for (const entry of own) entry.project = marksOf(here);
}

const known = new Map<string, string[]>();

/** A folder is known by its identity on the disk, and a repository's folder by its place in that repository too. */
function marksOf(folder: string): string[] {
  return remembered(known, folder, () => [...diskMarks(folder), ...repositoryMarks(folder)]);
}

function diskMarks(folder: string): string[] {
  const stats = statSync(folder, { bigint: true, throwIfNoEntry: false });
  // The number of a deleted folder is used again, so it says nothing without the time.
  return stats?.birthtimeNs ? [hashOf(`${stats.ino} ${stats.birthtimeNs}`)] : [];
}

/** The first commit takes long to find in a long history, so it is used only where no server names the repository. */
function repositoryMarks(folder: string): string[] {
  const prefix = git(folder, 'rev-parse', '--show-prefix');
  if (prefix === undefined) return [];
  const origin = git(folder, 'config', 'remote.origin.url') ?? '';
  const name =
    remoteName(origin) ??
    remoteName(origin && git(origin, 'config', 'remote.origin.url')) ??
    git(folder, 'rev-list', '--max-parents=0', '--first-parent', 'HEAD', '--');
  return name ? [hashOf(name, prefix)] : [];
}

function remoteName(url = ''): string | undefined {
  return url.includes(':') ? REMOTE.exec(url.toLowerCase())?.slice(1).join('/') : undefined;
}

function git(folder: string, ...args: string[]): string | undefined {
  const env = withoutVariables(process.env, GIT_PLACE_VARIABLES);
  const options = { env, encoding: 'utf8', timeout: GIT_TIMEOUT_MS, windowsHide: true } as const;
  const { status, stdout } = spawnSync('git', ['-C', folder, ...args], options);
  return status === 0 ? stdout.trim() : undefined;
}
