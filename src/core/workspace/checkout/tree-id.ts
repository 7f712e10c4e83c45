import { hash as digest } from 'node:crypto';
import { afterOf, beforeOf, type FileChange, isFolder, type Version } from './changes';

/**
 * A tree's id is made from its files' paths and bytes, so two trees that hold the same have the same id. Each file is
 * mixed in by XOR, so a change costs the same in a tree of any size, and making it again takes it back.
 */
export type TreeId = bigint;

export function toggled(tree: TreeId, path: string, version: Version | undefined): TreeId {
  if (!version || isFolder(version)) return tree;
  const isExecutable = ((version.mode ?? 0) & 0o100) !== 0;
  return tree ^ BigInt(`0x${digest('sha256', `${path}\0${version.hash}\0${isExecutable}`)}`);
}

/** The id of a tree once these changes are made to it, or taken back from it. */
export function across(tree: TreeId, changes: readonly FileChange[]): TreeId {
  return changes.reduce(
    (id, change) => toggled(toggled(id, change.path, beforeOf(change)), change.path, afterOf(change)),
    tree,
  );
}
