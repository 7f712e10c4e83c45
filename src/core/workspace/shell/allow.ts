import { isReadingGit } from './reading-git';

/** One simple command of a command line. */
interface Part {
  words: string[];
  /** It reads the output of the part before it. */
  isPiped: boolean;
  /** The shell would replace one of its words with others. */
  expands: boolean;
}

/** The start of the commands that may run, or a test of one command's words. */
export type Entry = string | ((words: string[]) => boolean);

/** What stands between a command line and being run. */
export interface Screening {
  /** The first part that is on no list, if there is one. It is the whole line if that is not understood. */
  unlisted?: string;
  /** The line holds shell syntax that is not understood. */
  isOpaque?: boolean;
  /** The parts that are on no list, and pass only as git commands that read. */
  gitReads: string[][];
}

/**
 * Whether every part of `command` starts with the words of an entry, or the whole of it is an entry. Leading comments,
 * harmless variables, `2>&1`, a redirection to nowhere and a pipe into `head` or `tail` need none. Only plain words,
 * quotes and `&& || ; | &` are understood.
 */
export function isAllowed(command: string, allow: readonly Entry[], platform: string = process.platform): boolean {
  const { unlisted, gitReads } = screen(command, allow, platform);
  return unlisted === undefined && gitReads.length === 0;
}

export function screen(command: string, entries: readonly Entry[], platform: string = process.platform): Screening {
  const allow = entries.filter((entry) => typeof entry === 'string');
  if (command.trim() && allow.some((entry) => entry.trim() === command.trim())) return { gitReads: [] };
  const parts = partsOf(platform === 'win32' ? command : command.replace(NO_COMMAND, ''), platform);
  if (!parts) return { unlisted: command, isOpaque: true, gitReads: [] };
  const prefixes = allow.map((entry) => partsOf(entry, platform)).flatMap((some) => (some?.length === 1 ? some : []));
  const isListed = (words: string[]): boolean =>
    prefixes.some((prefix) => prefix.words.length > 0 && prefix.words.every((word, n) => word === words[n]));
  const isExcused = ({ words, expands }: Part): boolean =>
    !expands && entries.some((entry) => typeof entry === 'function' && entry(words));
  const others = parts
    .filter(({ words }) => !isListed(words))
    .map((part) => (platform === 'win32' ? part : withoutHarmlessVariables(part)))
    .filter((part) => !isListed(part.words) && !isExcused(part) && !isTrimming(part));
  const gitReads = others.filter(({ words, expands }) => !expands && isReadingGit(words));
  const unlisted = others.find((part) => !gitReads.includes(part));
  return { unlisted: unlisted?.words.join(' '), gitReads: gitReads.map(({ words }) => words) };
}

/** Leading comments, and a closing semicolon. */
const NO_COMMAND = /^(?:[ \t]*(?:#[^\n]*)?\n)+|;\s*$/g;

/** These change only what a program prints. Any other variable may change what runs, as `PATH` and `NODE_OPTIONS` do. */
const HARMLESS_VARIABLE = new RegExp(
  `^(?:NODE_ENV=test|TZ=[\\w+-]+(?:/[\\w+-]+)*|(?:${[
    'NO_COLOR|FORCE_COLOR|CLICOLOR(?:_FORCE)?|PY_COLORS|CARGO_TERM_COLOR|TERM|COLUMNS|LINES|CI',
    'LANG|LANGUAGE|LC_[A-Z]+|DEBUG|VERBOSE|LOG_LEVEL|RUST_LOG|RUST_BACKTRACE|NODE_NO_WARNINGS',
    'PYTHON(?:UNBUFFERED|DONTWRITEBYTECODE|HASHSEED|UTF8)',
  ].join('|')})=[\\w.,:*=-]*)$`,
);

function withoutHarmlessVariables(part: Part): Part {
  const program = part.words.findIndex((word) => !HARMLESS_VARIABLE.test(word));
  return { ...part, words: part.words.slice(Math.max(program, 0)) };
}

/** Given a file's name, they would read that and not the pipe. */
function isTrimming({ words, isPiped }: Part): boolean {
  return (
    isPiped &&
    /^(?:head|tail)(?: (?:-\d+|-[nc] ?[+-]?\d+|--lines=[+-]?\d+))?$/.test(words.join(' ')) &&
    !words.some((word) => word.includes(' '))
  );
}

const MAX_CHARS = 100_000;

// A blank, an operator, or a piece of a word. cmd.exe knows no single quotes and no `;`, and expands % and ! anywhere.
const POSIX_TOKEN =
  /([ \t]+(?:(?:2>&1|(?:[12]?>|<) ?\/dev\/null)(?=$|[ \t;|&]))?)|(&&|\|\||[;|&])|([^ \t;|&'"$`\\<>()]+)|'([^']*)'|"((?:[^"$`\\]|\\[^$`])*)"/gy;
const WINDOWS_TOKEN =
  /([ \t]+(?:(?:2>&1|[12]?> ?(?:nul|NUL))(?=$|[ \t|&]))?)|(&&|\|\||[|&])|([^ \t|&"%!^<>()]+)|"([^"%!]*)"/gy;

/** Nothing if there is syntax that is not understood. */
function partsOf(text: string, platform: string): Part[] | undefined {
  const command = text.trim();
  if (command.length > MAX_CHARS || /[^\P{Cc}\t]/u.test(command)) return undefined;
  let part: Part = { words: [], isPiped: false, expands: false };
  const parts = [part];
  let length = 0;
  let isInWord = false;
  for (const [token, blank, operator, bare = '', ...quoted] of command.matchAll(
    platform === 'win32' ? WINDOWS_TOKEN : POSIX_TOKEN,
  )) {
    length += token.length;
    if (operator) parts.push((part = { words: [], isPiped: operator === '|', expands: false }));
    else if (!blank) part.words.push((isInWord ? part.words.pop() : '') + bare + quoted.join(''));
    if (/[*?[{]|^[~#]/.test(bare)) part.expands = true;
    isInWord = !blank && !operator;
  }
  return length === command.length ? parts : undefined;
}
