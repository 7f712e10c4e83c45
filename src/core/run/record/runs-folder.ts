import { createHash } from 'node:crypto';
import { existsSync, realpathSync } from 'node:fs';
import { homePath } from '../../base/paths';

/** The folder that holds a workspace's runs, each in a folder named by its id. */
export function runsFolder(workspace: string): string {
  return homePath('runs', createHash('sha256').update(realOrLast(workspace)).digest('hex').slice(0, 16));
}

/** A run whose workspace has gone must still be able to end. */
export function realOrLast(folder: string): string {
  return existsSync(folder) ? realpathSync.native(folder) : folder;
}
