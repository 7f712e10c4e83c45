import { existsSync } from 'node:fs';
import { basename, dirname, join, posix, relative } from 'node:path';
import type { Reach } from '../../protect/reach';
import { textOrNothing } from '../../files/disk';
import { foldersUp, repositoryOf } from '../../search/ignore-rules';
import { relocated } from '../checkout';
import { isLargerThan, isLauncher } from './ignored-files';

const MAX_IGNORED = { files: 500_000, bytes: 4 * 2 ** 30 };
const MANIFEST =
  /^(?:go\.mod|go\.work|Cargo\.toml|package\.json|pnpm-workspace\.yaml|tsconfig[^/]*\.json|pyproject\.toml|setup\.cfg|tox\.ini|\.?pytest\.ini|requirements[^/]*\.txt|(?:GNU)?[mM]akefile|pom\.xml|(?:jest|vitest|vite)\.config\.\w+|conftest\.py|\.env)$/;
const MARKS_A_PROJECT = [
  'node_modules',
  'package.json',
  'go.work',
  'go.mod',
  'Cargo.toml',
  'pyproject.toml',
  'pom.xml',
];
/** They run the code that some other process has mounted. */
const REACHES_ELSEWHERE = ['docker', 'docker-compose', 'podman', 'vagrant', 'kubectl'];

/** Why no copy of the workspace can be had, in words that follow "because". */
export async function obstacleToCopies(root: string, ignored: string[]): Promise<string | undefined> {
  if (!(await isLargerThan(root, ignored, MAX_IGNORED))) return undefined;
  return 'its ignored files, which each copy would need, are more than 4 GiB or 500,000 files';
}

/** Why a command in a copy might load the workspace's code, or miss code that it needs. */
export function obstacleToCommands(root: string, paths: string[], { words, files }: Reach): string | undefined {
  const program = REACHES_ELSEWHERE.find((word) => words.has(word));
  if (program) return `${program} may run the workspace's code in place of a copy's`;
  const top = repositoryOf(root) ?? dirname(root);
  if (repositoryOf(root) && top !== root && words.has('git'))
    return 'git needs the repository that the workspace is part of';
  for (const folder of foldersUp(root).filter((above) => above !== root && above.length >= top.length)) {
    const name = MARKS_A_PROJECT.find((some) => existsSync(join(folder, some)));
    if (name) return `the workspace is part of a larger project (${relative(root, join(folder, name))})`;
  }
  for (const path of new Set([...files, ...paths.filter((some) => MANIFEST.test(basename(some)))])) {
    const text = isLauncher(root, path) ? '' : textOrNothing(join(root, path));
    if (relocated(text, root, '') !== text) return `${path} names the workspace by its full path`;
    const outer = [...text.matchAll(/(?<![\w./])\.\.\/[\w./@-]*/g)].find(([target]) => {
      const named = posix.join(posix.dirname(path), target);
      return /^\.\.\/\w/.test(named) && existsSync(join(root, named));
    });
    if (outer) return `${path} refers to ${outer[0]}, which is outside the workspace`;
  }
  return undefined;
}
