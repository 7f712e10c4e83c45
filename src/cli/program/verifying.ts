import type { Command } from 'commander';
import { AGENT_NAMES } from '../../core';
import type * as Hooks from '../commands/hooks';
import { type Act, define, filled, oneOf, repeatedFilled, REPORT, withModelFlags } from './define';
import { CHECK, EXPECT, PROVE, SANDBOX, SETUP } from './running';

const hooks = (): Promise<typeof Hooks> => import('../commands/hooks');

const AGENTS = ['[agents...]', AGENT_NAMES.join(', '), agentNames] as const;

/** The commands that judge work which Darn did not do. */
export function defineVerifying(program: Command, act: Act): void {
  const description = 'Judge changes that somebody else made. It needs no model, and changes no file.';
  withModelFlags(
    define(program, 'verify', description, 'verify', 'verify --base main --accept test/old.test.js')
      .option('--base <ref>', 'judge all since this branch or commit was left (default: what is not committed)', filled)
      .option('--accept <tests...>', 'tests that may be weakened, each by its name or its file', repeatedFilled)
      .option(...CHECK)
      .option(...SETUP)
      .option(...EXPECT)
      .option(...PROVE)
      .option(...SANDBOX)
      .option(...REPORT),
  ).action(act(() => import('../commands/verify'), 'verify'));

  const group = define(
    program,
    'hooks',
    "Have another agent's work verified each time that it stops.",
    'hooks install',
  );
  define(group, 'status', 'Say which agents are hooked in this project.', 'hooks status').action(act(hooks, 'status'));
  define(group, 'install', 'Hook these agents (default: those in use).', 'hooks install', 'hooks install claude codex')
    .argument(...AGENTS)
    .action(act(hooks, 'install'));
  define(group, 'uninstall', 'Remove their hooks (default: all).', 'hooks uninstall claude')
    .argument(...AGENTS)
    .action(act(hooks, 'uninstall'));
}

function agentNames(typed: string, earlier: string[] = []): string[] {
  const name = typed.toLowerCase().replace(/-(?:code|cli)$/, '');
  return [...earlier, oneOf(...AGENT_NAMES)(name)];
}
