import type { Command } from 'commander';
import type { VerifyFlags } from '../commands/verify';
import { type Act, define, filled, repeatedFilled, REPORT, withModelFlags } from './define';
import { CHECK, SANDBOX, SETUP } from './running';

/** The commands that judge work which Darn did not do. */
export function defineVerifying(program: Command, act: Act): void {
  const description = 'Judge changes that somebody else made. It needs no model, and changes no file.';
  withModelFlags(
    define(program, 'verify', description, 'verify', 'verify --base main --accept test/old.test.js')
      .option('--base <ref>', 'judge all since this branch or commit was left (default: what is not committed)', filled)
      .option('--accept <tests...>', 'tests that may be weakened, each by its name or its file', repeatedFilled)
      .option(...CHECK)
      .option(...SETUP)
      .option('--prove', 'fail unless a test or finding failed before the work and passes after it')
      .option(...SANDBOX)
      .option(...REPORT),
  ).action((flags: VerifyFlags) => act(async (t) => (await import('../commands/verify')).verify(t, flags)));
}
