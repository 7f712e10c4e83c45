import { execFile } from 'node:child_process';
import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { textOrNothing } from '../files/disk';
import { repositoryOf } from '../search/ignore-rules';

export interface GitOptions {
  input?: string | Buffer;
  env?: Record<string, string>;
  /** `latin1` gives the answer byte for byte. */
  encoding?: BufferEncoding;
}

/** Git ran and refused, or could not be run. The message is its own. */
export class GitFailed extends Error {
  constructor(
    message: string,
    readonly isMissing: boolean,
    readonly stdout: string,
  ) {
    super(message);
  }
}

/** A hook that starts Darn passes these on, and they would point every command at the hook's own repository. */
const GIT_PLACE_VARIABLES = ['GIT_DIR', 'GIT_WORK_TREE', 'GIT_INDEX_FILE', 'GIT_PREFIX', 'GIT_COMMON_DIR'];

/** Runs the user's git, and gives its standard output. */
export function git(
  cwd: string,
  args: string[],
  { input = '', env, encoding = 'utf8' }: GitOptions = {},
): Promise<string> {
  const inherited = Object.entries(process.env).filter(([name]) => !GIT_PLACE_VARIABLES.includes(name));
  const options = {
    cwd,
    env: { ...Object.fromEntries(inherited), ...env },
    encoding,
    maxBuffer: Infinity,
    windowsHide: true,
  };
  return new Promise((done, fail) => {
    const child = execFile('git', args, options, (error, stdout, stderr) =>
      error ? fail(new GitFailed(stderr.trim() || error.message, error.code === 'ENOENT', stdout)) : done(stdout),
    );
    child.stdin?.on('error', () => {}).end(input);
  });
}

/** The fields of an answer to `-z`. */
export function fieldsOf(output: string): string[] {
  return output.split('\0').slice(0, -1);
}

/** The folder with the index and `HEAD` of the working tree that holds `root`. */
export function gitFolderOf(root: string): string | undefined {
  const top = repositoryOf(root);
  if (!top) return undefined;
  const dotGit = join(top, '.git');
  if (statSync(dotGit).isDirectory()) return dotGit;
  const pointer = /^gitdir: (.+)/.exec(textOrNothing(dotGit))?.[1];
  return pointer && resolve(top, pointer.trim());
}

/** The files below `root` that differ from the last commit, by their paths from it. Nothing if git cannot say. */
export async function uncommittedIn(root: string): Promise<Set<string> | undefined> {
  const lists = [
    ['--no-optional-locks', 'diff', '--name-only', '--no-renames', '--relative', '-z', 'HEAD', '--'],
    ['ls-files', '--others', '--exclude-standard', '-z'],
  ];
  const answers = await Promise.all(lists.map((args) => git(root, args))).catch(() => undefined);
  return answers && new Set(answers.flatMap(fieldsOf));
}

/** The path of `folder` below the top of its repository, with a closing slash. It is empty at the top. */
export async function prefixOf(folder: string): Promise<string> {
  return (await git(folder, ['rev-parse', '--show-prefix'])).replace(/\n$/, '');
}
