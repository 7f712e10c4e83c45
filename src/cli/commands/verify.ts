import { verifyChanges, type VerifyOptions } from '../../core';
import { follow } from '../follow';
import { type ModelFlags, settingsOf } from '../model-flags';
import type { Outcome } from '../outcome';
import type { Terminal } from '../terminal';

export type VerifyFlags = ModelFlags &
  Pick<VerifyOptions, 'base' | 'accept' | 'check' | 'setup' | 'sandbox' | 'prove'> & { report?: string[] };

export function verify(terminal: Terminal, flags: VerifyFlags): Promise<Outcome> {
  const { base, accept, check, setup, sandbox, prove } = flags;
  return follow(terminal, { settings: settingsOf(flags), reports: flags.report }, (host) =>
    verifyChanges({ ...host, base, accept, check, setup, sandbox, prove }),
  );
}
