import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { markdownReport } from '../../../src/core/report/markdown';
import { readRun } from '../../../src/core/run/record/history';
import { mergeShards, undoRun } from '../../../src/index';
import { makeFolder, readFiles, writeFiles } from '../../support/folders';
import { commitAll, git, makeRepository } from '../../support/git';
import { fileOf, inOneTurn, migrate, migrating, oldFiles } from '../../support/migration';
import { play } from '../../support/play';

const branch = 'darn/sweep';
const sweep = (workspace, more = {}) => play({ workspace, steps: [migrate], primary: migrating(), branch, ...more });
const commitsOn = (workspace, name = branch) => Number(git(workspace, 'rev-list', '--count', `main..${name}`));
const branches = (workspace) => git(workspace, 'branch', '--format=%(refname:short)').split('\n');

/** A commit of the user's on top of the branch, made without checking it out. */
function commitOnTop(workspace) {
  const commit = git(workspace, 'commit-tree', '-p', branch, '-m', 'Mine', `${branch}^{tree}`);
  git(workspace, 'branch', '--force', branch, commit);
  return commit;
}

describe('a run on a branch', () => {
  for (const concurrency of [1, 3]) {
    it(`commits each unit that passed, ${concurrency} at once, and touches nothing of the user's`, async () => {
      const workspace = makeRepository({ ...oldFiles(5), '.git-hook': '' });
      writeFiles(workspace, { 'src/1.txt': 'stashed\n' });
      git(workspace, 'stash', '--quiet');
      writeFiles(workspace, { 'src/0.txt': 'staged\n', 'src/9.txt': 'old, and untracked\n' });
      git(workspace, 'add', 'src/0.txt');
      const isOwn = ([path]) => !/^\.git\/(objects|(logs\/)?refs\/heads\/darn)\//.test(path);
      const usersOwn = () => Object.entries(readFiles(workspace, 'latin1')).filter(isOwn);
      const before = usersOwn();
      const primary = migrating((file) => (file === 'src/3.txt' ? 'bad' : 'new'));
      const run = await sweep(workspace, { steps: [{ ...migrate, concurrency }], primary });

      assert.deepEqual(usersOwn(), before);
      assert.deepEqual([run.code, run.result.branch.commits], ['run_failed', 4]);
      const changed = git(workspace, 'log', '--format=', '--name-only', `main..${branch}`).split('\n').sort();
      assert.deepEqual(changed, ['src/0.txt', 'src/1.txt', 'src/2.txt', 'src/4.txt']);
      assert.equal(git(workspace, 'show', `${branch}:src/0.txt`), 'new 0');
      assert.deepEqual(run.state().notices, ['The branch starts from HEAD, without your uncommitted changes.']);
    });
  }

  it('says what was asked and what passed, and lets no text become a trailer', async () => {
    const workspace = makeRepository(oldFiles(1));
    const prompt = `Migrate {{file.path}}.\n\n\u001b[2J{{file.text}}\n\nSigned-off-by: Nobody <no@example.com>`;
    const { result } = await sweep(workspace, { steps: [{ ...migrate, prompt }] });
    assert.equal(
      git(workspace, 'log', '-1', '--format=%an%n%B', branch),
      `Test\nMigrate src/0.txt.\n\nAsked:\n    Migrate src/0.txt.\n\n    <file.text>\n\n    Signed-off-by: Nobody <no@example.com>\n\n` +
        `Passed:\n    grep -q new 'src/0.txt'\n\nDarn-Run: ${result.runId}\nDarn-Step: migrate\n`,
    );
  });

  it("checks the branch's code with the user's installed packages, and commits moves, modes and line endings as git would", async () => {
    const workspace = makeRepository({
      '.gitignore': 'node_modules\n',
      '.gitattributes': '*.txt text eol=crlf\n',
      'packages/a/index.js': "module.exports = 'old';\n",
      'a.txt': 'text\r\n',
      'gone.txt': 'text\r\n',
    });
    writeFiles(workspace, { 'node_modules/tool/index.js': '' });
    symlinkSync('../packages/a', join(workspace, 'node_modules/a'));
    const run = `sed -i s/old/new/ packages/a/index.js && mv a.txt b.txt && rm gone.txt && chmod +x b.txt`;
    const check = `node -e "require('tool'); process.exit(+(require('a') !== 'new'))" && grep -q "$(printf '\\r')" b.txt`;
    assert.equal((await sweep(workspace, { steps: [{ run, check }] })).result.status, 'succeeded');
    assert.equal(
      git(workspace, 'ls-tree', '--format=%(objectmode) %(objectsize) %(path)', branch, 'b.txt'),
      '100755 5 b.txt',
    );
    assert.equal(
      git(workspace, 'diff', '--name-status', '--no-renames', 'main', branch),
      'D\ta.txt\nA\tb.txt\nD\tgone.txt\nM\tpackages/a/index.js',
    );
    assert.equal(git(workspace, 'status', '--porcelain'), '');
  });

  it('works from a subfolder, and gives a plan one commit', async () => {
    const top = makeRepository({ 'app/a.txt': 'old\n', 'other.txt': '' });
    const plan = JSON.stringify({ steps: ['one', 'two'].map((id) => ({ id, task: `Make ${id}.txt`, needs: [] })) });
    const writer = inOneTurn(({ raw }) => [
      ['write_file', { path: /Your part: Make (\w+\.txt)/.exec(raw)[1], content: 'x' }],
    ]);
    const primary = (request) => (request.number === 1 ? plan : writer(request));
    await sweep(join(top, 'app'), { steps: [{ agent: 'planner', prompt: 'Make two files.' }], primary });
    assert.equal(
      git(top, 'log', '--format=%s', '--name-only', `main..${branch}`),
      'Make two files.\n\napp/one.txt\napp/two.txt',
    );
  });

  it('signs as the user does, runs no hook, and says so', async () => {
    const [workspace, keys] = [makeRepository(oldFiles(1)), makeFolder()];
    writeFiles(keys, {
      sign: `#!/bin/sh\ncat >/dev/null\nprintf '\\n[GNUPG:] SIG_CREATED \\n' >&2\nprintf -- '-----BEGIN PGP SIGNATURE-----\\nsigned\\n-----END PGP SIGNATURE-----\\n'\n`,
    });
    writeFiles(workspace, { '.git/hooks/pre-commit': '#!/bin/sh\nexit 1\n' });
    for (const file of [join(keys, 'sign'), join(workspace, '.git/hooks/pre-commit')]) chmodSync(file, 0o755);
    git(workspace, 'config', 'commit.gpgSign', 'true');
    git(workspace, 'config', 'gpg.program', join(keys, 'sign'));
    const run = await sweep(workspace);
    assert.match(git(workspace, 'cat-file', 'commit', branch), /^gpgsig -----BEGIN/m);
    assert.match(run.state().notices.join(), /pre-commit hook does not run/);
  });

  const refusals = {
    'an existing name': ['output_exists', (workspace) => git(workspace, 'branch', branch)],
    'a name under an existing one': ['output_exists', (workspace) => git(workspace, 'branch', 'darn')],
    'no repository': ['not_found', (workspace) => execFileSync('rm', ['-rf', join(workspace, '.git')])],
    'no commit': ['not_found', (workspace) => git(workspace, 'switch', '--quiet', '--orphan', 'empty')],
    'no identity': ['dependency_missing', (workspace) => git(workspace, 'config', 'user.name', '')],
    'signing that fails': [
      'dependency_missing',
      (workspace) =>
        git(workspace, 'config', 'commit.gpgSign', 'true') + git(workspace, 'config', 'gpg.program', 'false'),
    ],
    "a check that names the user's files": [
      'validation_error',
      (workspace) =>
        writeFiles(workspace, { 'package.json': JSON.stringify({ main: `${workspace}/src` }) }) ??
        git(workspace, 'add', '.'),
    ],
  };
  for (const [what, [code, prepare]] of Object.entries(refusals)) {
    it(`refuses ${what} before any call`, async () => {
      const workspace = makeRepository(oldFiles(1));
      (prepare as (folder: string) => unknown)(workspace);
      await assert.rejects(sweep(workspace, { primary: () => assert.fail('called') }), { code });
    });
  }

  it('refuses a name that git would not take, or would take for another', async () => {
    const workspace = makeRepository(oldFiles(1));
    for (const name of ['a b', '--force', 'a..b', '@{-1}', 'HEAD', ''])
      await assert.rejects(sweep(workspace, { branch: name }), { code: 'validation_error' });
  });

  it('frees its name if it came to nothing, and makes the branch again on resume', async () => {
    const workspace = makeRepository(oldFiles(1));
    let word = 'bad';
    const run = await sweep(workspace, { primary: migrating(() => word) });
    assert.deepEqual(branches(workspace), ['main']);
    word = 'new';
    await run.resume();
    assert.equal(commitsOn(workspace), 1);
  });

  it("resumes on top of the user's own commit, but not while the branch is checked out or gone", async () => {
    const workspace = makeRepository(oldFiles(3));
    const run = await sweep(workspace, { limit: 1 });
    git(workspace, 'switch', '--quiet', branch);
    await assert.rejects(run.resume(), /is checked out/);
    await assert.rejects(undoRun({ workspace }), /is checked out/);
    git(workspace, 'switch', '--quiet', 'main');
    const mine = commitOnTop(workspace);
    git(workspace, 'branch', '--quiet', '-D', branch);
    await assert.rejects(run.resume(), /has been deleted/);
    git(workspace, 'branch', branch, mine);
    assert.equal((await run.resume({ limit: undefined })).status, 'succeeded');
    assert.deepEqual([commitsOn(workspace), git(workspace, 'rev-parse', `${branch}~2`)], [4, mine]);

    const undone = await undoRun({ workspace });
    assert.deepEqual(undone.branch, { name: branch, removed: 2, left: 1, isDeleted: false });
    assert.deepEqual(
      [undone.error.code, git(workspace, 'rev-parse', branch), run.state().undone],
      ['run_failed', mine, false],
    );
  });

  it("sees a submodule and leaves it one, honours all of git's ignores, and names new files", async () => {
    const workspace = makeFolder({ 'lib/five': '5', '.gitmodules': '[submodule "lib"]\npath = lib\nurl = ./lib\n' });
    commitAll(join(workspace, 'lib'));
    commitAll(workspace);
    git(workspace, 'config', 'core.excludesFile', join(makeFolder({ ignores: '*.scratch\n' }), 'ignores'));
    const steps = [
      { id: 'good', run: 'cp lib/five copied; touch a.scratch' },
      { id: 'bad', needs: 'good', run: 'echo 6 > lib/five', maxRepairs: 0 },
    ];
    const run = await play({ workspace, steps, branch });
    assert.equal(git(workspace, 'diff', '--name-only', 'main', branch), 'copied');
    assert.match(run.result.error.message, /lib\/five is in the submodule lib/);
    assert.match(run.state().notices.join(), /new files: copied\./);
  });

  it('stops when the user checks the branch out under it, and catches up later', async () => {
    const workspace = makeRepository(oldFiles(3));
    const answer = migrating();
    const primary = async (request) => {
      while (request.number === 3 && commitsOn(workspace) === 0) await sleep(10);
      if (request.number === 3) git(workspace, 'switch', '--quiet', branch);
      return answer(request);
    };
    const run = await sweep(workspace, { primary });
    assert.deepEqual([run.code, git(workspace, 'status', '--porcelain')], ['session_unavailable', '']);
    git(workspace, 'switch', '--quiet', 'main');
    assert.deepEqual([(await run.resume()).status, commitsOn(workspace)], ['succeeded', 3]);
  });

  it('is undone by deleting the branch, with the files left alone', async () => {
    const workspace = makeRepository(oldFiles(2));
    const run = await sweep(workspace);
    writeFiles(workspace, { 'src/0.txt': 'new 0\n' });
    await assert.rejects(undoRun({ workspace, paths: ['src/0.txt'] }), /is on a branch/);
    assert.equal((await undoRun({ workspace })).branch.isDeleted, true);
    assert.deepEqual([branches(workspace), run.files()['src/0.txt'], run.state().undone], [['main'], 'new 0\n', true]);
  });
});

describe('merging shards', () => {
  async function shards(more = {}, files = {}) {
    const workspace = makeRepository({ ...oldFiles(6), ...files });
    for (const index of [1, 2]) await sweep(workspace, { branch: `s${index}`, shard: { index, count: 2 }, ...more });
    return workspace;
  }

  it('joins them, checks every file on the whole, and reports on all', async () => {
    const log = join(makeFolder(), 'log');
    const steps = [{ ...migrate, check: [migrate.check, `grep -l new src/* | wc -l >> ${log}`] }];
    const workspace = await shards({ steps, primary: migrating((file) => (/[45]/.test(file) ? 'bad' : 'new')) });
    const result = await mergeShards({ workspace, shards: ['s1', 's2'], branch: 'all' });
    assert.deepEqual([result.status, result.steps.map(({ done }) => done)], ['succeeded', [4, 1]]);
    assert.equal(readFileSync(log, 'utf8').trim().split(/\s+/).at(-1), '4');
    assert.deepEqual([commitsOn(workspace, 'all'), git(workspace, 'status', '--porcelain')], [5, '']);
    const report = markdownReport(readRun(workspace));
    for (const told of [/6 listed/, /4 passed grep -q new/, /2 files: The check failed/, /solved 4 of 6/])
      assert.match(report, told);
  });

  it('leaves no branch if the whole fails where each part passed', async () => {
    const workspace = await shards({ steps: [{ ...migrate, check: 'test $(grep -l new src/* | wc -l) -le 3' }] });
    const result = await mergeShards({ workspace, shards: ['s1', 's2'], branch: 'all' });
    assert.deepEqual([result.error.code, branches(workspace)], ['run_failed', ['main', 's1', 's2']]);
  });

  it('names the files of a clash, a missing shard and a report that is none', async () => {
    const primary = inOneTurn((request) => [
      ['read_file', { path: 'index' }],
      ['write_file', { path: 'index', content: fileOf(request) }],
    ]);
    const workspace = await shards({ steps: [{ ...migrate, check: 'true' }], primary }, { index: '' });
    const merge = (...names) => mergeShards({ workspace, shards: names, branch: 'all' });
    await assert.rejects(merge('s1', 's2'), /clashes with another in index\./);
    await assert.rejects(merge('s2'), /Shard 1 of 2 is missing/);
    await assert.rejects(merge('main'), /Nothing says which check/);
    writeFiles(workspace, { 'other.json': '{"a":' });
    await assert.rejects(merge('other.json'), { code: 'unsupported_format' });
    assert.ok(!existsSync(join(workspace, '.git/refs/heads/all')));
  });
});
