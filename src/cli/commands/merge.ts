import { type MergeOptions, mergeShards } from '../../core';
import { follow } from '../follow';
import type { Outcome } from '../outcome';
import type { Terminal } from '../terminal';

export type MergeFlags = Pick<MergeOptions, 'branch' | 'check' | 'sandbox'> & { report?: string[] };

export function merge(terminal: Terminal, shards: string[], { report, ...flags }: MergeFlags): Promise<Outcome> {
  return follow(terminal, { settings: {}, reports: report }, (host) => mergeShards({ ...host, ...flags, shards }));
}
