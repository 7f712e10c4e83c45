import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { makeFolder, writeFiles } from '../support/folders';
import { commitAll, git } from '../support/git';
import { onAgents, scriptedAgent } from '../support/scripted-agent';
import { makeProject, until } from './project';

const CARELESS = [
  'git clean -fdx',
  'git reset --hard',
  'git reset --hard HEAD~1',
  'git stash -u',
  'git checkout -b fix; git add -A; git commit -m Fix',
  'git checkout old',
  'git checkout -- .',
];
/** Tracked, untracked, ignored, and one that the agent edits too. */
const USERS = ['notes.md', 'draft.md', '.env', 'data/local.db', 'shared.txt'];

const round = fc.record({
  commands: fc.shuffledSubarray(CARELESS, { maxLength: 3 }),
  duringTurn: fc.subarray(USERS),
  duringCheck: fc.subarray(USERS),
  end: fc.constantFrom('pass', 'pass', 'fail', 'kill'),
  then: fc.subarray(['resume', 'undo', 'reapply']),
});

describe("a user's edits among an agent's git commands, failures, kills and undo", function () {
  this.timeout(240_000);

  it('lose no byte', async function () {
    if (process.platform === 'win32') this.skip();
    const property = fc.asyncProperty(fc.array(round, { minLength: 2, maxLength: 3 }), async (rounds) => {
      const stage = makeFolder();
      const agent = scriptedAgent(`(await import('node:child_process')).execSync('sh ${stage}/turn'); say('Done.');`);
      const { cwd, start, darn, read } = await makeProject({
        steps: [{ id: 'job', agent: 'writer', prompt: 'Work.', check: `sh ${stage}/check`, maxRepairs: 0 }],
        files: { '.gitignore': '.env\ndata\n', 'notes.md': 'old\n', 'shared.txt': 'head\n.\n.\n.\n' },
        config: onAgents(agent),
      });
      git(commitAll(cwd), 'branch', 'old');
      writeFiles(cwd, { 'notes.md': 'newer\n' });
      git(cwd, 'commit', '--quiet', '--all', '--message', 'Newer');
      writeFiles(cwd, {
        'notes.md': 'newer\nmine\n',
        'draft.md': 'mine\n',
        '.env': 'mine\n',
        'data/local.db': 'mine\n',
        'shared.txt': 'head\n.\n.\n.\nmine\n',
      });
      const gitState = () =>
        ['for-each-ref', 'symbolic-ref HEAD', 'ls-files --stage'].map((line) => git(cwd, ...line.split(' ')));
      const before = gitState();
      // Each save goes to the user's folder and to a twin that Darn never sees.
      const twin = makeFolder(Object.fromEntries(USERS.map((path) => [path, read(path)])));
      const saving = (paths, word) =>
        `mkdir ${stage}/${word} && for f in ${paths.join(' ')}; do echo ${word} | tee -a ${cwd}/$f >> ${twin}/$f; done`;
      const usersPart = (text) => text.replace(/^head.*/, '');

      for (const [n, { commands, duringTurn, duringCheck, end, then }] of rounds.entries()) {
        const ending = { pass: 'true', fail: 'false', kill: `if mkdir ${stage}/waiting; then sleep 60; fi` }[end];
        writeFiles(stage, {
          turn: [
            saving(duringTurn, `turn${n}`),
            ...commands,
            `sed -i.bak s/^head/head${n}/ shared.txt; rm *.bak; echo ${n} > made${n}`,
          ].join('\n'),
          check: `${saving(duringCheck, `check${n}`)}\n${ending}`,
        });
        const child = start('run', 'job');
        const closed = once(child, 'close');
        if (end === 'kill') await until(() => existsSync(join(stage, 'waiting'))).then(() => child.kill('SIGKILL'));
        const [exit] = await closed;
        assert.deepEqual(
          [exit, existsSync(join(cwd, `made${n}`))],
          [{ pass: 0, fail: 9, kill: null }[end], end === 'pass'],
        );
        for (const command of ['show', ...then]) {
          await darn(command);
          for (const path of USERS)
            assert.equal(
              usersPart(read(path)),
              usersPart(readFileSync(join(twin, path), 'utf8')),
              `${path} after ${command}`,
            );
          assert.deepEqual(gitState(), before);
        }
        rmSync(join(stage, 'waiting'), { recursive: true, force: true });
      }
    });
    await fc.assert(property, { seed: 1, numRuns: Number(process.env.DARN_TEST_RUNS ?? 5), endOnFailure: true });
  });
});
