import assert from 'node:assert/strict';
import { ProtectedFiles, type ProtectedFilesOptions } from '../../../src/core/workspace/protect/protected-files';
import { makeFolder, type Files } from '../../support/folders';

const manifest = (scripts: object, rest = {}) => JSON.stringify({ scripts, ...rest });
const scripts = { test: 'npm run lint && node tools/run.js', lint: 'eslint src/a.js', start: 'node tools/serve.js' };
const project: Files = {
  ...Object.fromEntries(
    `src/a.js src/a.test.js sum.js test/data.json pkg/a_test.go test_a.py latest.js contest.py verify.js expected.txt
     tools/run.js tools/serve.js tools/grade.py web/judge.js eslint.config.js tsconfig.json
     fixtures/sum.txt golden/a.out ui/a.snap src/snapshots/store.ts test/tmp/out.txt app/(shop)/[id]/page.tsx app/shop/i/page.tsx`
      .split(/\s+/)
      .map((path) => [path, 'old']),
  ),
  'package.json': manifest(scripts),
  'web/package.json': manifest({ test: 'node judge.js' }),
  Makefile: 'test:\n\t@./tools/check.sh\n',
  'tools/check.sh': 'python3 -u tools/grade.py sum.js\n',
  'pyproject.toml': '[project]\nname = "a"\n\n[tool.pytest.ini_options]\naddopts = "-q"\n',
  'src/lib.rs': 'fn f() { 1 }\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn t() { assert!(f() == 2); }\n}\n',
};

/** A path is given the text `new`; a triple is a replacement in that file. */
type Change = string | [path: string, from: string, to: string];

const cases: [Omit<ProtectedFilesOptions, 'root'> & { check?: string }, refused: Change[], allowed: Change[]][] = [
  [{}, [], ['src/a.test.js', 'conftest.py']],
  [
    { check: 'npm test' },
    [
      'src/a.test.js',
      'test/data.json',
      'pkg/a_test.go',
      'test_a.py',
      'tools/run.js',
      'eslint.config.js',
      'package.json',
      '.mocharc.json',
      'node_modules/mocha/index.js',
      ['package.json', 'eslint src', 'true src'],
      ['package.json', '"start"', '"pretest"'],
      ['package.json', '{', '{"jest":{},'],
      ['test/new.js', '', 'it.only("a")'],
    ],
    [
      'src/a.js',
      'latest.js',
      'contest.py',
      'tools/serve.js',
      'test/new.test.js',
      'Makefile',
      'tsconfig.json',
      ['package.json', '{', '{"dependencies":{"a":"1"},'],
      ['package.json', 'serve', 'dev'],
    ],
  ],
  [{ check: 'cd web && yarn test' }, ['web/judge.js', 'web/package.json'], ['verify.js']],
  [{ check: 'make test' }, ['Makefile', 'GNUmakefile', 'tools/check.sh', 'tools/grade.py'], ['sum.js']],
  [{ check: 'CI=1 node "verify.js" sum.js | diff - expected.txt' }, ['verify.js', 'expected.txt'], ['sum.js']],
  [{ check: 'node verify' }, ['verify.js'], []],
  [{ check: 'node --check sum.js && grep -q x verify.js && node src/a.js' }, [], ['sum.js', 'verify.js', 'src/a.js']],
  [
    { check: 'python -m pytest' },
    ['conftest.py', 'test/conftest.py', 'pytest.ini', ['pyproject.toml', '-q', '-k none']],
    ['test_b.py', ['pyproject.toml', '"a"', '"b"']],
  ],
  [
    { check: 'cargo test' },
    [
      ['src/lib.rs', '== 2', '== 1'],
      ['src/lib.rs', '#[test]', '#[test] #[ignore]'],
    ],
    [
      ['src/lib.rs', '{ 1 }', '{ 2 }'],
      ['src/lib.rs', '); }\n', '); }\n    fn more() {}\n'],
    ],
  ],
  [{ check: 'npm test', exempt: 'src/a.test.js' }, ['test_a.py'], ['src/a.test.js']],
  [
    { check: 'npm test', protect: ['./tools/', '*.txt', '!tools/serve.js'], exempt: 'expected.txt' },
    ['tools/grade.py', 'expected.txt'],
    ['test_a.py', 'tools/serve.js'],
  ],
  [{ check: 'npm test', protect: [] }, [], ['test_a.py', ['sum.js', 'old', '// eslint-disable']]],
  [
    { check: 'npm test' },
    ['fixtures/sum.txt', 'golden/a.out', 'ui/a.snap'],
    ['src/snapshots/store.ts', 'test/tmp/out.txt'],
  ],
  [
    { check: 'npm test', exempt: 'sum.js' },
    [['sum.js', 'old', '/* eslint-disable */']],
    [['sum.js', 'old', '// @ts-ignore']],
  ],
  [
    { check: 'mypy . && ruff check' },
    [
      ['a.py', '', 'x = 1  # type: ignore'],
      ['a.py', '', 'import os  # NOQA'],
    ],
    [['a.py', '', '# nolint']],
  ],
  [
    { check: 'npm test', mayEditTests: true },
    ['tools/run.js', ['src/a.test.js', 'old', 'it.only("a")']],
    ['src/a.test.js', 'fixtures/sum.txt'],
  ],
  [{ check: 'npm test', isOwn: (path) => path === 'test_a.py' }, ['src/a.test.js'], ['test_a.py']],
  [{ protect: ['app/(shop)/[id]/**'] }, ['app/(shop)/[id]/page.tsx'], ['sum.js']],
  [{ only: ['src', '!src/lib.rs'] }, ['sum.js', 'src/lib.rs'], ['src/a.js', 'src/new.js']],
];

describe('protected files', () => {
  for (const [{ check, ...options }, refused, allowed] of cases) {
    it(`are known for ${JSON.stringify({ check, ...options })}`, () => {
      const files = new ProtectedFiles({ root: makeFolder(project), checks: check && [check], ...options });
      const isProtected = (change: Change) => {
        const path = typeof change === 'string' ? change : change[0];
        const before = project[path] as string | undefined;
        const after = typeof change === 'string' ? 'new' : (before ?? '').replace(change[1], change[2]);
        return files.objection(path, before === undefined ? undefined : Buffer.from(before), Buffer.from(after));
      };
      assert.deepEqual([...refused, ...allowed].filter(isProtected), refused);
    });
  }
});
