import { createHash } from 'node:crypto';
import { homePath, realPath } from '../../base/paths';

/** The folder that holds a workspace's runs, each in a folder named by its id. */
export function runsFolder(workspace: string): string {
  return homePath('runs', createHash('sha256').update(realPath(workspace)).digest('hex').slice(0, 16));
}
