import { join } from 'node:path';

import { objectIn } from '../base/json';
import { namesIn } from './files/names';

/** Lower-case tags for the project's languages, told from the names at its top and in `src`. */
export function projectDomains(root: string): string[] {
  const names = [root, join(root, 'src')].flatMap(namesIn);
  return DOMAINS.filter(([, sign]) => names.some((name) => sign.test(name))).map(([domain]) => domain);
}

/** The `scripts` of a package.json's text. */
export function scriptsOf(manifest: string): Map<string, string> {
  const entries = Object.entries(fieldsOf(manifest).scripts ?? {});
  return new Map(entries.filter((entry): entry is [string, string] => typeof entry[1] === 'string'));
}

export function fieldsOf(manifest: string): Record<string, unknown> {
  return objectIn(manifest) ?? {};
}

const DOMAINS: [domain: string, sign: RegExp][] = [
  ['typescript', /^tsconfig.*\.json$|\.[cm]?tsx?$/],
  ['javascript', /^package\.json$|\.[cm]?jsx?$/],
  ['node', /^package\.json$/],
  ['react', /\.[jt]sx$/],
  ['python', /^(?:pyproject\.toml|requirements\.txt)$|\.py$/],
  ['go', /^go\.mod$|\.go$/],
  ['rust', /^Cargo\.toml$/],
  ['java', /^(?:pom\.xml|build\.gradle(?:\.kts)?)$|\.java$/],
  ['csharp', /\.(?:csproj|sln)$/],
  ['ruby', /^Gemfile$|\.rb$/],
  ['php', /^composer\.json$|\.php$/],
  ['cpp', /^CMakeLists\.txt$|\.(?:cc|cpp)$/],
];
