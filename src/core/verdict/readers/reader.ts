import type { Reading, Result } from '../../base/results';

/** A result as its tool gives it: `file` may be absolute, relative to any folder, or only the end of a path. */
export interface Told extends Result {
  /** Go names a test's package, and not its file. */
  goPackage?: string;
  /** It has only the look of a finding, and is none unless its file exists. */
  isGuess?: boolean;
}

/** What one tool told. */
export interface Heard extends Pick<Reading, 'testsRun' | 'gap'> {
  results: Told[];
  /** How many failures the tool counted. */
  failures?: number;
}

/** All that Darn knows about one test runner. */
export interface Reader {
  /** Its reports' file names begin with this. */
  name: string;
  /** The words of a command that run it. */
  programs: RegExp;
  /** Matches the line with which each of its runs ends. */
  summary: RegExp;
  /** Reads what it printed. Used where it left no report. */
  prose: (output: string) => Heard;
  report?: (text: string, output: string) => Heard | Promise<Heard>;
  /** Matches a line by which it says that it left tests out, or failed for another reason as well. */
  unfinished?: RegExp;
  /** The words of a command that make it stop at a failure without saying so. */
  bails?: RegExp;
  /** A flag that makes it go on past a failure or name what passes, where no variable can. It follows the match. */
  needs?: { after: RegExp; flag: string };
}

/** The sum of the numbers that the pattern's groups match, in all its matches. */
export function total(text: string, pattern: RegExp): number {
  const numbers = [...text.matchAll(new RegExp(pattern, 'gm'))].flatMap((match) => match.slice(1));
  return numbers.reduce((sum, number) => sum + Number(number ?? 0), 0);
}

/** The lines that match, as one text. */
export function linesLike(text: string, pattern: RegExp): string {
  return text
    .split('\n')
    .filter((line) => pattern.test(line))
    .join('\n');
}

/** A match's groups. One that took no part is empty. */
type Groups = [string, string, string, string];

function groupsOf([, a = '', b = '', c = '', d = '']: RegExpMatchArray): Groups {
  return [a, b, c, d];
}

export function matches(text: string, pattern: RegExp): Groups[] {
  return Array.from(text.matchAll(new RegExp(pattern, 'gm')), groupsOf);
}

/** Each heading's groups, with the text from there to the next heading or to `end`. */
export function sections(text: string, heading: RegExp, end?: RegExp): { groups: Groups; body: string }[] {
  const headings = [...text.matchAll(new RegExp(heading, 'gm'))];
  return headings.map((match, n) => {
    const body = text.slice(match.index + match[0].length, headings[n + 1]?.index);
    return { groups: groupsOf(match), body: end ? upTo(body, end) : body };
  });
}

export function upTo(text: string, end: RegExp): string {
  return text.slice(0, end.exec(text)?.index);
}

export function failed(name: string, file: string | undefined, message: string): Told {
  return { kind: 'test', name, file, outcome: 'failed', message };
}

export function countRun(results: Result[]): number {
  return results.filter(({ kind, outcome }) => kind === 'test' && outcome !== 'skipped').length;
}
