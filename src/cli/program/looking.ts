import type { Command } from 'commander';
import type * as Pipelines from '../commands/pipelines';
import { type Act, define, REPORT, wholeNumber } from './define';

const pipelines = (): Promise<typeof Pipelines> => import('../commands/pipelines');

/** The commands about a workspace's runs and pipelines. */
export function defineLooking(program: Command, act: Act): void {
  define(program, 'runs', "List this folder's runs, the newest first.", 'runs --limit 5')
    .option('--limit <count>', 'how many', wholeNumber, 20)
    .action(act(() => import('../commands/runs'), 'runs'));

  define(program, 'show [run]', 'Explain a run (default: the last): failures, repairs and changes.', 'show --diff')
    .option('--diff', 'show the changes, also those that were put back')
    .option('--transcript', "print each unit's prompts, calls, results and command output")
    .option('--full', 'shorten nothing')
    .option(
      '--pull-request [branch]',
      "print only a short description of the run's work, or of one branch of a backlog",
    )
    .option(...REPORT)
    .action(act(() => import('../commands/show'), 'show'));

  define(program, 'init [name]', 'Write a starter pipeline. It never overwrites.', 'init', 'init --from review-changes')
    .option('--from <pipeline>', 'start from a copy of this pipeline')
    .action(act(pipelines, 'init'));

  define(program, 'pipelines', "List this folder's pipelines and the built-in ones.", 'pipelines').action(
    act(pipelines, 'list'),
  );

  define(program, 'validate [pipelines...]', 'Check pipelines (default: all) and config.json.', 'validate').action(
    act(pipelines, 'validate'),
  );
}
