import { verifyChanges, type VerifyOptions } from '../../core';
import { follow, type RunFlags } from '../follow';
import type { Outcome } from '../outcome';
import type { Terminal } from '../terminal';

export function verify(flags: RunFlags & VerifyOptions, terminal: Terminal): Promise<Outcome> {
  return follow(terminal, flags, (host) => verifyChanges({ ...flags, ...host }));
}
