import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { homePath } from '../../../base/paths';
import { isAlive, processMark } from '../../../base/platform';
import { entriesOf, textOrNothing } from '../../files/disk';
import { below } from '../../files/links';
import { hashOf } from '../blobs';
import type { Workspace } from '../in-place';
import { statOf } from '../versions';
import { CopyTree } from './tree';

/** A pool that is being made has no owner's file yet. */
const GRACE_MS = 2000;

/** One run's copies. They are made when first needed, used again, and removed when the run ends. */
export class CopyPool {
  private readonly idle: CopyTree[] = [];
  private folder?: string;
  private made = 0;

  constructor(private readonly original: Workspace) {}

  /** The tree has yet to be brought into step. */
  take(): CopyTree {
    // Tools name things after the project's folder, so a copy has the workspace's name.
    return (
      this.idle.pop() ??
      new CopyTree(join(this.ownFolder(), `${++this.made}`, basename(this.original.root) || 'root'), this.original)
    );
  }

  give(tree: CopyTree): void {
    this.idle.push(tree);
  }

  async close(): Promise<void> {
    if (this.folder) await removeScratchFolder(this.folder);
  }

  private ownFolder(): string {
    return (this.folder ??= newScratchFolder(this.original.origin));
  }
}

/** A folder outside the workspace, which a later run removes if this process is killed. */
export function newScratchFolder(workspace: string): string {
  const pools = poolsFolder(workspace);
  mkdirSync(pools, { recursive: true, mode: 0o700 });
  const folder = realpathSync.native(mkdtempSync(join(pools, 'run-')));
  writeFileSync(join(folder, 'owner'), processMark());
  return folder;
}

/** Removes the copies of runs that were killed. */
export async function removeDeadCopies(workspace: string): Promise<void> {
  const pools = poolsFolder(workspace);
  for (const { name } of entriesOf(pools)) {
    const [folder, owner] = [join(pools, name), join(pools, name, 'owner')];
    const mark = textOrNothing(owner);
    const isLive = mark ? isAlive(mark, owner) : Date.now() - (statOf(folder)?.ctimeMs ?? 0) < GRACE_MS;
    if (!isLive) await removeScratchFolder(folder);
  }
}

function poolsFolder(workspace: string): string {
  const isHomeInside = below(workspace, homePath()) !== undefined;
  return isHomeInside ? join(tmpdir(), `darn-copies-${hashOf(homePath()).slice(0, 12)}`) : homePath('copies');
}

/** What cannot be removed now is tried again by a later run. */
export async function removeScratchFolder(folder: string): Promise<void> {
  await rm(folder, { recursive: true, force: true, maxRetries: 2 }).catch(() => {});
}
