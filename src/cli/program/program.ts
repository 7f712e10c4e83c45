import { Command, CommanderError } from 'commander';
import { SurfaceError } from '../../core';
import type { Outcome } from '../outcome';
import type { Terminal } from '../terminal';
import { readVersion } from '../version';
import type { Act } from './define';
import { defineLessons } from './lessons';
import { defineLooking } from './looking';
import { defineRunning } from './running';
import { defineSetUp } from './set-up';
import { defineVerifying } from './verifying';

/** Reads the arguments and carries out their command. A command's code is loaded only when it is chosen. */
export async function runProgram(args: string[], terminal: Terminal): Promise<Outcome> {
  let outcome: Outcome = {};
  let help = '';
  const act: Act =
    (load, name) =>
    async (...given) => {
      const commands = await load();
      try {
        // The last that commander gives is its own command.
        outcome = await commands[name](...(given.with(-1, terminal) as never[]));
      } finally {
        commands.afterwards?.(terminal);
      }
    };
  const keep = (text: string): void => void (help += text);
  const program = new Command('darn')
    .description('Agent pipelines that finish.')
    .option('--json', 'print one JSON event a line; the last holds "result" or "error"')
    .option('-V, --version', 'print the version')
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ writeOut: keep, writeErr: keep, outputError() {}, getOutHasColors: () => false })
    .addHelpText(
      'after',
      '\nExample:\n  darn verify\n  darn init\n  darn run change --input task="Handle an empty list"',
    )
    .on('option:version', () => {
      throw new CommanderError(0, 'version', '');
    });
  program.exitOverride();
  for (const define of [defineVerifying, defineRunning, defineLooking, defineLessons, defineSetUp])
    define(program, act);

  try {
    await program.parseAsync(withDefault(args, program), { from: 'user' });
    return outcome;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.code === 'version') return { result: { version: readVersion() }, lines: [readVersion()] };
    if (error.exitCode === 0) return { result: { help }, lines: [help.trimEnd()] };
    throw usageError(error, program, args);
  }
}

/** `darn` alone is its help, and a group such as `darn gate` is its first command. A mistyped one stays an error. */
function withDefault(args: string[], program: Command): string[] {
  const [name, next] = args.filter((word) => word !== '--json');
  if (name === undefined) return [...args, '--help'];
  const first = program.commands.find((command) => command.name() === name)?.commands[0];
  const isBare = next === undefined || (next.startsWith('-') && next !== '--help' && next !== '-h');
  return first && isBare ? args.toSpliced(args.indexOf(name) + 1, 0, first.name()) : args;
}

function usageError({ code, message }: CommanderError, program: Command, args: string[]): SurfaceError {
  const path = [program];
  for (const word of args) path.push(...(path.at(-1)?.commands.filter((known) => known.name() === word) ?? []));
  const [problem = '', suggestion] = message.replace(/^error: /, '').split(/\n\((?=Did you mean)|(?<=\?)\)$/);
  const sentence = problem.charAt(0).toUpperCase() + problem.slice(1).replace(/[^.?]$/, '$&.');
  return new SurfaceError(
    'validation_error',
    code === 'commander.help' ? 'There is no such command.' : [sentence, suggestion].filter(Boolean).join(' '),
    { hint: `See \`${path.map((command) => command.name()).join(' ')} --help\`.` },
  );
}
