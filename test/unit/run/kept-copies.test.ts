import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { relocated } from '../../../src/core/workspace/checkout/checkout';
import { freeKeptCopies, listKeptCopies } from '../../../src/core/workspace/checkout/copy/slots';
import { makeFolder, readFiles, readTree, writeFiles } from '../../support/folders';
import { commitAll, git, makeRepository } from '../../support/git';
import { command, play, write, writer } from '../../support/play';
import { onAgents, scriptedAgent } from '../../support/scripted-agent';

/** Runs a command in a copy, and gives what it printed. */
async function inCopy(workspace, run) {
  const { result } = await play({ workspace, steps: [{ run, isolation: 'copy', maxRepairs: 0 }] });
  return result.steps[0].output.trim();
}

/** An outside agent that runs `line` in a shell. */
function shellAgent(workspace, line, step = {}) {
  const agent = scriptedAgent(`(await import('node:child_process')).execSync(${JSON.stringify(line)}); say('Done.');`);
  return play({
    workspace,
    steps: [{ ...writer, isolation: 'copy', maxRepairs: 0, ...step }],
    settings: onAgents(agent),
  });
}

describe('a kept copy', () => {
  before(function () {
    if (process.platform !== 'linux') this.skip();
  });

  it('is renewed by difference, and keeps nothing of earlier work but a build folder', async () => {
    const workspace = makeFolder({
      '.gitignore': 'out\ntarget\n',
      a: '1',
      b: '1',
      'out/same': '1',
      'out/new': '1',
      'out/gone': '1',
      'node_modules/x/i': '1',
    });
    const identities = 'stat -c "%i %z" b out/same';
    const first = await inCopy(workspace, identities);
    await inCopy(
      workspace,
      'echo 9 | tee a c out/made node_modules/x/i; mkdir target; touch target/CACHEDIR.TAG; exit 1',
    );
    writeFiles(workspace, { 'out/new': '2' });
    rmSync(join(workspace, 'out/gone'));
    const files = await inCopy(workspace, 'grep -rc "" . | cut -d: -f1 | sort | xargs; cat a out/new node_modules/x/i');
    assert.equal(files, './.gitignore ./a ./b ./node_modules/x/i ./out/new ./out/same ./target/CACHEDIR.TAG\n121');
    assert.equal(await inCopy(workspace, identities), first);

    const [{ original, folder }, ...others] = await listKeptCopies();
    assert.deepEqual([original, others, await freeKeptCopies(1e6)], [workspace, [], 0]);
    assert.deepEqual([(await freeKeptCopies(1)) > 0, existsSync(folder)], [true, false]);
  });

  it('lies under no hidden folder, where only its user can read it', async () => {
    process.env.DARN_HOME = join(makeFolder(), '.darn');
    assert.equal(await inCopy(makeFolder(), 'pwd | grep -c "/[.]" || true'), '0');
    const parent = dirname((await listKeptCopies())[0].folder);
    assert.equal(statSync(parent).mode & 0o77, 0);
    rmSync(parent, { recursive: true });
  });

  it('holds the whole repository around a package, with what git needs from .git', async () => {
    const top = makeFolder({
      '.gitignore': 'node_modules\n',
      '.gitattributes': '*.txt filter=crypt\n',
      'packages/a/a.txt': 'a',
      'packages/b/b.txt': 'b',
      'node_modules/.keep': '',
    });
    symlinkSync('../packages/a', join(top, 'node_modules/a'));
    commitAll(top);
    writeFiles(top, { '.git/git-crypt/key': '' });
    git(top, 'config', 'filter.crypt.clean', 'cat "$(git rev-parse --git-dir)/git-crypt/key" -');
    git(top, 'config', 'filter.crypt.required', 'true');
    const line =
      'echo new > a.txt; echo lost > ../../top.txt; cat ../b/b.txt ../../node_modules/a/a.txt; git diff --name-only';
    assert.equal(await inCopy(join(top, 'packages/a'), line), 'bnew\npackages/a/a.txt');
    assert.equal(git(top, 'status', '--porcelain'), ' M packages/a/a.txt');
  });

  it('does not write through a link into packages', async () => {
    const [workspace, shared] = [makeFolder(), makeFolder({ 'x/i': '1' })];
    symlinkSync(shared, join(workspace, 'node_modules'));
    assert.equal(await inCopy(workspace, 'cat node_modules/x/i; rm -r node_modules/x'), '1');
    const linked = makeFolder({ 'node_modules/.keep': '' });
    symlinkSync(join(shared, 'x'), join(linked, 'node_modules/x'));
    symlinkSync(join(shared, 'x/i'), join(linked, '.env'));
    writeFiles(linked, { '.gitignore': '.env' });
    assert.equal(await inCopy(linked, 'cat .env node_modules/x/i; echo 2 | tee .env node_modules/x/i'), '112');
    assert.deepEqual(readFiles(shared), { 'x/i': '1' });
  });

  it("leaves no editable install of the user's pointing at it", async () => {
    const [workspace, venv] = [makeFolder({ 'src/word.py': '' }), makeFolder()];
    execSync(`python3 -m venv --without-pip "${venv}"`);
    const file =
      execSync(`"${venv}/bin/python" -c "import site; print(site.getsitepackages()[0])"`).toString().trim() +
      '/word.pth';
    await inCopy(workspace, `"${venv}/bin/python" -c "import os; open('${file}', 'w').write(os.path.abspath('src'))"`);
    assert.equal(readFileSync(file, 'utf8'), join(workspace, 'src'));
  });

  const CARELESS = {
    'git reset --hard; git clean -fdx; git stash -u': {},
    'git checkout -b mine; git config user.name Me; git commit --allow-empty -am Mine': {},
    'git reset --hard HEAD~1; sed -i s/5/five/ notes': { notes: 'one\n2\n3\n4\nfive\n' },
    'rm draft; mkdir .claude; echo {} > .claude/settings.json; echo 2 > node_modules/x': { draft: undefined },
  };
  for (const [line, outcome] of Object.entries(CARELESS)) {
    it(`keeps the user's work from an agent's ${line}`, async () => {
      const workspace = makeRepository({ '.gitignore': '.env\nnode_modules\n', notes: '1\n2\n3\n4\n5\n' });
      writeFiles(workspace, { notes: 'one\n2\n3\n4\n5\n', draft: 'mine', '.env': 'A=1', 'node_modules/x': '1' });
      writeFiles(workspace, { 'own.local': 'mine' });
      mkdirSync(join(workspace, 'empty'));
      git(workspace, 'config', 'core.excludesFile', join(makeFolder({ ignores: '*.local' }), 'ignores'));
      const look = () => [readTree(workspace), git(workspace, 'for-each-ref'), git(workspace, 'config', 'user.name')];
      const expected = makeFolder();
      execSync(`cp -a "${workspace}/." .`, { cwd: expected });
      for (const [path, text] of Object.entries({ ...outcome, fix: 'done\n' })) {
        if (text) writeFiles(expected, { [path]: text });
        else rmSync(join(expected, path));
      }
      const [, ...state] = look();
      const run = await shellAgent(workspace, `${line}; echo done > fix`, {
        check: 'grep -q 1 .env && grep -q 1 node_modules/x',
      });
      assert.deepEqual([run.code, look()], [undefined, [readTree(expected), ...state]]);
    });
  }

  it("lets no pass rest on an agent's edit to installed packages", async () => {
    const workspace = makeFolder({ 'node_modules/x': '1' });
    const check = 'grep -q 2 node_modules/x';
    assert.equal((await shellAgent(workspace, 'echo 2 > node_modules/x', { check })).code, 'run_failed');
    const run = await play({
      workspace,
      steps: [{ ...writer, check, maxRepairs: 0 }],
      primary: [write('node_modules/y', '2')],
    });
    assert.deepEqual(run.files(), { 'node_modules/x': '1' });
  });

  it('shows the work of a running unit', async () => {
    const drafts = [];
    const onEvent = (_, state) =>
      drafts.push(
        state.steps
          .get('job')
          .units.get('')
          ?.draft?.map(({ path }) => path)
          .join(),
      );
    await play({
      steps: [{ ...writer, isolation: 'copy', allow: 'touch' }],
      primary: [write('a', ''), command('touch b')],
      onEvent,
    });
    assert.deepEqual([[...new Set(drafts)], drafts.at(-1)], [[undefined, 'a', 'a,b'], undefined]);
  });

  it('is named in place of the workspace, however Windows spells that', () => {
    const text = String.raw`c:\proj\a C:/PROJ/a "C:\\proj\\a" C:\project`;
    assert.equal(relocated(text, 'C:\\proj', 'D:\\x\\y'), String.raw`D:\x\y\a D:/x/y/a "D:\\x\\y\\a" C:\project`);
  });
});

describe('an agent in place', () => {
  it('has the ignored files that it removes brought back, its planted settings removed, and its commit named', async function () {
    if (process.platform === 'win32') this.skip();
    const workspace = makeRepository({ '.gitignore': '.env\n*.local.json\n' });
    writeFiles(workspace, { '.env': 'A=1' });
    const line =
      'git clean -fdx; mkdir .claude; echo {} > .claude/settings.local.json; git commit --allow-empty -m Mine';
    const run = await shellAgent(workspace, line, { isolation: 'none' });
    assert.deepEqual([run.files()['.env'], existsSync(join(workspace, '.claude'))], ['A=1', false]);
    assert.match(run.state().notices.join(), /git reflog.*brought back: \.env/);
  });
});
