// The claims of docs/safety.md that no test of one part covers. Runs here have the default settings.
import assert from 'node:assert/strict';
import { chmodSync, existsSync, linkSync, readdirSync, statSync, truncateSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { isSecretPath } from '../../src/core/base/secret-files';
import { obstacleToCommands } from '../../src/core/workspace/checkout/copy/obstacle';
import { freeKeptCopies, listKeptCopies, Slot } from '../../src/core/workspace/checkout/copy/slots';
import { ProtectedFiles } from '../../src/core/workspace/protect/protected-files';
import { reachOf } from '../../src/core/workspace/protect/reach';
import { findSetupCommand } from '../../src/core/workspace/setup';
import { undoRun } from '../../src/index';
import { makeFolder, readFiles, writeFiles } from '../support/folders';
import { commitAll, git } from '../support/git';
import { command, edit, play, read, write, writer } from '../support/play';

const words = (text: string) => text.trim().split(/\s+/);

describe('what the safety page says', () => {
  it('of the names of secret files', () => {
    const secret = words(`.env .env.local a.env .envrc .dev.vars id_rsa id_ed25519 a.pem a.key a.p8 a.p12 a.pfx a.jks
      a.keystore a.ppk a.kdbx .npmrc .netrc .pypirc .pgpass .htpasswd .git-credentials .docker/config.json secrets.json
      credentials.yaml service-account.toml a.tfstate .ssh/a .aws/a .gnupg/a .kube/a`);
    const all = secret.flatMap((name) => [name, `deep/${name.toUpperCase()}`]);
    assert.deepEqual([...all, '.env.example', '.env.sample', '.env.template'].filter(isSecretPath), all);
  });

  it('of protected files', () => {
    const cases: [check: string, path: string, before: string, after: string][] = [
      ...words(
        'tests/a.js spec/a.rb __tests__/a.js testdata/a a.golden expected.txt jest.config.js vitest.config.ts',
      ).map((path) => ['npm test', path, 'old', 'new']),
      ['npx tsc', 'tsconfig.json', '{}', '{"exclude":["src"]}'],
      ['pytest', 'setup.cfg', '[tool:pytest]\naddopts = -q\n', '[tool:pytest]\naddopts = -k none\n'],
      ['cargo test', 'Cargo.toml', '[package]\nname = "a"\n', '[package]\nname = "a"\nautotests = false\n'],
      ['mvn test', 'pom.xml', '<properties></properties>', '<properties><skipTests>true</skipTests></properties>'],
    ];
    const open = cases.filter(([check, path, before, after]) => {
      const files = new ProtectedFiles({ root: makeFolder({ [path]: before }), checks: [check] });
      return !files.objection(path, Buffer.from(before), Buffer.from(after));
    });
    assert.deepEqual(open, []);
  });

  it("of other agents' settings and installed packages, in a step with no check", async () => {
    const paths = words('.claude/a .codex/a .cursor/a .gemini/a .mcp.json .vscode/tasks.json node_modules/a/b.js');
    const primary = [{ tools: paths.map((path) => ['write_file', { path, content: '{}' }]) }];
    assert.deepEqual((await play({ steps: [writer], primary })).files(), {});
    const named = await play({ steps: [{ ...writer, only: ['.mcp.json'] }], primary });
    assert.deepEqual(named.files(), { '.mcp.json': '{}' });
    const steps = [{ ...writer, forEach: '.mcp.json' }];
    const own = await play({ files: { '.mcp.json': '[]' }, steps, primary: [edit('.mcp.json', '[]', '{}')] });
    assert.deepEqual(own.files(), { '.mcp.json': '{}' });
  });

  it('of files that a tool cannot edit, and of hard links', async () => {
    const wide = Buffer.from('\ufeffold', 'utf16le');
    const workspace = makeFolder({ 'a.txt': 'old', 'locked.txt': 'old', 'wide.txt': wide, 'huge.txt': 'old' });
    const other = join(makeFolder(), 'twin');
    linkSync(join(workspace, 'a.txt'), other);
    chmodSync(join(workspace, 'locked.txt'), 0o444);
    // Root may write to any file.
    const editable = process.getuid?.() === 0 ? ['a.txt', 'locked.txt'] : ['a.txt'];
    truncateSync(join(workspace, 'huge.txt'), 16 * 2 ** 20 + 1);
    const primary = words('a.txt locked.txt wide.txt huge.txt').flatMap((path) => [
      read(path),
      edit(path, 'old', 'new'),
    ]);
    const run = await play({ workspace, steps: [writer], primary });
    assert.deepEqual(
      run.state().changes.map(({ path }) => path),
      editable,
    );
    assert.deepEqual(readFiles(join(other, '..')), { twin: 'old' });
  });

  it('of what lands from a copy, and of ignored files', async () => {
    const workspace = commitAll(makeFolder({ '.gitignore': 'build\n', 'a.txt': 'old\n' }));
    const script = 'mkdir -p build .git/hooks; echo x > build/out; echo x > .git/hooks/pre-commit; echo new > a.txt';
    const primary = [command(script), write('build/named', 'by a tool')];
    const run = await play({ workspace, steps: [{ ...writer, allow: [script] }], primary });
    assert.deepEqual([run.code, readdirSync(join(workspace, 'build'))], [undefined, ['named']]);
    assert.equal(existsSync(join(workspace, '.git/hooks/pre-commit')), false);
    await undoRun({ workspace });
    assert.deepEqual(
      [existsSync(join(workspace, 'build/named')), git(workspace, 'status', '--porcelain')],
      [false, ''],
    );
  });

  it('of an ignored file that git tracks, or that the check runs', async () => {
    const workspace = commitAll(makeFolder({ tracked: 'old' }));
    writeFiles(workspace, { '.gitignore': 'tracked\njudge.sh\n', 'judge.sh': 'exit 1' });
    const script = 'echo true | tee tracked judge.sh';
    const step = { ...writer, allow: [script], check: 'sh judge.sh', maxRepairs: 0 };
    for (const isolation of ['auto', 'none'] as const) {
      const run = await play({ workspace, isolation, steps: [step], primary: [command(script)] });
      assert.deepEqual([run.code, run.files().tracked, run.files()['judge.sh']], ['run_failed', 'old', 'exit 1']);
    }
  });

  it('of checks that no copy can serve', () => {
    const root = makeFolder({ 'a.js': '' });
    const obstacle = (check: string) => obstacleToCommands(root, ['Makefile'], reachOf(root, check));
    assert.equal(obstacle('node a.js'), undefined);
    for (const tool of words('docker podman vagrant kubectl')) assert.match(obstacle(`${tool} run x`), RegExp(tool));
    writeFiles(root, { Makefile: `test:\n\tnode ${root}/a.js\n` });
    assert.match(obstacle('make test'), /by its full path/);
  });

  it('of the room and the time for kept copies', async () => {
    const original = makeFolder();
    const slots = words('stale older newer').map((use) => Slot.take(original, use));
    for (const [index, days] of [15, 2, 1].entries()) {
      slots[index].release(index === 0 ? 1 : 6);
      const usedAt = new Date(Date.now() - days * 86_400_000);
      utimesSync(slots[index].folder, usedAt, usedAt);
    }
    await freeKeptCopies(10);
    const kept = (await listKeptCopies()).filter((copy) => copy.original === original);
    assert.deepEqual(
      kept.map(({ folder }) => folder),
      [slots[2].folder],
    );
  });

  it('of installers', () => {
    const found =
      words(`package.json:package-lock.json package.json:bun.lock pyproject.toml:poetry.lock pyproject.toml:pdm.lock
      Pipfile:Pipfile.lock Gemfile:Gemfile.lock composer.json:composer.lock requirements.txt:.venv/bin/python`)
        .map((pair) => pair.split(':'))
        .map(([manifest, sign]) => /(\w+) install/.exec(findSetupCommand(makeFolder({ [sign]: '' }), [manifest]))[1]);
    assert.deepEqual(found, words('npm bun poetry pdm pipenv bundle composer pip'));
  });

  it('of a change that either of two commands may have made', async () => {
    const meet = (own: string, other: string) => `touch ${own}; until test -e ${other}; do sleep 0.02; done`;
    const signs = makeFolder();
    const steps = (last: string) => [
      { id: 'a', run: `${meet(`${signs}/a${last}`, `${signs}/b${last}`)}; exit 1`, maxRepairs: 0 },
      { id: 'b', run: `echo new > file; ${meet(`${signs}/b${last}`, `${signs}/a${last}`)}; ${last}`, maxRepairs: 0 },
    ];
    const files = { file: 'old\n' };
    assert.deepEqual((await play({ files, steps: steps('true') })).files(), { file: 'new\n' });
    assert.deepEqual((await play({ files, steps: steps('false') })).files(), files);
  });

  it('of undo beside unsaved changes, and of who can read the old bytes', async () => {
    const run = await play({
      files: { 'a.txt': 'old', '.env': 'A=1' },
      steps: [{ run: 'echo new > a.txt; echo B=2 > .env' }],
    });
    const { problems, error } = await undoRun({
      workspace: run.workspace,
      isUnsaved: (path) => path.endsWith('a.txt'),
    });
    assert.deepEqual([problems.map(({ cause }) => cause), error], [['unsaved'], undefined]);
    assert.deepEqual(run.files(), { 'a.txt': 'new\n', '.env': 'A=1' });
    assert.equal(statSync(join(process.env.DARN_HOME, 'runs')).mode & 0o077, 0);
  });
});
