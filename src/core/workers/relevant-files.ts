import { posix } from 'node:path';
import { CODE } from '../workspace/protect/protection';

const IMPORT_LINE = /^.{0,200}\b(?:import|require|from|use|include|mod)\b.{0,200}$/gm;
const TEST_AFFIX = /^test_|[._-](?:test|spec)s?$|Tests?$/;
const TEST_FOLDER = /(?:^|[_.-])(?:test(?:s|cases)?|specs?)_*$/i;
const MOST_FILES = 6;

type Read = (path: string) => string | undefined;
type Test = (path: string) => boolean;

/** The files that a task names, best first, then what the tests among them test. */
export function namedFiles(task: string, paths: string[], read: Read, isJudge: Test): string[] {
  const words = new Set(task.match(/[\p{L}\p{N}_.-]+/gu)?.map((word) => word.replace(/\.+$/, '')));
  const byName = paths.filter((path) => words.has(posix.basename(path)));
  const slashed = task.replaceAll('\\', '/');
  const byPath = byName.filter((path) => slashed.includes(path));
  const exact = new Set(byPath.map((path) => posix.basename(path)));
  const named = [...byPath, ...byName.filter((path) => !exact.has(posix.basename(path)))].slice(0, MOST_FILES);
  return withSubjects(named, paths, read, isJudge);
}

/** For a model that cannot look for itself, a task that names no file gets those whose names or text share its words. */
export function relevantFiles(task: string, paths: string[], read: Read, isJudge: Test): string[] {
  const named = namedFiles(task, paths, read, isJudge);
  return named.length > 0 ? named : withSubjects(bySharedWords(task, paths.filter(isCode), read), paths, read, isJudge);
}

/** Only a test brings its imports, less its helpers. Shown a source file's too, a small model merges them into it. */
function withSubjects(starts: string[], paths: string[], read: Read, isJudge: Test): string[] {
  const subjects = starts.filter(isJudge).flatMap((path) => neighbours(path, read(path) ?? '', paths.filter(isCode)));
  return [...new Set([...starts, ...subjects])].slice(0, MOST_FILES);
}

const isCode: Test = (path) => CODE.test(path) || path.endsWith('.sh');

function neighbours(path: string, text: string, code: string[]): string[] {
  const stems = new Set((text.match(IMPORT_LINE) ?? []).flatMap((line) => line.match(/[\w-]+/g) ?? []));
  const subject = stemOf(path).replace(TEST_AFFIX, '');
  const nearness = (other: string): number => posix.relative(`/${posix.dirname(path)}`, `/${other}`).split('/').length;
  const isHelper = (other: string): boolean =>
    posix.dirname(other) === posix.dirname(path) && TEST_FOLDER.test(posix.basename(posix.dirname(path)));
  return code
    .filter((other) => other !== path && (stemOf(other) === subject || (stems.has(stemOf(other)) && !isHelper(other))))
    .sort((a, b) => Number(stemOf(b) === subject) - Number(stemOf(a) === subject) || nearness(a) - nearness(b));
}

const MOST_FILES_READ = 300;

/** A word counts for more the fewer files hold it, and for most in a file's name. */
function bySharedWords(task: string, code: string[], read: Read): string[] {
  const wordsOf = (text: string): Set<string> => new Set(text.toLowerCase().match(/[a-z_][a-z\d_]{2,}/g));
  const files = code.map((path, index) => ({
    path,
    score: 0,
    name: wordsOf(stemOf(path)),
    text: wordsOf((index < MOST_FILES_READ && read(path)) || ''),
  }));
  for (const word of wordsOf(task)) {
    const holders = files.filter(({ name, text }) => name.has(word) || text.has(word));
    for (const file of holders) file.score += (file.name.has(word) ? 3 : 1) / holders.length;
  }
  return files
    .sort((a, b) => b.score - a.score)
    .slice(0, 2)
    .map(({ path }) => path);
}

function stemOf(path: string): string {
  return posix.parse(path).name;
}
