import type { Command } from 'commander';
import type * as Running from '../commands/run';
import {
  type Act,
  define,
  filled,
  namedValue,
  oneOf,
  repeated,
  repeatedFilled,
  REPORT,
  shard,
  wholeNumber,
  withModelFlags,
} from './define';

const load = (): Promise<typeof Running> => import('../commands/run');

const INPUT = ['-i, --input <name=value>', 'a value for one of its inputs (repeatable)', namedValue] as const;
export const CHECK = [
  '--check <command>',
  "the command that judges the work (default: the project's tests); repeat it for stages",
  repeatedFilled,
] as const;
export const SANDBOX = [
  '--sandbox',
  'run commands where they can write only to the checkout, and read no secret',
] as const;
export const SETUP = [
  '--setup <command>',
  'installs dependencies after a manifest changes (default: by the lock file)',
  filled,
] as const;
export const EXPECT = [
  '--expect <what>',
  'pass, or no-worse: what failed before may go on failing',
  oneOf('pass', 'no-worse'),
] as const;
export const PROVE = ['--prove', 'fail work unless a test or finding failed before it and passes after it'] as const;
const CONCURRENCY = [
  '--concurrency <count>',
  'how many units at once (default: 4, or 1 for tickets and failing tests)',
  wholeNumber,
] as const;
const SHARD = ['--shard <i/n>', 'take one share of the files, such as 2/4', shard] as const;

/** The commands that start, continue or take back a run. */
export function defineRunning(program: Command, act: Act): void {
  const running = (...definition: [usage: string, description: string, ...examples: string[]]): Command =>
    withModelFlags(define(program, ...definition))
      .option(
        '--mode <mode>',
        'auto (repair), prompt (ask first) or off (never repair)',
        oneOf('auto', 'prompt', 'off'),
      )
      .option('--limit <count>', 'start only this many files, forecast the rest, and pause', wholeNumber)
      .option('--max-failures <count>', 'start no more files once this many have failed', wholeNumber)
      .option(...SANDBOX)
      .option(...REPORT);
  const starting = (...definition: Parameters<typeof running>): Command =>
    running(...definition)
      .option(
        '--isolation <where>',
        'where writers work: auto, copy (until the work has passed) or none',
        oneOf('auto', 'copy', 'none'),
      )
      .option(
        '--test-edits <rule>',
        'refuse changes to existing tests, or allow and list them for review',
        oneOf('refuse', 'review'),
      )
      .option(...SETUP)
      .option(...EXPECT)
      .option(...PROVE)
      .option('--format <command>', 'a formatter to run on the changed files before the check', filled)
      .option('--only <glob>', 'the files that may change (repeatable)', repeatedFilled)
      .option('--protect <glob>', 'the files that may not change, in place of the tests (repeatable)', repeatedFilled)
      .option('--allow <command>', 'a command prefix that the agent may run (repeatable)', repeatedFilled)
      .option(
        '--branch <name>',
        'commit what passes to this new branch; darn/{{item.id}} gives each unit its own',
        filled,
      )
      .option('--squash', 'leave the work on its branch as one commit')
      .option('--dry-run', 'list the units and the estimated cost, and do nothing');

  starting('run <pipeline>', 'Run a pipeline, given by name or path.', 'run review-changes --input base=main')
    .option(...INPUT)
    .option(...CHECK)
    .option(...SHARD)
    .action(act(load, 'run'));

  starting(
    'goal',
    'Plan, make, check and review a change.',
    'goal "Add a --verbose flag" --check "npm test"',
    'goal "Now document it" --after',
  )
    .argument('<goal>', 'what you want, in a sentence', filled)
    .option('--after [run]', 'follow up an earlier run (default: the last)')
    .option(...CHECK)
    .action(act(load, 'goal'));

  starting(
    'fix',
    'Fix the failing tests, or the findings of a compiler or a linter.',
    'fix --check "pytest -x" --mode prompt',
    'fix --check "npx tsc --noEmit" --branch strict',
    'fix "the rounding in cart.js"',
  )
    .argument('[hint]', 'what you know of the fault')
    .option(...CHECK)
    .option(...CONCURRENCY)
    .option(...SHARD)
    .action(act(load, 'fix'));

  starting(
    'backlog',
    'Do each ticket of a list on a branch of its own.',
    'backlog TODO.md --max-cost 5',
    'backlog tasks/ --branch "night/{{item.id}}" --prove',
  )
    .argument('<list>', 'a Markdown list, a folder of task files, or JSON; - reads the standard input', filled)
    .option(...CHECK)
    .option(...CONCURRENCY)
    .option(...SHARD)
    .action(act(load, 'backlog'));

  starting('each', 'Carry out one instruction on each file.', 'each "Add doc comments" "src/**/*.ts" --dry-run')
    .argument('<instruction>', 'what to do with a file', filled)
    .argument('[files...]', 'files, folders or globs')
    .option('--from <command>', 'take the files from the lines that this command prints', filled)
    .option(
      '--check <command>',
      "the command that judges a file; it may use {{file.path}} (default: the project's tests; repeatable)",
      repeatedFilled,
    )
    .option('--save-as <path>', 'leave the files alone and save each answer, as in notes/{{file.path}}.md', filled)
    .option(...CONCURRENCY)
    .option(...SHARD)
    .action(act(load, 'each'));

  running(
    'resume [run]',
    'Do what a run (default: the last) has left.',
    'resume --max-cost 10',
    'resume --reload --limit 10',
    'resume --group TS2345 --hint "Narrow the type first"',
  )
    .option('--reload', "read the pipeline's file again, for what is not done")
    .option('--group <cause>', 'try only this group of failures again, by its cause or number', filled)
    .option('--hint <text>', 'tell the agent this for each file that is now started', filled)
    .option(
      '-i, --input <name=value>',
      'a new value for an input, such as the instruction of each (repeatable)',
      namedValue,
    )
    .option('--check <command>', "a new command for the project's tests, or for the check of each", repeatedFilled)
    .option('--redo', 'do again the finished work that has since been reverted')
    .option('--no-redo', 'leave such work reverted')
    .action(act(load, 'resume'));

  define(
    program,
    'merge',
    'Join the branches of shards, check the whole, and write one report.',
    'merge shard-*.json --branch darn/all --report pr.md',
  )
    .argument('<shards...>', "their runs' JSON reports, or the names of their branches")
    .requiredOption('--branch <name>', 'the new branch for the whole', filled)
    .option('--check <command>', "judge the whole by this, in place of the shards' checks (repeatable)", repeatedFilled)
    .option(...SANDBOX)
    .option(...REPORT)
    .action(act(() => import('../commands/merge'), 'merge'));

  define(program, 'undo [run]', 'Put back the files that a run (default: the last) wrote.', 'undo --file src/sum.js')
    .option('--file <path>', 'only this file (repeatable)', repeated)
    .action(act(() => import('../commands/undo'), 'undo'));

  define(program, 'reapply [run]', 'Bring back what an undo or a rollback replaced.', 'reapply --file notes.md')
    .option('--file <path>', 'only this file (repeatable)', repeated)
    .action(act(() => import('../commands/undo'), 'reapply'));
}
