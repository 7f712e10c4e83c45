import { existsSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import type { Reach } from '../../protect/reach';
import { textOrNothing } from '../../files/disk';
import { below } from '../../files/links';
import { repositoryOf } from '../../search/ignore-rules';
import { relocated } from '../checkout';
import { isLauncher } from './repoint';
import { topOf } from './surroundings';

const MANIFEST =
  /^(?:go\.mod|go\.work|Cargo\.toml|package\.json|pnpm-workspace\.yaml|tsconfig[^/]*\.json|pyproject\.toml|setup\.cfg|tox\.ini|\.?pytest\.ini|requirements[^/]*\.txt|(?:GNU)?[mM]akefile|pom\.xml|(?:jest|vitest|vite)\.config\.\w+|conftest\.py|\.env)$/;
const JOINS_REPOSITORIES = ['go.work', 'pom.xml'];
const MARKS_A_PROJECT = [
  ...JOINS_REPOSITORIES,
  'node_modules',
  'package.json',
  'go.mod',
  'Cargo.toml',
  'pyproject.toml',
];
/** They run the code that some other process has mounted. */
const REACHES_ELSEWHERE = ['docker', 'docker-compose', 'podman', 'vagrant', 'kubectl'];

/** Why a command in a copy might load the workspace's code, or miss code that it needs. */
export function obstacleToCommands(root: string, paths: string[], { words, files }: Reach): string | undefined {
  const program = REACHES_ELSEWHERE.find((word) => words.has(word));
  if (program) return `${program} may run the workspace's code in place of a copy's`;
  const top = topOf(root);
  const marks = repositoryOf(root) === top ? JOINS_REPOSITORIES : MARKS_A_PROJECT;
  const outer = marks.map((name) => join(dirname(top), name)).find((path) => existsSync(path));
  if (outer) return `the workspace is part of a larger project (${relative(root, outer)})`;
  for (const path of new Set([...files, ...paths.filter((some) => MANIFEST.test(basename(some)))])) {
    const text = isLauncher(root, path) ? '' : textOrNothing(join(root, path));
    if (relocated(text, top, '') !== text) return `${path} names the workspace by its full path`;
    const outside = text.match(/(?<![\w./])\.\.\/[\w./@-]*/g)?.find((target) => {
      const named = join(root, dirname(path), target);
      return /\w/.test(target) && below(top, named) === undefined && existsSync(named);
    });
    if (outside) return `${path} refers to ${outside}, which is outside the workspace`;
  }
  return undefined;
}
