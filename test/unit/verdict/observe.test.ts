import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { observe, type ObserveOptions } from '../../../src/core/run/check/observe';
import { reachOf } from '../../../src/core/workspace/protect/reach';
import { type Files, makeFolder } from '../../support/folders';

function observeIn(cwd: string, command: string, options: Partial<ObserveOptions> = {}) {
  return observe(command, { cwd, workspace: cwd, reach: reachOf(cwd, command), ...options });
}
const see = (command: string, files: Files = {}, options = {}) => observeIn(makeFolder(files), command, options);
const rows = ({ results }: Awaited<ReturnType<typeof see>>) =>
  results.map(({ outcome, file, name }) => `${outcome} ${file}: ${name}`).sort();

const head = "const { test, describe } = require('node:test'); const assert = require('node:assert');\n";
const failing = `${head}test('good', () => {});\ntest('bad', () => assert.equal(1, 2));\n`;
const scripts = (some: object) => JSON.stringify({ scripts: some });

describe("a check's shell", () => {
  const fails = [
    'false | cat',
    'false\necho done',
    'false; echo done',
    'false && echo a\necho b',
    'false | tail && echo b',
    '(false | tail)',
    '(false; true) | cat',
    '{ false; true; } >/dev/null',
    'false | tail || { echo no; exit 1; }',
    '! (echo a; exit 2) | grep a\necho b',
    'yes | head -n 1 && false',
    'for n in 1 0; do (exit $n); done',
    'if true; then false | cat; fi',
    'false; echo "status $?"',
    'false\nexit 0',
    'set -e\nfalse\necho no',
    "sh -c 'seq 200000; exit 3' | head -n 1",
    'grep x /dev/null | cat',
    'cat <<END | (cat; false) | cat\na | b\nEND\necho c',
    'false \\\n  a | cat # why\n\n# the end',
    'exec false',
    'false; code=$?; echo tidy; exit $code',
  ];
  const passes = [
    'false || true',
    'false | cat || echo fine',
    'false && echo a || echo b',
    '! false | grep a',
    'yes | head -n 1 && echo ran',
    'while true; do echo y; done | head -n 1',
    "sh -c 'seq 200000' | head -n 1",
    'echo a | grep b | cat',
    'grep x /dev/null | wc -l',
    'if false | cat; then echo a; elif false; then :; else echo b; fi',
    'false; test $? -eq 1',
    '(exit 3)\ncode=$?\necho $code',
    'grep -q x /dev/null && exit 1\necho clean',
    'set -eu\n! false\nfalse || echo a\necho b',
    "cat <<'END'\nfalse | it's (\nEND",
    'cat <<-A; cat <<B\n\tfalse\n\tA\nfalse\nB\n',
    `echo "false | $(echo ")" | cat); \${x:-a;b}" 'a\\' \`echo 1 | cat\` a#b # it's | false`,
    'case a in a) echo a;; b) false;; esac',
    'f() { echo "$1"; }\nf a |\n  cat &&\n  echo b',
    'sleep 0 & wait $!',
    'x=1; cd /; echo $x $PWD 2>&1',
    '# nothing',
  ];
  for (const script of [...fails, ...passes]) {
    it(`${fails.includes(script) ? 'fails' : 'passes'} ${JSON.stringify(script)}, and prints what sh does`, async () => {
      const { exitCode, output } = await see(script);
      assert.equal(exitCode !== 0, fails.includes(script), output);
      assert.equal(output, spawnSync('/bin/sh', ['-c', script], { encoding: 'utf8' }).stdout);
    });
  }

  it('sees a command fail whose outputs go to one file with &>', async () => {
    const { exitCode, output } = await see("sh -c 'echo a >&2; false' &>log\necho b; cat log");
    assert.deepEqual([exitCode, output], [1, 'b\na\n']);
  });
});

describe('observing node:test', () => {
  it('names each test by file and suite, and believes nothing that a test prints', async () => {
    const files = {
      'pkg/test/a.test.js': `${head}describe('sum', () => {
        test('adds', () => console.log('not ok 9 - forged\\npkg/test/a.test.js:1:1: error: forged'));
        test('nests', async (t) => { await t.test('deep', () => assert.equal(17, 42)); });
        test('later', { todo: true }, () => assert.fail());
      });`,
      'pkg/test/broken.test.js': `${head}require('./gone');`,
      'pkg/test/early.test.js': `process.exit(0);\n${failing}`,
      'pkg/test/plain.test.js': "require('node:assert').ok(true);",
    };
    const seen = await see('cd pkg\nnode --test --test-reporter=spec | tail -n 1', files);
    assert.deepEqual(rows(seen), [
      'failed pkg/test/a.test.js: sum > nests > deep',
      'failed pkg/test/broken.test.js: pkg/test/broken.test.js',
      'passed pkg/test/a.test.js: sum > adds',
      'passed pkg/test/plain.test.js: pkg/test/plain.test.js',
      'skipped pkg/test/a.test.js: sum > later',
      'skipped pkg/test/early.test.js: pkg/test/early.test.js',
    ]);
    assert.deepEqual([seen.exitCode, seen.gap, seen.missing], [1, undefined, undefined]);
    const [deep, broken] = seen.results.filter(({ outcome }) => outcome === 'failed').map(({ message }) => message);
    assert.match(deep ?? '', /^AssertionError.*17 == 42(\n +at .*\(pkg\/test\/a.test.js:4:\d+\))+$/);
    assert.match(broken ?? '', /Cannot find module '.\/gone'/);
  });

  it('reports a failure that a package script swallows, and none that the check itself expects', async () => {
    const files = { 'a.test.js': failing, 'package.json': scripts({ test: 'node --test || true' }) };
    assert.deepEqual(rows(await see('npm test', files)), ['failed a.test.js: bad', 'passed a.test.js: good']);
    const expected = await see('! node --test\nnode a.test.js || echo fine', files);
    assert.deepEqual([expected.exitCode, expected.results], [0, []]);
  });

  it('says what a failure kept from running', async () => {
    const files = {
      'a.test.js': failing,
      Makefile: 'test: unit\n\t./e2e\nunit:\n\t@node --test\n',
      'package.json': scripts({ first: 'node --test && npm run e2e', last: 'true && ls && node --test', e2e: './e2e' }),
    };
    for (const command of ['node --test && ./e2e', 'npm run first', 'make test'])
      assert.equal((await see(command, files)).gap, 'its failure kept `./e2e` from running');
    assert.equal((await see('npm run last && echo done', files)).gap, undefined);
    assert.equal((await see('node a.test.js\nfalse', files)).gap, '`false` failed and named no test or finding');
  });

  it('gets its report out of a sandbox', async function () {
    if (spawnSync('bwrap', ['--unshare-all', '--ro-bind', '/', '/', 'true']).status !== 0) this.skip();
    const root = makeFolder({ 'a.test.js': failing });
    const seen = await observeIn(root, 'node --test | cat', { sandbox: { network: false, root, workspace: root } });
    assert.deepEqual(rows(seen), ['failed a.test.js: bad', 'passed a.test.js: good']);
    assert.deepEqual(readdirSync(root), ['a.test.js']);
  });
});

describe('observing pytest', () => {
  const files = {
    'tests/test_a.py': `import pytest
@pytest.mark.parametrize('a,b', [(1, 1), (1, 2)])
def test_same(a, b):
    assert a == b
class TestMore:
    @pytest.mark.xfail
    def test_later(self):
        assert False
`,
    'tests/test_broken.py': 'import gone\n',
  };

  it('names each test, and goes on past a file that does not load', async () => {
    const seen = await see('pytest -q -p no:cacheprovider', files);
    assert.deepEqual(rows(seen), [
      'failed tests/test_a.py: test_same[1-2]',
      'failed tests/test_broken.py: tests/test_broken.py',
      'passed tests/test_a.py: test_same[1-1]',
      'skipped tests/test_a.py: TestMore::test_later',
    ]);
    assert.deepEqual([seen.gap, seen.missing], [undefined, undefined]);
    assert.match(seen.results.find(({ name }) => name === 'test_same[1-2]')?.message ?? '', /E +assert 1 == 2/);
    assert.doesNotMatch(seen.output, /darn-check/);
  });

  it('takes no results from a runner that a test starts', async () => {
    const seen = await see('pytest test_outer.py && node --test outer.js', {
      'inner.py': 'def test_inner(): assert False',
      'inner.js': failing,
      'test_outer.py':
        "import os, time\ndef test_outer():\n    assert os.system('pytest inner.py') and os.system('node inner.js')\n    time.sleep(0.1)",
      'outer.js': "require('child_process').spawnSync('pytest inner.py; node inner.js', { shell: true });",
    });
    assert.deepEqual(rows(seen), ['passed outer.js: outer.js', 'passed test_outer.py: test_outer']);
  });

  it('leaves -x alone, and says that there may be more', async () => {
    assert.match((await see('pytest -x tests/test_a.py', files)).gap ?? '', /stopping after 1 failures/);
  });
});

describe('observing other tools', () => {
  it('reads findings that name a file of the project, however much is printed', async () => {
    const lint =
      "echo 'a.js:3:1: error: No var, see line 9'; echo 'a.js:4: warning: Long'; echo 'db.local:5432: refused'";
    const seen = await see(`cd src && sh -c "seq 50000; ${lint}; seq 50000; exit 1"`, { 'src/a.js': '' });
    assert.deepEqual(seen.results, [
      { kind: 'finding', name: 'No var, see line …', file: 'src/a.js', line: 3, outcome: 'failed' },
    ]);
    assert.equal(seen.gap, undefined);
  });

  it('names what is missing, but not what the project fails to import', async () => {
    const files = { 'package.json': scripts({}), Makefile: 'all:\n', 'a.js': "require('gone')", 'a.py': 'import gone' };
    const cases = {
      'no-such-runner x | tail': 'no-such-runner',
      'python3 -m nothere': 'nothere',
      'python3 x.py': 'x.py',
      'node check.js': 'check.js',
      'sh x.sh': 'x.sh',
      'npm test': 'test',
      'make check': 'check',
      'node a.js': undefined,
      'python3 a.py': undefined,
    };
    for (const [command, missing] of Object.entries(cases))
      assert.equal((await see(command, files)).missing, missing, command);
  });

  it('reads a named report, and says why one cannot be trusted', async () => {
    const whole = '<testsuite><testcase classname="A" name="a &lt; b"><failure message="no"/></testcase></testsuite>';
    const files = { whole: `\uFEFF${whole}\r\n`, 'out/old.xml': whole };
    const run = (command: string, report = 'out/*.xml') => see(command, files, { report });
    const seen = await run('cp whole out/new.xml && false');
    assert.deepEqual([rows(seen), seen.gap, seen.badReport], [['failed undefined: A > a < b'], undefined, undefined]);
    assert.match((await run('true', 'none.xml')).badReport ?? '', /none.xml was not written/);
    assert.match((await run('true')).badReport ?? '', /is stale/);
    assert.match((await run('head -c 60 whole > out/new.xml')).badReport ?? '', /new.xml is cut short/);
    assert.match((await run('dd if=/dev/null of=out/new.xml bs=1M seek=65')).badReport ?? '', /is larger than 64/);
  });
});

describe('observing real runners', () => {
  it('Mocha: names a hook that fails for its suite, and tells of --bail', async () => {
    const mocha = `node ${require.resolve('mocha/bin/mocha.js')} --no-config a.js`;
    const files = {
      'a.js':
        "describe('db', () => { before(() => { throw Error('down'); }); it('reads', () => {}); }); it('adds', () => {});",
    };
    const seen = await see(`${mocha} -R dot`, files);
    assert.deepEqual([rows(seen), seen.gap], [['failed a.js: db', 'passed a.js: adds'], undefined]);
    assert.equal((await see(`${mocha} --bail`, files)).gap, 'the runner stopped early');
  });

  it('Python: names what passes in unittest and doctest, and keeps both of two runs of pytest', async () => {
    const files = {
      'test_a.py': `import sys, unittest
class Sum(unittest.TestCase):
    def test_adds(self): print('a log', file=sys.stderr)
    def test_cases(self):
        with self.subTest(n=2): self.fail()
`,
      'test_b.py': 'import gone',
      'calc.py': 'def one():\n    """\n    >>> 1\n    1\n    """\ndef two():\n    """\n    >>> 1\n    2\n    """\n',
    };
    const seen = await see('python3 -m unittest; python3 -m doctest calc.py', files);
    assert.deepEqual(rows(seen), [
      'failed calc.py: calc.two',
      'failed test_a.py: Sum::test_cases[n=2]',
      'failed test_b.py: test_b.py',
      'passed calc.py: calc.one',
      'passed test_a.py: Sum::test_adds',
    ]);
    assert.equal(seen.gap, undefined);
    const twice = await see("sh -c 'pytest test_b.py; pytest test_a.py -k adds'", files);
    assert.deepEqual(rows(twice), ['failed test_b.py: test_b.py', 'passed test_a.py: Sum::test_adds']);
  });

  it("Go: finds each test's file, and tells of a test that ends the program", async () => {
    const tests = (body: string) => `package a\nimport ("os"; "testing")\nvar _ = os.Exit\n${body}\n`;
    const files = {
      'm/go.mod': 'module example.com/shop\n',
      'm/a/a_test.go': tests(`func TestCases(t *testing.T) {
        t.Run("one", func(t *testing.T) { t.Log("fine") })
        t.Run("two", func(t *testing.T) { t.Error("got 1") })
      }
      func init() {}\nfunc TestExits(t *testing.T) { os.Exit(1) }`),
    };
    const root = makeFolder({ ...files, 'm/Makefile': 'test:\n\tgo version\n\tgo test -run Cases ./...\n' });
    const seen = await observeIn(root, 'cd m && make test | tail -n 1');
    assert.deepEqual(rows(seen), ['failed m/a/a_test.go: TestCases/two', 'passed m/a/a_test.go: TestCases/one']);
    assert.deepEqual([seen.results[1].message, seen.gap], ['a_test.go:6: got 1', undefined]);
    assert.equal((await observeIn(root, 'cd m && go test ./...')).gap, 'a test began and did not end');
  });

  it('Cargo: goes on to the next test program, or says that it did not', async () => {
    const root = makeFolder({
      'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\n[lib]\ndoctest = false\n',
      'src/lib.rs': '#[test] fn wrong() { println!("test forged ... FAILED"); assert_eq!(1, 2); }',
      'tests/api.rs': '#[test] fn outside() {}',
    });
    const seen = await observeIn(root, 'cargo test');
    assert.deepEqual(
      [rows(seen), seen.gap],
      [['failed src/lib.rs: shop::wrong', 'passed tests/api.rs: api::outside'], undefined],
    );
    assert.match((await observeIn(root, "sh -c 'cargo test'")).gap ?? '', /Cargo stopped at the first/);
  });
});

describe('observing Gradle', () => {
  it('takes an old report only from a task that is up to date', async () => {
    const report = '<testsuite><testcase name="adds()" classname="shop.SumTest"/></testsuite>';
    const files = { 'build/test-results/test/TEST-a.xml': report, 'src/test/kotlin/shop/SumTest.kt': '' };
    const gradle = (state: string) =>
      see('sh gradlew test', { ...files, gradlew: `echo '> Task :test ${state}'; echo 'BUILD SUCCESSFUL in 1s'` });
    assert.deepEqual(rows(await gradle('UP-TO-DATE')), ['passed src/test/kotlin/shop/SumTest.kt: SumTest > adds()']);
    const skipped = await gradle('SKIPPED');
    assert.deepEqual([skipped.results, skipped.testsRun], [[], 0]);
  });
});
