import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, openSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { makeFolder, readTree, writeFiles } from '../support/folders';
import { commitAll, git } from '../support/git';
import { fileOf, inOneTurn, migrate, migrating, oldFiles } from '../support/migration';
import { CLI, finished, makeProject, type Project, until } from './project';

const FILES = 8;

/** Writes, moves, deletes, links and changes modes, slowly enough for a kill to land between. */
const TOUCH = `n=$(basename "$1" .txt)
echo "touched" >> "$1"; sleep 0.01
mkdir -p made/$n; mv extra/$n made/$n/moved; sleep 0.01
chmod 750 "$1"; ln -s moved made/$n/link
`;

/** Each unit adds a line through a tool, a command and its check, so work that is done twice shows. */
async function batchThatWrites(step: object) {
  const extras = Object.fromEntries(Array.from({ length: FILES }, (_, n) => [`extra/${n}`, `extra ${n}\n`]));
  const project = await makeProject({
    steps: [{ ...migrate, concurrency: 4, allow: 'sh touch.sh', check: 'sed -i s/new/NEW/ {{file.path}}', ...step }],
    files: { ...oldFiles(FILES), ...extras, 'touch.sh': TOUCH },
    script: inOneTurn((request) => [
      ['read_file', { path: fileOf(request) }],
      ['edit_file', { path: fileOf(request), old_text: 'old', new_text: 'new\nold' }],
      ['run_command', { command: `sh touch.sh ${fileOf(request)}` }],
    ]),
  });
  chmodSync(join(project.cwd, 'extra/1'), 0o600);
  return project;
}

/** Kills the command a little after it has printed so many events, unless it ends first. */
async function killAfter({ start }: Project, args: string[], [events, delayMs]: [number, number]) {
  const child = start(...args, '--json');
  let seen = 0;
  child.stdout.on('data', (chunk) => {
    seen += chunk.toString().split('\n').length - 1;
    if (seen >= events) setTimeout(() => child.kill('SIGKILL'), delayMs);
  });
  await once(child, 'close');
}

const moments = (seed: number, count: number) =>
  fc.sample(fc.noBias(fc.tuple(fc.integer({ min: 1, max: 70 }), fc.integer({ min: 0, max: 30 }))), {
    seed,
    numRuns: count,
  });
const onceEach = (n: number) => `NEW\nold ${n}\ntouched\n`;

describe('a batch whose commands also write, killed at random', function () {
  this.timeout(240_000);
  before(function () {
    if (process.platform === 'win32') this.skip();
  });

  for (const [seed, isolation] of ['auto', 'auto', 'auto', 'none', 'none', 'none'].entries()) {
    it(`does each unit once when resumed, and is undone byte for byte (isolation: ${isolation}, seed ${seed})`, async () => {
      const project = await batchThatWrites({ isolation });
      const before = readTree(project.cwd);
      for (const [index, moment] of moments(seed, 3).entries())
        await killAfter(project, index ? ['resume'] : ['run', 'job'], moment);
      // With every third seed, undo meets the kill's leavings itself.
      if (seed % 3 > 0) {
        assert.equal((await project.json('resume')).result.status, 'succeeded');
        for (let n = 0; n < FILES; n++) assert.equal(project.read(`src/${n}.txt`), onceEach(n));
      }
      assert.deepEqual((await project.json('undo')).result.problems, []);
      assert.deepEqual(readTree(project.cwd), before);
      await project.darn('doctor', '--free-copies');
      assert.deepEqual(
        readdirSync(project.home, { recursive: true }).filter((path) => /^copies\//.test(path as string)),
        [],
      );
    });
  }

  for (const [seed, concurrency] of [4, 4, 1].entries()) {
    it(`never doubles a commit on a branch (${concurrency} at once, seed ${seed})`, async () => {
      const project = await batchThatWrites({ concurrency });
      const before = readTree(commitAll(project.cwd));
      for (const [index, moment] of moments(seed + 10, 3).entries())
        await killAfter(project, index ? ['resume'] : ['run', 'job', '--branch', 'sweep'], moment);
      assert.equal((await project.json('resume')).result.status, 'succeeded');
      assert.equal(git(project.cwd, 'rev-list', '--count', 'main..sweep'), String(FILES));
      for (let n = 0; n < FILES; n++) assert.equal(`${git(project.cwd, 'show', `sweep:src/${n}.txt`)}\n`, onceEach(n));
      assert.equal((await project.json('undo')).result.branch.removed, FILES);
      assert.deepEqual([readTree(project.cwd), git(project.cwd, 'branch')], [before, '* main']);
    });
  }
});

describe('a run in place that is killed in its check', () => {
  async function killed() {
    const sign = join(makeFolder(), 'checking');
    const project = await makeProject({
      steps: [
        {
          id: 'job',
          agent: 'writer',
          prompt: 'Migrate src/0.txt.',
          isolation: 'none',
          check: `if mkdir ${sign}; then sleep 60; fi`,
        },
      ],
      files: {
        ...oldFiles(1),
        'docs/a.md': 'a',
        '.darn/pipelines/look.yaml': 'steps: [{ id: look, run: cat src/0.txt }]',
      },
      script: migrating(),
    });
    commitAll(project.cwd);
    const child = project.start('run', 'job');
    await until(() => existsSync(sign));
    child.kill('SIGKILL');
    await once(child, 'close');
    await sleep(300);
    return project;
  }

  before(function () {
    if (process.platform === 'win32') this.skip();
  });

  it('leaves, on a resume, what the user has moved since', async () => {
    const { cwd, darn } = await killed();
    git(cwd, 'mv', 'docs', 'manual');
    const { exit, stderr } = await darn('resume');
    assert.equal(exit, 0, stderr);
    assert.equal(git(cwd, 'status', '--porcelain'), 'R  docs/a.md -> manual/a.md\n M src/0.txt');
  });

  it('has its unchecked edit put back by the next run, and brought back on request', async () => {
    const { darn, json, read } = await killed();
    const { stdout, stderr } = await darn('run', 'look');
    assert.match(stdout, /old 0/);
    await json('reapply', /darn reapply ([\w-]+)/.exec(stderr)[1]);
    assert.match(read('src/0.txt'), /new 0/);
  });
});

describe('two processes in one folder', function () {
  this.timeout(240_000);

  it('each edit the same 100 files, and every edit that was reported as done is there', async () => {
    const step = (word, concurrency) => ({
      ...migrate,
      prompt: `${migrate.prompt} Add ${word}.`,
      check: `grep -q ${word} {{file.path}}`,
      maxRepairs: 3,
      concurrency,
    });
    const project = await makeProject({
      steps: [step('ash', 4)],
      files: { ...oldFiles(100), '.darn/pipelines/other.yaml': JSON.stringify({ steps: [step('elm', 1)] }) },
      script: inOneTurn((request) => [
        ['read_file', { path: fileOf(request) }],
        [
          'edit_file',
          { path: fileOf(request), old_text: 'old', new_text: `${/Add (\w+)\./.exec(request.raw)[1]}\nold` },
        ],
      ]),
    });
    const runs = await Promise.all([project.json('run', 'job'), project.json('run', 'other')]);
    assert.deepEqual(
      runs.map(({ result }) => result.steps[0].done),
      [100, 100],
    );
    for (let n = 0; n < 100; n++)
      assert.deepEqual(project.read(`src/${n}.txt`).split('\n').sort(), ['', 'ash', 'elm', `old ${n}`]);
  });
});

describe('a process on a machine that misbehaves', () => {
  before(function () {
    if (process.platform !== 'linux') this.skip();
  });

  it('counts no time for which it was frozen, and runs no finished command again', async () => {
    const log = join(makeFolder(), 'log');
    const project = await makeProject({
      steps: [{ id: 'once', run: `echo ran >> ${log}; sleep 0.3`, timeoutMs: 4000 }],
    });
    const child = project.start('run', 'job');
    await until(() => existsSync(log));
    child.kill('SIGSTOP');
    await sleep(4500);
    child.kill('SIGCONT');
    assert.deepEqual([(await finished(child)).exit, readFileSync(log, 'utf8')], [0, 'ran\n']);
  });

  it('does not exit 0 when its result cannot be written', async () => {
    const { cwd, env } = await makeProject();
    for (const flags of [[], ['--json']]) {
      const child = spawn(process.execPath, [CLI, 'run', 'job', ...flags], {
        cwd,
        env,
        stdio: ['ignore', openSync('/dev/full', 'w'), 'ignore'],
      });
      assert.notEqual((await once(child, 'exit'))[0], 0);
    }
  });

  it('fails a unit whose write the disk refused, whatever its agent says', async () => {
    const { cwd, env, read } = await makeProject({
      steps: [{ id: 'job', agent: 'writer', prompt: 'Grow a.txt.', maxRepairs: 0 }],
      files: { 'a.txt': 'old\n', 'locked/b.txt': 'old\n' },
      script: inOneTurn(() => [
        ['write_file', { path: 'locked/new.txt', content: 'new\n' }],
        ['write_file', { path: 'c.txt', content: 'new\n' }],
      ]),
    });
    const { exit, stdout } = await withReadOnly(join(cwd, 'locked'), ['run', 'job', '--json'], { cwd, env });
    assert.deepEqual(
      [exit, /disk refused/.test(stdout), existsSync(join(cwd, 'c.txt')), read('a.txt')],
      [9, true, false, 'old\n'],
    );
  });

  it('says that a folder is read-only when undo meets one, and undoes later from a subfolder with a broken configuration', async () => {
    const { cwd, env, home, json, read } = await makeProject({
      steps: [{ id: 'job', run: 'echo new > locked/b.txt' }],
      files: { 'locked/b.txt': 'old\n' },
    });
    await json('run', 'job');
    const { exit, stdout } = await withReadOnly(join(cwd, 'locked'), ['undo', '--json'], { cwd, env });
    assert.deepEqual([exit, JSON.parse(stdout).result.problems[0].cause], [9, 'refused']);
    writeFiles(home, { 'config.json': '{ broken' });
    const again = await finished(spawn(process.execPath, [CLI, 'undo'], { cwd: join(cwd, 'locked'), env }));
    assert.deepEqual([again.exit, read('locked/b.txt')], [0, 'old\n']);
  });
});

/** A mount, since permissions do not bind root. */
function withReadOnly(folder: string, args: string[], options: object) {
  return finished(
    spawn('bwrap', ['--dev-bind', '/', '/', '--ro-bind', folder, folder, process.execPath, CLI, ...args], options),
  );
}
