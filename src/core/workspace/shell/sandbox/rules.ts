import { existsSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { homePath } from '../../../base/paths';
import { copiesFolders } from '../../checkout/copy/slots';
import { topOf } from '../../checkout/copy/surroundings';
import { textOrNothing } from '../../files/disk';
import { secretsBelow } from './secrets';

/** Where a confined program works. */
export interface Bounds {
  /** Its working folder. */
  cwd: string;
  /** The checkout, which it may write to. */
  root: string;
  /** The workspace that the checkout is, or is a copy of. */
  workspace: string;
  /** An outside agent's own settings and sign-in. */
  writable?: string[];
  /** Folders of programs that it needs beside those on the PATH. */
  programs?: string[];
}

/** What may be done with a real path and all below it. Whatever no rule names can be read and not written. */
export interface Rule {
  path: string;
  access: 'write' | 'read' | 'none';
  isFolder: boolean;
}

/** Below the user's home folder. */
const KEY_PLACES = `
  .ssh .gnupg .aws .azure .kube .docker .config/gcloud .config/gh .config/op .password-store .local/share/keyrings
  Library/Keychains .netrc .npmrc .pypirc .pgpass .git-credentials .config/git/credentials .cargo/credentials.toml
  .vault-token .terraform.d/credentials.tfrc.json .env .bash_history .zsh_history .mozilla .config/google-chrome
  .config/chromium .buff .claude .claude.json .codex .gemini .copilot .local/share/opencode`
  .trim()
  .split(/\s+/);

/** Outer paths come first, and of two rules for one path the later holds. */
export function rulesFor({ root, workspace, writable = [] }: Bounds): Rule[] {
  // A copy holds the rest of the workspace's repository too.
  const top = root === workspace ? root : topOf(root);
  const trees = [...new Set([workspace, top])];
  const keys = [homePath(), ...copiesFolders(), ...KEY_PLACES.map((place) => join(homedir(), place))];
  const rules = [
    ...each('none', keys),
    ...each('read', [workspace, top, ...(root === workspace ? [] : borrowedObjects(top))]),
    ...each('write', [root]),
    // A hook or a pipeline that was planted there would run later, outside the sandbox.
    ...each('read', [join(root, '.git'), join(root, '.darn')]),
    ...each('none', trees.flatMap(secretsBelow)),
    ...each('write', writable),
  ];
  const last = new Map(rules.map((rule) => [rule.path, rule]));
  return [...last.values()].sort((a, b) => a.path.length - b.path.length);
}

/** A copy of a branch's checkout borrows that checkout's history, which lies among the copies. */
function borrowedObjects(copy: string): string[] {
  return textOrNothing(join(copy, '.git/objects/info/alternates'))
    .split('\n')
    .filter((folder) => folder.endsWith('/.git/objects'));
}

export function each(access: Rule['access'], paths: string[]): Rule[] {
  return paths
    .filter((path) => existsSync(path))
    .map((path) => ({ path: realpathSync.native(path), access, isFolder: statSync(path).isDirectory() }));
}
