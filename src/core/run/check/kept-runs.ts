import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { redactDeep } from '../../base/redact';
import { type CheckRun, type Named, nameOf } from '../../base/verdict';
import { whyUnreadable } from '../../verdict/judge';
import { hashOf } from '../../workspace/checkout/blobs';
import { entriesOf, jsonOrNothing, statOf } from '../../workspace/files/disk';

const KEPT_MS = 24 * 3_600_000;
const MOST = { inMemory: 300, onDisk: 20, flakes: 500 };

/** What installers touch each time that they run. */
const INSTALLED = [
  'node_modules',
  'node_modules/.package-lock.json',
  'node_modules/.modules.yaml',
  '.yarn/install-state.gz',
  'vendor',
];

/** A workspace's recent check runs, by tree, command and installed dependencies. They serve as bases, and never as passes. */
export class KeptRuns {
  private readonly inMemory = new Map<string, CheckRun>();
  private readonly folder: string;

  constructor(
    runsFolder: string,
    private readonly workspace: string,
  ) {
    this.folder = checksFolder(runsFolder);
  }

  find(command: string, tree: string): CheckRun | undefined {
    const key = this.keyOf(command, tree);
    const file = join(this.folder, key);
    if (this.inMemory.has(key) || isOld(file)) return this.inMemory.get(key);
    const stored = jsonOrNothing<CheckRun>(file);
    return stored && { ...stored, command };
  }

  /** What cannot be read may be the fault of the machine, which the user will mend, so that lasts only for this run. */
  keep(run: CheckRun, tree: string, isWorthStoring: boolean): void {
    const key = this.keyOf(run.command, tree);
    this.inMemory.delete(key);
    this.inMemory.set(key, run);
    for (const old of [...this.inMemory.keys()].slice(0, -MOST.inMemory)) this.inMemory.delete(old);
    if (!isWorthStoring || whyUnreadable(run) || run.results.length === 0) return;
    store(join(this.folder, key), { ...run, command: '' });
    const files = entriesOf(this.folder).flatMap(({ name }) => (name === FLAKES ? [] : join(this.folder, name)));
    const newestFirst = files.sort((a, b) => timeOf(b) - timeOf(a));
    for (const file of newestFirst.filter((one, index) => index >= MOST.onDisk || isOld(one)))
      rmSync(file, { force: true });
  }

  private keyOf(command: string, tree: string): string {
    const environments = [process.env.VIRTUAL_ENV ?? process.env.CONDA_PREFIX ?? [], '.venv', 'venv'].flat();
    const stamps = [...INSTALLED, ...environments.flatMap((folder) => packageFolders(this.workspace, folder))];
    return hashOf(JSON.stringify([command, tree, stamps.map((path) => timeOf(resolve(this.workspace, path)))]));
  }
}

const FLAKES = 'flaky.json';

/** The tests that have been seen to flake in a workspace, the latest last. */
export function knownFlakes(runsFolder: string): Named[] {
  const stored = jsonOrNothing<Named[]>(join(checksFolder(runsFolder), FLAKES));
  return Array.isArray(stored) ? stored : [];
}

export function rememberFlakes(runsFolder: string, tests: Named[]): void {
  const all = [...knownFlakes(runsFolder), ...tests.map(({ name, file, line }) => ({ name, file, line }))];
  const flakes = [...new Map(all.map((test) => [nameOf(test), test])).values()].slice(-MOST.flakes);
  store(join(checksFolder(runsFolder), FLAKES), redactDeep(flakes));
}

function checksFolder(runsFolder: string): string {
  return join(runsFolder, 'checks');
}

function packageFolders(workspace: string, environment: string): string[] {
  const versions = entriesOf(resolve(workspace, environment, 'lib')).map(({ name }) => `lib/${name}`);
  return ['Lib', ...versions].map((folder) => join(environment, folder, 'site-packages'));
}

/** A file that a kill cut short is no JSON, and counts as none. */
function store(file: string, value: unknown): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(file, JSON.stringify(value), { mode: 0o600 });
}

function timeOf(path: string): number {
  return statOf(path)?.mtimeMs ?? 0;
}

function isOld(file: string): boolean {
  return Math.abs(Date.now() - timeOf(file)) > KEPT_MS;
}
