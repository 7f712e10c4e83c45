import assert from 'node:assert/strict';
import { exec, execFile } from 'node:child_process';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { makeFolder, readFiles, writeFiles } from '../support/folders';
import { makeRepository } from '../support/git';
import { project, sumBy } from '../support/suites';
import { makeProject, ROOT } from './project';

const USE = `
const result: Promise<darn.RunResult> = darn.runPipeline({ pipeline: 'job' });
// @ts-expect-error The types are real, and not \`any\`.
const wrong: darn.ErrorCode = 'no such code';
void wrong;
void result.then(({ steps }) => console.log(steps[0]?.output));
`;

describe('the npm package, installed outside the checkout', function () {
  this.timeout(300_000);
  let app: string;
  const node = (args: string[], options: object) => promisify(execFile)(process.execPath, args, options);

  before(async () => {
    // npm runs `prepare` even when told to run no scripts, and that would rebuild dist/ under other tests.
    const copy = makeFolder();
    for (const name of readdirSync(ROOT).filter((name) => !['node_modules', '.git', '.vscode-test'].includes(name))) {
      cpSync(join(ROOT, name), join(copy, name), { recursive: true });
    }
    const manifest = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
    writeFiles(copy, { 'package.json': JSON.stringify({ ...manifest, scripts: {} }) });
    const tarball = (await promisify(exec)('npm pack --silent', { cwd: copy })).stdout.trim();
    app = makeFolder({
      'package.json': '{"private": true}',
      'imports.mts': `import * as darn from 'darn';\nimport { SurfaceError } from 'darn';\nvoid SurfaceError;${USE}`,
      'requires.cts': `import darn = require('darn');${USE}`,
    });
    await promisify(exec)(`npm install --offline --no-audit --no-fund "${join(copy, tarball)}"`, { cwd: app });
  });

  it('holds what it needs, and no sources or dependencies', () => {
    const files = Object.keys(readFiles(join(app, 'node_modules', 'darn')));
    const allowed =
      /^(dist\/(?!extension)|media\/(actions|check|copy|pipelines|starter)\b|docs\/.+\.md$|(package\.json|LICENSE|README\.md|CHANGELOG\.md)$)/;
    assert.deepEqual(
      files.filter((file) => !allowed.test(file)),
      [],
    );
    assert.ok(files.includes('docs/jobs/verify.md'));
    assert.ok(files.includes('dist/local-worker.js'));
    assert.ok(files.includes('media/copy/sitecustomize.py'));
    assert.deepEqual(
      readdirSync(join(app, 'node_modules')).filter((name) => !name.startsWith('.')),
      ['darn'],
    );
  });

  it('has a command that finds the built-in pipelines and runs', async () => {
    const { cwd, env } = await makeProject();
    const darn = (args: string) =>
      promisify(exec)(`"${join(app, 'node_modules', '.bin', 'darn')}" ${args}`, { cwd, env });
    assert.match((await darn('pipelines')).stdout, /fix-failing-tests +built in/);
    assert.equal((await darn('run job')).stdout, 'Hello.\n');
    await darn('init fresh');
    assert.match((await darn('pipelines')).stdout, /^fresh /m);
  });

  it('verifies a change, and names the test that it fixed', async () => {
    const { env } = await makeProject();
    const cwd = makeRepository(project('-'));
    writeFiles(cwd, { 'sum.js': sumBy('+') });
    const command = `"${join(app, 'node_modules', '.bin', 'darn')}" verify --check "node --test"`;
    const { stderr } = await promisify(exec)(command, { cwd, env });
    assert.match(stderr, /^Fixed: test\/sum\.test\.js › adds$/m);
  });

  const tsc = (...args: string[]) =>
    node(
      [
        require.resolve('typescript/bin/tsc'),
        '--strict',
        '--target',
        'es2022',
        '--typeRoots',
        join(ROOT, 'node_modules', '@types'),
        ...args,
        'imports.mts',
        'requires.cts',
      ],
      { cwd: app },
    ).catch(({ stdout }) => assert.fail(stdout));

  it('has types that resolve under bundler', () =>
    tsc('--module', 'preserve', '--moduleResolution', 'bundler', '--noEmit'));

  it('works through import and require, with types that resolve under nodenext', async () => {
    await tsc('--module', 'nodenext');
    const { cwd, env } = await makeProject();
    for (const script of ['imports.mjs', 'requires.cjs']) {
      assert.equal((await node([join(app, script)], { cwd, env })).stdout, 'Hello.\n');
    }
  });
});
