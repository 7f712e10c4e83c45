import { type Command, Option } from 'commander';
import type * as Lessons from '../commands/lessons';
import type { ModelFlags } from '../model-flags';
import type { Outcome } from '../outcome';
import type { Terminal } from '../terminal';
import { type Act, define, repeated, withModelFlags } from './define';

interface Flags extends ModelFlags {
  all?: boolean;
  withdrawn?: boolean;
  force?: boolean;
  title?: string;
  description?: string;
  domain?: string[];
  off?: boolean;
  run?: string;
  yes?: boolean;
}

const DOMAIN = ['--domain <name>', 'a language or tool that it is about (repeatable)', repeated] as const;

export function defineLessons(program: Command, act: Act): void {
  const group = define(program, 'lessons', 'See and change what Darn has learnt.', 'lessons', 'lessons search import');
  const command = (usage: string, description: string, example: string): Command =>
    define(group, usage, description, `lessons ${example}`);
  const use = (work: (lessons: typeof Lessons, terminal: Terminal) => Outcome | Promise<Outcome>): Promise<void> =>
    act(async (terminal) => {
      const lessons = await import('../commands/lessons');
      try {
        return await work(lessons, terminal);
      } finally {
        lessons.tellNotices(terminal);
      }
    });

  command('list', "List this folder's lessons and their records.", 'list --all')
    .option('--all', 'those of every workspace')
    .option('--withdrawn', "only those that have left the team's file")
    .action((flags: Flags) => use(({ list }) => list(flags)));
  command('search <words...>', 'Find the lessons that hold all the words.', 'search relative import').action(
    (words: string[]) => use(({ search }) => search(words.join(' '))),
  );
  command('show <id>', 'Show a lesson, its record and its evidence.', 'show 3fa85f64').action((id: string) =>
    use(({ show }) => show(id)),
  );
  command('add <title> <description>', 'Write a lesson.', 'add "Use pnpm" "npm breaks the lock file." --domain node')
    .option(...DOMAIN)
    .action((title: string, description: string, { domain }: Flags) =>
      use(({ add }) => add(title, description, domain)),
    );
  command('edit <id>', "Reword a lesson. A team's is changed in their file.", 'edit 3fa85f64 --title "Use pnpm 9"')
    .option('--title <text>', 'its new title')
    .option('--description <text>', 'its new text')
    .option(...DOMAIN)
    .action((id: string, { title, description, domain }: Flags) =>
      use(({ update }) => update(id, { title, description, applicableDomains: domain })),
    );
  command('pin <id>', 'Keep a lesson from being dropped or retired.', 'pin 3fa85f64')
    .option('--off', 'unpin it')
    .action((id: string, { off }: Flags) => use(({ update }) => update(id, { pinned: !off })));
  command('disable <id>', 'Stop giving a lesson, and keep it.', 'disable 3fa85f64 --off')
    .option('--off', 'give it again, also if it was retired, moved or withdrawn')
    .action((id: string, { off }: Flags) =>
      use(({ update }) => update(id, off ? { disabled: false, retired: false } : { disabled: true })),
    );
  command('share <id>', 'Give a lesson in every workspace.', 'share 3fa85f64')
    .option('--off', 'keep it to its own workspace again')
    .action((id: string, { off }: Flags) => use(({ update }) => update(id, { shared: !off })));
  command('delete <id>', "Delete a lesson. A team's is taken out of their file.", 'delete 3fa85f64').action(
    (id: string) => use(({ remove }) => remove(id)),
  );
  command('move <id>', 'Move a lesson that has proved itself to AGENTS.md.', 'move 3fa85f64')
    .option('--force', 'whatever its record')
    .action((id: string, { force }: Flags) => use(({ move }) => move(id, force)));
  withModelFlags(command('distil', 'Turn pending failures into lessons now.', 'distil'))
    .alias('distill')
    .addOption(new Option('--run <run>', "count the calls in this run's ledger").hideHelp())
    .action((flags: Flags) => use(async (_, t) => (await import('../commands/distil')).distil(t, flags)));
  command('export [file]', 'Move your lessons to .darn/lessons.yaml, or copy them to a file.', 'export').action(
    (file?: string) => use(({ exportTo }) => exportTo(file)),
  );
  command('import [file]', 'Add the lessons of a file to your own.', 'import lessons.yaml').action((file?: string) =>
    use(({ importFrom }) => importFrom(file)),
  );
  command('clear', 'Forget the lessons and failed runs of every workspace.', 'clear --yes')
    .option('-y, --yes', 'do not ask')
    .action(({ yes }: Flags) => use(({ clear }, terminal) => clear(terminal, yes)));
}
