import { type Command, Option } from 'commander';
import type * as Lessons from '../commands/lessons';
import { type Act, define, repeated, withModelFlags } from './define';

const lessons = (): Promise<typeof Lessons> => import('../commands/lessons');

const DOMAIN = ['--domain <name>', 'a language or tool that it is about (repeatable)', repeated] as const;

export function defineLessons(program: Command, act: Act): void {
  const group = define(program, 'lessons', 'See and change what Darn has learnt.', 'lessons', 'lessons search import');
  const command = (usage: string, description: string, example: string): Command =>
    define(group, usage, description, `lessons ${example}`);

  command('list', "List this folder's lessons and their records.", 'list --all')
    .option('--all', 'those of every workspace')
    .option('--withdrawn', "only those that have left the team's file")
    .action(act(lessons, 'list'));
  command('search <words...>', 'Find the lessons that hold all the words.', 'search relative import').action(
    act(lessons, 'search'),
  );
  command('show <id>', 'Show a lesson, its record and its evidence.', 'show 3fa85f64').action(act(lessons, 'show'));
  command('add <title> <description>', 'Write a lesson.', 'add "Use pnpm" "npm breaks the lock file." --domain node')
    .option(...DOMAIN)
    .action(act(lessons, 'add'));
  command('edit <id>', "Reword a lesson. A team's is changed in their file.", 'edit 3fa85f64 --title "Use pnpm 9"')
    .option('--title <text>', 'its new title')
    .option('--description <text>', 'its new text')
    .option(...DOMAIN)
    .action(act(lessons, 'edit'));
  command('pin <id>', 'Keep a lesson from being dropped or retired.', 'pin 3fa85f64')
    .option('--off', 'unpin it')
    .action(act(lessons, 'pin'));
  command('disable <id>', 'Stop giving a lesson, and keep it.', 'disable 3fa85f64 --off')
    .option('--off', 'give it again, also if it was retired, moved or withdrawn')
    .action(act(lessons, 'disable'));
  command('share <id>', 'Give a lesson in every workspace.', 'share 3fa85f64')
    .option('--off', 'keep it to its own workspace again')
    .action(act(lessons, 'share'));
  command('delete <id>', "Delete a lesson. A team's is taken out of their file.", 'delete 3fa85f64').action(
    act(lessons, 'remove'),
  );
  command('move <id>', 'Move a lesson that has proved itself to AGENTS.md.', 'move 3fa85f64')
    .option('--force', 'whatever its record')
    .action(act(lessons, 'move'));
  withModelFlags(command('distil', 'Turn pending failures into lessons now.', 'distil'))
    .alias('distill')
    .addOption(new Option('--run <run>', "count the calls in this run's ledger").hideHelp())
    .action(act(() => import('../commands/distil'), 'distil'));
  command('export [file]', 'Move your lessons to .darn/lessons.yaml, or copy them to a file.', 'export').action(
    act(lessons, 'exportTo'),
  );
  command('import [file]', 'Add the lessons of a file to your own.', 'import lessons.yaml').action(
    act(lessons, 'importFrom'),
  );
  command('clear', 'Forget the lessons and failed runs of every workspace.', 'clear --yes')
    .option('-y, --yes', 'do not ask')
    .action(act(lessons, 'clear'));
}
