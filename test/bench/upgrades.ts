import { execSync } from 'node:child_process';
import { runPipeline, undoRun } from '../../src/index';
import { makeFolder } from '../support/folders';
import { commitAll } from '../support/git';
import { inOneTurn } from '../support/migration';
import { startScriptedServer } from '../support/scripted-server';
import type { Row } from './row';

const SIX = '.venv/bin/python -c "import six; print(six.__version__)"';
const PROJECTS = {
  pnpm: {
    manifest: ['package.json', (version) => JSON.stringify({ private: true, dependencies: { ms: version } })],
    versions: ['2.0.0', '2.1.3'],
    install: 'pnpm install',
    version: `node -p "require('ms/package.json').version"`,
  },
  uv: {
    manifest: [
      'pyproject.toml',
      (version) => `[project]\nname = "app"\nversion = "1"\ndependencies = ["six==${version}"]\n`,
    ],
    versions: ['1.15.0', '1.16.0'],
    install: 'uv sync',
    version: SIX,
  },
  pip: {
    manifest: ['requirements.txt', (version) => `six==${version}\n`],
    versions: ['1.15.0', '1.16.0'],
    install: 'python3 -m venv .venv && .venv/bin/pip install -r requirements.txt',
    version: SIX,
  },
} as const;

/** Real installers, with the default `setup`. It needs pnpm and uv on the PATH, and their registries. */
export async function* measureUpgrades(): AsyncGenerator<Row> {
  process.env.DARN_HOME = makeFolder();
  process.env.BUFF_MEMORY_DIR = makeFolder();
  for (const [tool, { manifest, versions, install, version }] of Object.entries(PROJECTS)) {
    for (const isolation of ['auto', 'none'] as const) {
      const [path, textFor] = manifest;
      const [old, next] = versions;
      const workspace = makeFolder({ [path]: textFor(old), '.gitignore': 'node_modules\n.venv\n' });
      const sh = (line: string) => execSync(line, { cwd: workspace, encoding: 'utf8', stdio: 'pipe' }).trim();
      sh(install);
      commitAll(workspace);
      const { provider } = await startScriptedServer(
        inOneTurn(() => [
          ['read_file', { path }],
          ['write_file', { path, content: textFor(next) }],
        ]),
      );
      const upgrade = (wanted: string) =>
        runPipeline({
          workspace,
          isolation,
          settings: { providers: { bench: provider }, models: ['bench/model'], learn: false },
          pipeline: {
            steps: [
              { id: 'job', agent: 'writer', prompt: 'Upgrade.', check: `${version} | grep ${wanted}`, maxRepairs: 0 },
            ],
          },
        });
      const look = (status: string) => `${status}: ${sh(version)}${sh('git status --porcelain') ? '' : ', clean'}`;
      const seen = [look((await upgrade(old)).status), look((await upgrade(next)).status)];
      seen.push(look((await undoRun({ workspace })).error ? 'not undone' : 'undone'));
      const result = seen.join('; ');
      const target = `failed: ${old}, clean; succeeded: ${next}; undone: ${old}, clean`;
      yield { measure: `An upgrade with ${tool}, isolation ${isolation}`, result, target, isMet: result === target };
    }
  }
}
