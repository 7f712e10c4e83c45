import type { Command } from 'commander';
import type * as Gate from '../commands/gate';
import type * as Models from '../commands/models';
import { type Act, define } from './define';

const gate = (): Promise<typeof Gate> => import('../commands/gate');
const models = (): Promise<typeof Models> => import('../commands/models');

/** The commands about providers and this machine. */
export function defineSetUp(program: Command, act: Act): void {
  defineGate(define(program, 'gate', 'See which providers may be called, and why not.', 'gate', 'gate retry'), act);
  defineModels(define(program, 'models', 'List, choose, test or install models.', 'models', 'models choose'), act);

  define(program, 'doctor', 'Check all that a run depends on.', 'doctor')
    .option('--free-copies', 'remove the kept copies that no run is using')
    .action(act(() => import('../commands/doctor'), 'doctor'));

  define(program, 'mcp', 'Serve a workspace to other agents, over standard input and output.', 'mcp --workspace ~/app')
    .option('--workspace <folder>', 'the folder to serve (default: the current one)')
    .action(act(() => import('../commands/mcp'), 'mcp'));
}

function defineGate(group: Command, act: Act): void {
  define(group, 'status', "Show each provider's state.", 'gate status').action(act(gate, 'status'));
  define(
    group,
    'retry [provider]',
    'End a wait, or probe a stopped provider (default: all).',
    'gate retry openai',
  ).action(act(gate, 'retry'));
  define(group, 'reset [provider]', 'Forget what is known of a provider (default: all).', 'gate reset openai').action(
    act(gate, 'reset'),
  );
}

function defineModels(group: Command, act: Act): void {
  define(group, 'list', 'Show the models in use, and those that could be.', 'models list').action(act(models, 'list'));
  define(
    group,
    'choose [models...]',
    'Test and set the model and its fallbacks.',
    'models choose',
    'models choose ollama/qwen2.5-coder',
  )
    .option('--no-test', 'save the named models without a test request')
    .action(act(models, 'choose'));
  define(group, 'test [models...]', 'Send each model (default: those in use) one tiny request.', 'models test').action(
    act(models, 'test'),
  );
  define(group, 'install [name]', 'Download a local model and use it.', 'models install qwen2.5-coder-1.5b --yes')
    .option('-y, --yes', 'do not ask')
    .action(act(models, 'install'));
}
