import { statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { textOrNothing } from '../files/disk';
import { resolveInside } from '../files/guard';
import { scriptsOf } from '../project';

/** What a check reaches through package scripts, makefiles and shell scripts. */
export interface Reach {
  /** Every word of every command on the way, without its folder: `jest`, `make`. */
  words: Set<string>;
  /** The names of the package scripts that run, or would if they existed. */
  scripts: Set<string>;
  /** Files that run as the check or configure it. What it merely examines is not among them. */
  files: Set<string>;
  /** Whether the examples in Python's docstrings are among its tests. */
  runsDoctests: boolean;
}

const PYTEST_SETTINGS = ['pytest.ini', 'pyproject.toml', 'setup.cfg', 'tox.ini'];
const PACKAGE_MANAGER = /^(?:npm|pnpm|yarn|bun|npm-run-all|run-[sp]|turbo|lerna)$/;
const INTERPRETER =
  /^(?:node|tsx|ts-node|deno|bun|python[\d.]*|py|(?:ba|z|da)?sh|source|\.|pwsh|powershell|ruby|perl|php)$/;
const LAUNCHER = /^(?:npx|env|exec|time|cross-env|uv|poetry|run|then|do|if|!|\w+=.*)$/;
const CHANGES_FOLDER = /^(?:cd|-C|--prefix|--dir|--cwd|--workspace|-w)$/;
const LOADS_FILE = /^--(?:config|require|import|loader|project|rcfile|settings|setup)/;
/** The short options with which these programs load a file. */
const SHORT_FLAGS: [program: RegExp, flag: RegExp][] = [
  [/^(?:make|awk)$/, /^-f$/],
  [/^(?:pytest|jest|vitest|eslint|mocha|tsc)$/, /^-[crp]$/],
];
/** With these an interpreter examines the files that follow, and does not run them. */
const EXAMINES = /^(?:--check|-c|-e|-m|-n|-l|-p)$/;
const JUDGE_NAME = /(?:^|[._-])(?:expected|golden|baseline)(?:[._-]|$)/i;
/** Running the program itself, as in `node src/cli.js`, makes it the source under test. */
const PROGRAM = /^(?:src|lib|app|dist)\/(?!.*(?:check|verif|test|valid))|^(?:main|index|app|cli|server)\.\w+$/i;

/** Reads commands loosely: it may find more than a shell would run, which only protects more. */
export function reachOf(root: string, check: string): Reach {
  const reach: Reach = { words: new Set(), scripts: new Set(), files: new Set(), runsDoctests: false };
  const followed = new Set<string>();
  const follow = (text: string, from: string): void => {
    if (followed.has(`${from}\n${text}`) || followed.size > 200) return;
    followed.add(`${from}\n${text}`);
    const folders = new Set([from]);
    for (const words of commandsOf(text)) {
      for (const [n, word] of words.entries()) {
        reach.words.add(posix.basename(word));
        const folder = CHANGES_FOLDER.test(words[n - 1] ?? '') && find(root, from, word, 'isDirectory');
        if (folder) folders.add(folder);
      }
      for (const folder of folders) followCommand(words, folder);
    }
  };
  const followCommand = (words: string[], folder: string): void => {
    if (words.some((word) => PACKAGE_MANAGER.test(word)) || words.includes('--run')) {
      const scripts = scriptsOf(textOrNothing(join(root, folder, 'package.json')));
      for (const name of scriptNames(words, [...scripts.keys()])) {
        reach.scripts.add(name);
        follow(scripts.get(name) ?? '', folder);
      }
    }
    if (words.includes('make')) {
      for (const name of ['GNUmakefile', 'makefile', 'Makefile'])
        follow(textOrNothing(join(root, folder, name)), folder);
    }
    for (const word of definingWords(words)) {
      const file = ['', '.js', '.cjs'].map((ending) => find(root, folder, word + ending, 'isFile')).find(Boolean);
      if (!file || PROGRAM.test(file)) continue;
      reach.files.add(file);
      if (/\.(?:sh|bash|mk|cmd|bat|ps1)$|(?:^|\/)[^./]+$/.test(file)) follow(textOrNothing(join(root, file)), folder);
    }
  };
  follow(check, '.');
  const settings = reach.words.has('pytest') ? PYTEST_SETTINGS.map((name) => textOrNothing(join(root, name))) : [];
  reach.runsDoctests = /^doctest$|--doctest-modules/m.test([...reach.words, ...settings].join('\n'));
  return reach;
}

function commandsOf(text: string): string[][] {
  return text
    .slice(0, 100_000)
    .split(/[\n;|&()`]/)
    .map((command) => command.replace(/^\s*[@-]|^\s*#.*/, '').replace(/(?<=\s--[\w-]{1,40})=/g, ' '))
    .map((command) => command.match(/"[^"]*"|'[^']*'|[^\s"']+/g) ?? [])
    .map((words) => words.map((word) => word.replace(/^["']|["']$/g, '').replaceAll('\\', '/')));
}

function scriptNames(words: string[], known: string[]): string[] {
  const named = words.flatMap((word) => {
    if (word.endsWith('*')) return known.filter((name) => name.startsWith(word.slice(0, word.indexOf('*'))));
    return word === 't' ? 'test' : word;
  });
  return named.flatMap((name) => [name, `pre${name}`, `post${name}`]);
}

/** The words of one command that name something it runs, loads or compares against. */
function definingWords(all: string[]): string[] {
  const [program = '', ...args] = all.slice(
    Math.max(
      0,
      all.findIndex((word) => !LAUNCHER.test(word)),
    ),
  );
  const isInterpreter = INTERPRETER.test(posix.basename(program));
  const shortFlag = isInterpreter ? /^-r$/ : SHORT_FLAGS.find(([name]) => name.test(program))?.[1];
  const isLoaded = (n: number): boolean => [LOADS_FILE, shortFlag].some((flag) => flag?.test(args[n - 1] ?? ''));
  const script = args.findIndex(
    (word, n) => EXAMINES.test(word) || (!word.startsWith('-') && word !== 'run' && !isLoaded(n)),
  );
  const isShellFlag = args[script] === '-e' && program.endsWith('sh');
  const run = isInterpreter && script >= 0 ? [args[script + (isShellFlag ? 1 : 0)] ?? ''] : [];
  if (isInterpreter && args[script] === '-m') run.push(`${args[script + 1]?.replaceAll('.', '/')}.py`);
  const loaded = args.filter((word, n) => isLoaded(n) || JUDGE_NAME.test(posix.basename(word)));
  return [...(program.includes('/') || /\.(?:cmd|bat)$/.test(program) ? [program] : []), ...run, ...loaded];
}

function find(root: string, folder: string, word: string, is: 'isFile' | 'isDirectory'): string | undefined {
  try {
    const { absolute, relative } = resolveInside(root, posix.isAbsolute(word) ? word : posix.join(folder, word));
    return statSync(absolute)[is]() ? relative : undefined;
  } catch {
    return undefined;
  }
}
