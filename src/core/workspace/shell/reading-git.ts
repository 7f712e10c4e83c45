// The git commands that an agent may run with no entry on `allow`: they write nothing, and show no secret file.
import { git, GitFailed } from '../checkout/git';
import { isSecretPath } from '../../base/secret-files';
import { resolveInside } from '../files/guard';
import { namesIn } from '../files/names';
import { Refusal } from '../files/refusal';

const HISTORY =
  /-\d+|-n\d*|-i|--(?:max-count|skip|format|pretty|date|since|until|after|before|author|grep|decorate)(?:=.*)?|--(?:oneline|graph|all|reverse|follow|no-merges|merges|first-parent|abbrev-commit)/;
const CHANGES =
  /-p|-w|-U\d+|--(?:patch|unified=\d+|stat(?:=\d+)?|shortstat|numstat|name-only|name-status|no-color|word-diff|diff-filter=\w+)/;

/** Only the options that are known to be harmless. Others write files, run programs or search inside files. */
const OPTIONS = new Map([
  ['status', [/-[sb]{1,2}|-u(?:no|all)?|--(?:short|branch|porcelain(?:=v[12])?|untracked-files(?:=\w+)?)/]],
  ['log', [HISTORY, CHANGES]],
  ['show', [HISTORY, CHANGES, /-s|--no-patch/]],
  ['diff', [CHANGES, /--(?:cached|staged)/]],
  ['blame', [/-[wsl]|-L(?:\d+(?:,\+?\d+)?)?/]],
  ['ls-files', [/-[mod]|--(?:cached|modified|others|deleted|exclude-standard)/]],
  ['rev-parse', [/--(?:abbrev-ref|short|verify)/]],
  ['branch', [/-[arv]{1,3}|--(?:show-current|list|all)/]],
]);

/** Whether the words have the form of such a command. What it would show is for `refuseUnsafeRead` to judge. */
export function isReadingGit([program, ...rest]: string[]): boolean {
  const [name = '', ...args] = withoutPager(rest);
  const options = OPTIONS.get(name);
  if (program !== 'git' || !options) return false;
  const isKnown = (arg: string): boolean =>
    arg === '--' || options.some((one) => new RegExp(`^(?:${one.source})$`).test(arg));
  // Given a name, `git branch` makes a branch.
  return args.every((arg) => (arg.startsWith('-') ? isKnown(arg) : name !== 'branch'));
}

/** Throws a `Refusal` if a reading git command names a place that is off limits, or would print a secret file. */
export async function refuseUnsafeRead(root: string, [, ...rest]: string[]): Promise<void> {
  const [name = '', ...args] = withoutPager(rest);
  // Git takes a folder with a HEAD for a repository, whose settings can name programs. cmd.exe looks here for git itself.
  if (namesIn(root).some((file) => /^(?:HEAD|(?:git|head|tail)\.(?:bat|cmd|com|exe|js|vbs))$/i.test(file)))
    throw new Refusal('denied', 'In this workspace git needs an entry on the allow list. Do the task without it.');
  for (const arg of args.filter((one) => !one.startsWith('-')))
    for (const path of [arg, ...arg.split(':')]) resolveInside(root, path);

  const isPatch = args.some((arg) => /^(?:-p|-U|--patch|--unified|--word-diff)/.test(arg));
  const isSummary = args.some((arg) => /^(?:-s|--no-patch|--\w*stat.*|--name-.*)$/.test(arg));
  if (!['diff', 'show', 'log'].includes(name) || !(isPatch || (name !== 'log' && !isSummary))) return;
  const isOneFile = name === 'show' && args.every((arg) => /^[^-].*:./.test(arg)) && args.length > 0;
  const secret = !isOneFile && (await filesShownBy(root, name, args)).find(isSecretPath);
  if (secret)
    throw new Refusal('denied', `That would show ${secret}, a secret file. Name the files that you want after --.`);
}

async function filesShownBy(root: string, name: string, args: string[]): Promise<string[]> {
  const choosing = args.filter(
    (arg) => !/^(?:-s|--no-patch|--name-.*|--graph|--oneline|--format.*|--pretty.*)$/.test(arg),
  );
  const listing = [name, '--name-only', '--no-renames', '-z', ...(name === 'diff' ? [] : ['--format=']), ...choosing];
  try {
    return (await git(root, listing, { env: { GIT_OPTIONAL_LOCKS: '0' } })).split(/[\0\n]/);
  } catch (error) {
    if (!(error instanceof GitFailed)) throw error;
    throw new Refusal('invalid', `git could not tell what that shows: ${error.message.split('\n')[0]}`);
  }
}

function withoutPager(args: string[]): string[] {
  return args[0] === '--no-pager' ? args.slice(1) : args;
}
