import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { textOrNothing } from './files/disk';
import { foldersUp } from './search/ignore-rules';

/** The commands with which the project's own compilers and linters look at all of its files of these kinds. */
export function detectCheckers(root: string, paths: string[]): string[] {
  const has = (name: string): boolean => existsSync(join(root, name));
  const text = (name: string): string => textOrNothing(join(root, name));
  const isAbout = (ending: RegExp): boolean => paths.some((path) => ending.test(path));
  const isInstalled = (tool: string): boolean =>
    foldersUp(root).some((folder) => existsSync(join(folder, 'node_modules', tool, 'package.json')));
  const config = ['tsconfig.json', 'jsconfig.json'].find(has);
  // A configuration that only refers to others holds no files of its own.
  const scope = config && /"files"\s*:\s*\[\s*\]/.test(text(config)) ? '-b' : '--noEmit -p';
  const python = (tool: string, ...files: string[]): string | false => {
    const isUsed = isAbout(/\.pyi?$/) && (files.some(has) || text('pyproject.toml').includes(`[tool.${tool}`));
    return isUsed && ([join('.venv', 'bin', tool), join('.venv', 'Scripts', `${tool}.exe`)].find(has) ?? false);
  };
  const mypy = python('mypy', 'mypy.ini', '.mypy.ini');
  const ruff = python('ruff', 'ruff.toml', '.ruff.toml');
  return [
    isAbout(/\.[cm]?[jt]sx?$|sconfig.*\.json$/) && config && isInstalled('typescript') && `npx tsc ${scope} ${config}`,
    mypy && `${mypy} .`,
    ruff && `${ruff} check --no-fix`,
    python('pyright', 'pyrightconfig.json'),
    isAbout(/\.go$/) && has('go.mod') && 'go vet ./...',
    isAbout(/\.rs$/) && has('Cargo.toml') && 'cargo check --all-targets',
  ].flatMap((command) => command || []);
}
