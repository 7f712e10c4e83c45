import type { Command } from 'commander';
import { AGENT_NAMES, type AgentName } from '../../core';
import type { VerifyFlags } from '../commands/verify';
import { type Act, define, filled, oneOf, repeatedFilled, REPORT, withModelFlags } from './define';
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

  const hooks = define(
    program,
    'hooks',
    "Have another agent's work verified each time that it stops.",
    'hooks install',
  );
  define(hooks, 'status', 'Say which agents are hooked in this project.', 'hooks status').action(() =>
    act(async () => (await import('../commands/hooks')).status()),
  );
  const verbs = {
    install: 'Hook these agents (default: those in use).',
    uninstall: 'Remove their hooks (default: all).',
  };
  for (const verb of ['install', 'uninstall'] as const) {
    define(hooks, verb, verbs[verb], `hooks ${verb}`, `hooks ${verb} claude codex`)
      .argument('[agents...]', AGENT_NAMES.join(', '), agentNames, [])
      .action((agents: AgentName[]) => act(async () => (await import('../commands/hooks')).change(verb, agents)));
  }
}

function agentNames(typed: string, earlier: string[]): string[] {
  const name = typed.toLowerCase().replace(/-(?:code|cli)$/, '');
  return [...earlier, oneOf(...AGENT_NAMES)(name)];
}
