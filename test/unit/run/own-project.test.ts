import assert from 'node:assert/strict';
import { join } from 'node:path';
import { reachOf } from '../../../src/core/workspace/protect/reach';
import { runsTestFiles } from '../../../src/core/workspace/shell/one-test';
import { makeFolder, readFiles } from '../../support/folders';
import { buggy, command, fix, play, read, write, writer } from '../../support/play';

describe("a project's own check", () => {
  const files = { ...buggy, 'package.json': '{ "scripts": { "test": "node --test" } }' };

  it('comes from .darn/project.yaml, and one of its test files may be run with no allow entry', async () => {
    const { result, requests, state } = await play({
      files: { ...files, '.darn/project.yaml': 'check: [node --check add.js, npm test]' },
      steps: [{ ...writer, check: 'auto' }],
      primary: [fix, command('node --test test/add.test.js | tail -n 3'), 'Done.'],
    });
    assert.equal(result.status, 'succeeded');
    assert.deepEqual(state().job.check, ['node --check add.js', 'npm test']);
    assert.match(requests[2].raw, /Exit code 0/);
  });

  it('lets through nothing but its runner, on tests, with options that choose among them', () => {
    const root = makeFolder({ ...files, 'tests/test_a.py': '', 'pkg/a_test.go': '', 'deploy.js': '' });
    const reach = reachOf(root, 'npm test && python3 -m pytest tests && go test ./...');
    const yes = ['node test/add.test.js', 'pytest -xq tests/test_a.py::test_b -k sum', 'go test ./pkg -run TestA'];
    const no = [
      'node --test deploy.js',
      'node -e test/add.test.js',
      'node --test --import=./deploy.js test/add.test.js',
      'node --test ../test/add.test.js',
      'npx jest test/add.test.js',
      'pytest -k -p tests/test_a.py',
      'pytest',
      'go test -exec sh ./pkg',
    ];
    assert.deepEqual(
      [...yes, ...no].filter((line) => runsTestFiles(line.split(' '), reach, root)),
      yes,
    );
  });
});

describe('a package of a monorepo', () => {
  const files = {
    'pnpm-workspace.yaml': '',
    'a/a.js': 'mine\n',
    'b/b.js': 'SIBLING\n',
    'b/.env': 'KEY=hidden-value\n',
  };
  const tool = (name: string, input: object) => ({ tools: [[name, input]] as [string, object][] });

  for (const isolation of ['none', 'copy'] as const) {
    it(`may read the others, but not their secrets, and writes none (isolation: ${isolation})`, async () => {
      const root = makeFolder(files);
      const { result, requests } = await play({
        workspace: join(root, 'a'),
        isolation,
        steps: [writer],
        primary: [
          read('../b/b.js'),
          tool('list_files', { path: '../b' }),
          tool('search', { pattern: 'SIBLING|KEY|mine', path: '..' }),
          read(join(root, 'b/b.js')),
          read('../b/.env'),
          write('../b/b.js', 'changed'),
          write('a.txt', 'new'),
          'Done.',
        ],
      });
      assert.equal(result.status, 'succeeded');
      const answers = requests.slice(1, 7).map(({ raw }) => JSON.parse(raw).messages.at(-1).content);
      assert.deepEqual(answers.slice(1, 3), ['../b/b.js', 'a.js:1: mine\n../b/b.js:1: SIBLING']);
      assert.match(answers.join('\n'), /^[^\n]*SIBLING[^]*is a secret file[^]*is outside the workspace/);
      assert.deepEqual(readFiles(root), { ...files, 'a/a.txt': 'new' });
    });
  }

  it('is no package where nothing above it says so', async () => {
    const root = makeFolder({ 'a/a.js': '', 'b/b.js': 'SIBLING' });
    const primary = [read('../b/b.js'), 'Done.'];
    const { requests } = await play({ workspace: join(root, 'a'), steps: [writer], primary });
    assert.match(requests[1].raw, /is outside the workspace/);
  });
});
