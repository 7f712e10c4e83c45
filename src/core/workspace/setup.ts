import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { isWindows } from '../base/platform';
import type { Blobs } from './checkout/blobs';
import { type FileChange, hasBytes, netChanges } from './checkout/changes';
import { textOrNothing } from './files/disk';
import { fieldsOf } from './project';
import { foldersUp, repositoryOf } from './search/ignore-rules';

const NPM = 'npm install --no-audit --no-fund';
const PYTHON = isWindows ? '.venv\\Scripts\\python.exe' : '.venv/bin/python';

/** For each family of manifests, the files that give away its installer, in order. Go and Cargo install as they build. */
const FAMILIES: { manifest: RegExp; installers: [sign: string, command: string][]; isShared?: true }[] = [
  {
    manifest:
      /^(?:package\.json|package-lock\.json|npm-shrinkwrap\.json|pnpm-(?:lock|workspace)\.yaml|yarn\.lock|bun\.lockb?)$/,
    installers: [
      ['pnpm-lock.yaml', 'pnpm install'],
      ['yarn.lock', 'yarn install'],
      ['bun.lock', 'bun install'],
      ['bun.lockb', 'bun install'],
      ['package-lock.json', NPM],
      ['npm-shrinkwrap.json', NPM],
      ['node_modules', `${NPM} --no-package-lock`],
    ],
  },
  {
    manifest:
      /^(?:pyproject\.toml|setup\.(?:py|cfg)|requirements[^/]*\.(?:txt|in)|Pipfile(?:\.lock)?|(?:uv|poetry|pdm)\.lock)$/,
    installers: [
      ['uv.lock', 'uv sync --inexact'],
      ['poetry.lock', 'poetry lock && poetry install'],
      ['pdm.lock', 'pdm install'],
      ['Pipfile.lock', 'pipenv install --dev'],
    ],
    isShared: true,
  },
  { manifest: /^Gemfile(?:\.lock)?$/, installers: [['Gemfile.lock', 'bundle install']] },
  { manifest: /^composer\.(?:json|lock)$/, installers: [['composer.lock', 'composer install']] },
  { manifest: /^(?:go\.(?:mod|sum)|Cargo\.(?:toml|lock)|pom\.xml|build\.gradle(?:\.kts)?)$/, installers: [] },
];
const ABOUT_PACKAGES = /ependencies|^(?:overrides|resolutions|workspaces|pnpm|packageManager)$/;

/** Those of the changes that bear on what should be installed. */
export function manifestChanges(changes: readonly FileChange[], blobs: Blobs): FileChange[] {
  const packagesIn = (hash: string | null): string => {
    const text = hasBytes(hash) ? new TextDecoder().decode(blobs.find(hash)) : '';
    return JSON.stringify(Object.entries(fieldsOf(text)).filter(([name]) => ABOUT_PACKAGES.test(name)));
  };
  return netChanges(changes.filter(({ path }) => isManifest(path))).filter(
    ({ path, before, after }) => posix.basename(path) !== 'package.json' || packagesIn(before) !== packagesIn(after),
  );
}

/** The command that installs what these manifests of the workspace ask for, if its files say. */
export function findSetupCommand(root: string, manifests: string[]): string | undefined {
  const commands = manifests.flatMap((path) => installerFor(root, path) ?? []);
  return [...new Set(commands)].join(' && ') || undefined;
}

/** Whether the packages for this manifest may lie outside the workspace, where a copy shares them with it. */
export function installsOutside(root: string, path: string): boolean {
  return familyOf(path)?.isShared === true && !existsSync(join(root, '.venv'));
}

export function isManifest(path: string): boolean {
  return familyOf(path) !== undefined;
}

function familyOf(path: string): (typeof FAMILIES)[number] | undefined {
  return FAMILIES.find(({ manifest }) => manifest.test(posix.basename(path)));
}

/** The nearest lock file decides. One below the workspace belongs to a project of its own, and is installed there. */
function installerFor(root: string, path: string): string | undefined {
  const top = repositoryOf(root) ?? root;
  const folders = foldersUp(join(root, posix.dirname(path))).filter((folder) => folder.length >= top.length);
  const places = familyOf(path)?.installers.flatMap(([sign, command]) =>
    folders.filter((folder) => existsSync(join(folder, sign))).map((folder) => ({ folder, sign, command })),
  );
  const locked = places
    ?.filter(({ sign }) => sign !== 'node_modules')
    .sort((a, b) => b.folder.length - a.folder.length);
  const found = locked?.[0] ?? places?.at(-1);
  if (!found) return pipFor(root, path);
  const inner = found.folder.slice(root.length + 1);
  if (!inner) return found.command;
  return isPlain(inner) ? `(cd "${inner}" && ${found.command})` : undefined;
}

/** Only into a virtual environment: the system's Python is not the project's to change. */
function pipFor(root: string, path: string): string | undefined {
  if (!/requirements[^/]*\.txt$/.test(path) || !isPlain(path)) return undefined;
  if (textOrNothing(join(root, '.venv/pyvenv.cfg')).includes('\nuv = '))
    return `uv pip install --python .venv -r "${path}"`;
  if (existsSync(join(root, PYTHON))) return `${PYTHON} -m pip install -r "${path}"`;
  return process.env.VIRTUAL_ENV || process.env.CONDA_PREFIX ? `python -m pip install -r "${path}"` : undefined;
}

/** A model may have chosen the name, and a shell will read it. */
function isPlain(path: string): boolean {
  return /^[\p{L}\p{N}_.@][\p{L}\p{N}_.@ /\\-]*$/u.test(path);
}
