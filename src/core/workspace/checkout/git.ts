import { execFile } from 'node:child_process';
import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { GIT_PLACE_VARIABLES, withoutVariables } from '../../base/processes';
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

/** The mode of a submodule in a tree or an index. */
export const SUBMODULE = '160000';

/** Runs the user's git, and gives its standard output. */
export function git(
  cwd: string,
  args: string[],
  { input = '', env, encoding = 'utf8' }: GitOptions = {},
): Promise<string> {
  const options = {
    cwd,
    env: { ...withoutVariables(process.env, GIT_PLACE_VARIABLES), ...env },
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

/** The same without its last line break, or nothing if git refuses or is not there. */
export function askGit(cwd: string, args: string[], options?: GitOptions): Promise<string | undefined> {
  return git(cwd, args, options).then(
    (answer) => answer.replace(/\n$/, ''),
    () => undefined,
  );
}

/** Nothing if `name` leads to no commit. */
export function commitOf(cwd: string, name: string): Promise<string | undefined> {
  return askGit(cwd, ['rev-parse', '--quiet', '--verify', '--end-of-options', `${name}^{commit}`]);
}

export async function isAncestor(cwd: string, older: string, newer: string): Promise<boolean> {
  return (await askGit(cwd, ['merge-base', '--is-ancestor', older, newer])) !== undefined;
}

/** The fields of an answer to `-z`. */
export function fieldsOf(output = ''): string[] {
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
