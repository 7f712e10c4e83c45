import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { instructionsFor } from '../../../src/core/workspace/instructions';
import { projectDomains } from '../../../src/core/workspace/project';
import { findCheckCommand, projectOf } from '../../../src/core/workspace/project-file';
import { makeFolder, type Files } from '../../support/folders';

const node = { 'package.json': '\ufeff{ "scripts": { "test": "mocha" } }' };
const checks: [Files, RegExp][] = [
  [node, /^npm test$/],
  [{ ...node, 'pnpm-lock.yaml': '' }, /^pnpm test$/],
  [{ ...node, 'yarn.lock': '' }, /^yarn test$/],
  [{ 'package.json': '{ "packageManager": "pnpm@9.0.0", "scripts": { "test": "x" } }' }, /^pnpm test$/],
  [{ 'package.json': JSON.stringify({ scripts: { test: 'echo "Error: no test specified" && exit 1' } }) }, /^none$/],
  [{ 'package.json': '{', 'go.mod': '' }, /^go test \.\/\.\.\.$/],
  [{ 'pyproject.toml': '[tool.pytest.ini_options]' }, /^python3? -m pytest$/],
  [{ 'tests/test_a.py': '' }, /pytest$/],
  [{ 'Cargo.toml': '' }, /^cargo test$/],
  [{ 'pom.xml': '' }, /^mvn -B test$/],
  [{ Makefile: 'all:\r\ntest: all\r\n' }, /^make test$/],
  [{ Makefile: 'test := 1\n' }, /^none$/],
  [{ 'pytest.ini': '', 'poetry.lock': '' }, /^poetry run python -m pytest$/],
  [{ 'tests/test_a.py': '', 'uv.lock': '' }, /^uv run python -m pytest$/],
  [{ 'pytest.ini': '', 'venv/bin/python': '' }, /^venv.bin.python -m pytest$/],
  [{ 'build.gradle.kts': '', gradlew: '' }, /^\..gradlew test$/],
  [{ 'Shop.csproj': '' }, /^dotnet test$/],
  [{ 'Shop.csproj': '', 'Shop.sln': '' }, /^dotnet test "Shop.sln"$/],
  [{ Gemfile: '', 'spec/a_spec.rb': '' }, /^bundle exec rspec$/],
  [{ 'composer.json': '{}', 'phpunit.xml.dist': '' }, /^vendor.bin.phpunit$/],
  [{ 'deno.json': '{ "test": { "include": [] } }' }, /^deno test$/],
  [{ 'deno.jsonc': '{ "tasks": { "test": "deno test -A" } }' }, /^deno task test$/],
  [
    { 'go.work': 'go 1.22\r\nuse (\r\n\t.\r\n\t./a // why\r\n\t../out\r\n)\r\nuse b/\r\n' },
    /^go test .\/... .\/a\/... .\/b\/...$/,
  ],
  [{ ...node, '.darn/project.yaml': '# nothing yet\n' }, /^npm test$/],
  [{ ...node, '.darn/project.yml': 'check: [tsc, a || b]' }, /^tsc && \(a \|\| b\)$/],
];

describe('a project', () => {
  for (const [files, command] of checks) {
    it(`with ${Object.keys(files)} is checked by ${command}`, () =>
      assert.match(findCheckCommand(makeFolder(files)) ?? 'none', command));
  }

  it("in a Go package's folder is checked there", () => {
    const root = makeFolder({ 'go.mod': '', 'pkg/cart/cart.go': '', 'docs/a.md': '' });
    assert.deepEqual(
      ['pkg', 'pkg/cart', 'docs'].map((folder) => findCheckCommand(join(root, folder))),
      ['go test ./...', 'go test ./...', undefined],
    );
  });

  it('may name its own check and setup, and is told what is wrong with them', () => {
    const read = (text: string) => projectOf(makeFolder({ ...node, '.darn/project.yaml': text }));
    assert.deepEqual(read('\ufeffcheck:\r\n  - tsc\r\n  - |\r\n    cd a\r\n    make\r\nsetup: npm ci\r\n'), {
      check: ['tsc', 'cd a\nmake'],
      setup: 'npm ci',
    });
    assert.throws(() => read('setup: x\nchecks: y'), /line 2: Unknown key "checks". Did you mean "check"/);
    assert.throws(() => read('check: ! grep x'), /line 1: A value that starts with ! must be in quotes/);
    assert.throws(() => read('check: true'), /must be text: put it in quotes/);
    assert.throws(() => read('check: []'), /"check" must not be empty/);
  });

  it('has domains', () => {
    assert.deepEqual(projectDomains(makeFolder({ ...node, 'src/a.ts': '', 'go.mod': '' })), [
      'typescript',
      'javascript',
      'node',
      'go',
    ]);
  });

  it('has instructions, the nearest last', () => {
    const root = makeFolder({ 'AGENTS.md': '\ufeffTop\r\n', 'a/agents.md': 'Near', 'b/AGENTS.md': 'x'.repeat(1e5) });
    const texts = (path?: string) => instructionsFor(root, path).map(({ text }) => text);
    assert.deepEqual([texts(), texts('a/deep/x.ts')], [['Top'], ['Top', 'For files in a/:\nNear']]);
    assert.deepEqual(
      instructionsFor(root, 'b/x.ts').map(({ isCut }) => isCut),
      [false, true],
    );
  });

  it('takes no instructions from a link to a secret', () => {
    const root = makeFolder({ '.env': 'private' });
    symlinkSync('.env', join(root, 'AGENTS.md'));
    assert.deepEqual(instructionsFor(root), []);
  });
});
