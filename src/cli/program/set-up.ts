import type { Command } from 'commander';
import type * as Gate from '../commands/gate';
import type * as Models from '../commands/models';
import { readVersion } from '../version';
import { type Act, define } from './define';

const gate = (): Promise<typeof Gate> => import('../commands/gate');
const models = (): Promise<typeof Models> => import('../commands/models');

/** The commands about providers and this machine. */
export function defineSetUp(program: Command, act: Act): void {
  defineGate(define(program, 'gate', 'See which providers may be called, and why not.', 'gate', 'gate retry'), act);
  defineModels(define(program, 'models', 'List, choose, test or install models.', 'models', 'models choose'), act);

  define(program, 'doctor', 'Check all that a run depends on.', 'doctor')
    .option('--free-copies', 'remove the kept copies that no run is using')
    .action((flags: { freeCopies?: boolean }) =>
      act(async ({ signal }) => (await import('../commands/doctor')).doctor(signal, flags)),
    );

  define(program, 'mcp', 'Serve a workspace to other agents, over standard input and output.', 'mcp --workspace ~/app')
    .option('--workspace <folder>', 'the folder to serve (default: the current one)')
    .action(({ workspace }: { workspace?: string }) =>
      act(async ({ signal }) => {
        await (await import('../../mcp/server')).serve({ workspace, version: readVersion(), signal });
        return {};
      }),
    );
}

function defineGate(group: Command, act: Act): void {
  define(group, 'status', "Show each provider's state.", 'gate status').action(() =>
    act(async () => (await gate()).status()),
  );
  define(
    group,
    'retry [provider]',
    'End a wait, or probe a stopped provider (default: all).',
    'gate retry openai',
  ).action((provider?: string) => act(async (t) => (await gate()).retry(t, provider)));
  define(group, 'reset [provider]', 'Forget what is known of a provider (default: all).', 'gate reset openai').action(
    (provider?: string) => act(async () => (await gate()).reset(provider)),
  );
}

function defineModels(group: Command, act: Act): void {
  define(group, 'list', 'Show the models in use, and those that could be.', 'models list').action(() =>
    act(async (t) => (await models()).list(t)),
  );
  define(
    group,
    'choose [models...]',
    'Test and set the model and its fallbacks.',
    'models choose',
    'models choose ollama/qwen2.5-coder',
  )
    .option('--no-test', 'save the named models without a test request')
    .action((named: string[], { test }: { test: boolean }) =>
      act(async (t) => (await models()).choose(t, named, test)),
    );
  define(group, 'test [models...]', 'Send each model (default: those in use) one tiny request.', 'models test').action(
    (named: string[]) => act(async (t) => (await models()).test(t, named)),
  );
  define(group, 'install [name]', 'Download a local model and use it.', 'models install qwen2.5-coder-1.5b --yes')
    .option('-y, --yes', 'do not ask')
    .action((name: string | undefined, { yes }: { yes?: boolean }) =>
      act(async (t) => (await models()).install(t, name, yes)),
    );
}
