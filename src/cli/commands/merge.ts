import { type MergeOptions, mergeShards } from '../../core';
import { follow, type RunFlags } from '../follow';
import type { Outcome } from '../outcome';
import type { Terminal } from '../terminal';

export function merge(shards: string[], flags: RunFlags & MergeOptions, terminal: Terminal): Promise<Outcome> {
  return follow(terminal, flags, (host) => mergeShards({ ...flags, ...host, shards }));
}
