import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isWindows } from '../base/platform';
import { textOrNothing } from './files/disk';
import { namesIn } from './files/names';
import { scriptsOf } from './project';
import { foldersUp } from './search/ignore-rules';

/** The command that runs the project's tests, if its files say. */
export function detectCheck(root: string): string | undefined {
  const folder = new Folder(root);
  for (const detect of [
    node,
    go,
    cargo,
    maven,
    configuredPytest,
    make,
    gradle,
    dotnet,
    rspec,
    phpunit,
    deno,
    goPackage,
    loosePytest,
  ]) {
    const command = detect(folder);
    if (command) return command;
  }
  return undefined;
}

class Folder {
  constructor(readonly root: string) {}

  has(...names: string[]): boolean {
    return names.some((name) => existsSync(join(this.root, name)));
  }

  text(...names: string[]): string {
    return names.map((name) => textOrNothing(join(this.root, name))).join('\n');
  }

  /** The matching names in the given folders, or else at the top. */
  named(pattern: RegExp, folders = ['.']): string[] {
    return folders.flatMap((folder) => namesIn(join(this.root, folder))).filter((name) => pattern.test(name));
  }

  /** A build tool's wrapper script, if the project has one. */
  wrapper(name: string): string | undefined {
    return this.has(name) ? `${isWindows ? '.\\' : './'}${name}` : undefined;
  }
}

type Detector = (folder: Folder) => string | false;

const node: Detector = (folder) => {
  const manifest = folder.text('package.json');
  const script = scriptsOf(manifest).get('test');
  if (!script?.trim() || script.includes('no test specified')) return false;
  const declared = /"packageManager"\s*:\s*"(npm|pnpm|yarn)@/.exec(manifest)?.[1];
  const locked = folder.has('pnpm-lock.yaml') ? 'pnpm' : folder.has('yarn.lock') && 'yarn';
  return `${declared ?? (locked || 'npm')} test`;
};

/** At the root of a go.work, `./...` reaches none of its modules. */
const go: Detector = (folder) => {
  const uses =
    folder
      .text('go.work')
      .replace(/\/\/.*/g, '')
      .match(/^\s*use\b\s*(?:\([^)]*\)|.*)/gm) ?? [];
  const modules = uses
    .flatMap((use) => use.replace(/^\s*use|[()"]/g, '').split(/\s+/))
    .filter((path) => /^(?!\.\.|\/)[\w./@-]+$/.test(path))
    .map((path) => `./${path}/...`.replace(/^(?:\.\/)+/, './').replace('//', '/'));
  return modules.length > 0 ? `go test ${modules.join(' ')}` : folder.has('go.mod') && 'go test ./...';
};

const goPackage: Detector = (folder) =>
  foldersUp(folder.root).some((above) => existsSync(join(above, 'go.mod'))) &&
  folder.named(/\.go$/, ['.', ...folder.named(/^[^.]+$/)]).length > 0 &&
  'go test ./...';

const cargo: Detector = (folder) => folder.has('Cargo.toml') && 'cargo test';

const maven: Detector = (folder) => folder.has('pom.xml') && `${folder.wrapper('mvnw') ?? 'mvn'} -B test`;

const gradle: Detector = (folder) =>
  folder.named(/^(?:build|settings)\.gradle(?:\.kts)?$/).length > 0 && `${folder.wrapper('gradlew') ?? 'gradle'} test`;

const make: Detector = (folder) => {
  const makefile = folder.text('GNUmakefile', 'makefile', 'Makefile');
  const target = ['test', 'check'].find((name) => new RegExp(`^${name} *:(?!:?=)`, 'm').test(makefile));
  return target !== undefined && `make ${target}`;
};

/** Among several files, dotnet must be told which is meant. */
const dotnet: Detector = (folder) => {
  const files = folder.named(/\.(?:slnx?|[cf]sproj|vbproj)$/);
  const solution = files.find((name) => /^[\w. -]+\.slnx?$/.test(name));
  return files.length > 0 && (files.length > 1 && solution ? `dotnet test "${solution}"` : 'dotnet test');
};

const rspec: Detector = (folder) =>
  (folder.has('.rspec') ||
    folder.named(/_spec\.rb$|^spec_helper\.rb$/, ['spec']).length > 0 ||
    /\brspec/.test(folder.text('Gemfile'))) &&
  (folder.has('Gemfile') ? 'bundle exec rspec' : 'rspec');

const phpunit: Detector = (folder) =>
  (folder.named(/^phpunit(?:\.dist)?\.xml/).length > 0 || folder.text('composer.json').includes('phpunit/phpunit')) &&
  (folder.has('composer.json') ? join('vendor', 'bin', 'phpunit') : 'phpunit');

const deno: Detector = (folder) =>
  folder.has('deno.json', 'deno.jsonc') &&
  (/"tasks"\s*:[^]*"test"\s*:\s*(?:"|\{[^}]*"command")/.test(folder.text('deno.json', 'deno.jsonc'))
    ? 'deno task test'
    : 'deno test');

const PYTHON_MANIFESTS = [
  'pyproject.toml',
  'setup.cfg',
  'setup.py',
  'requirements.txt',
  'requirements-dev.txt',
  'tox.ini',
];

const configuredPytest: Detector = (folder) =>
  (folder.has('pytest.ini', 'conftest.py') || folder.text(...PYTHON_MANIFESTS).includes('pytest')) && pytestIn(folder);

const loosePytest: Detector = (folder) =>
  folder.named(/^test_.*\.py$|_test\.py$/, ['.', 'tests', 'test']).length > 0 && pytestIn(folder);

/** `python -m` puts the project on the import path, which a bare `pytest` does not. */
function pytestIn(folder: Folder): string {
  const program = isWindows ? 'Scripts\\python.exe' : 'bin/python';
  const own = ['.venv', 'venv', 'env'].map((name) => join(name, program)).find((path) => folder.has(path));
  if (own) return `${own} -m pytest`;
  if (folder.has('uv.lock')) return 'uv run python -m pytest';
  if (folder.has('poetry.lock') || /^\[tool\.poetry[.\]]/m.test(folder.text('pyproject.toml')))
    return 'poetry run python -m pytest';
  return `${isWindows ? 'python' : 'python3'} -m pytest`;
}
