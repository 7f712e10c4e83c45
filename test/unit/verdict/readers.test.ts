// The files in output/ are what the real tools printed, with their folder renamed to /shop.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { briefOf, excerptOf, firstErrorIn } from '../../../src/core/verdict/excerpt';
import type { Heard } from '../../../src/core/verdict/readers/reader';
import { read } from '../../../src/core/verdict/readers/readers';
import { readSarif } from '../../../src/core/verdict/readers/sarif';

const fixture = (name: string) => readFileSync(join(__dirname, 'output', name), 'utf8');
const hear = (output: string, more = {}) => read({ output, reports: [], hasFailed: true, words: [], ...more });
const rows = ({ results }: Heard) =>
  results
    .map(({ outcome, file = '', name }) => `${outcome} ${file}: ${name}`.replace(/(?<=[ /]|^)\/shop\//g, ''))
    .sort();

const jsFailures = ['failed t/a.test.js: sum > subtracts', 'failed t/b.test.js: t/b.test.js'];
const jsAll = [
  ...jsFailures,
  'passed t/a.test.js: sum > adds',
  'passed t/a.test.js: sum > last',
  'passed t/c.test.js: fine',
  'skipped t/a.test.js: sum > later',
];
const java = ['failed SumTest > adds', 'passed SumTest > zero', 'skipped SumTest > later'].map((row) =>
  row.replace(' ', ' shop/SumTest.java: '),
);

describe('the readers', () => {
  const expected = {
    'jest.txt': jsFailures,
    'jest.json': jsAll,
    'vitest.txt': jsFailures,
    'vitest.json': jsAll,
    'tap.txt': ['failed : sum > subtracts', 'passed : sum > adds'],
    'nextest.txt': ['failed : shop::tests::wrong', 'passed : shop::api::outside', 'passed : shop::tests::adds'],
    'maven.xml': java,
    'gradle.xml': java,
    'tsc.txt': [
      "failed src/a.ts: Cannot find name 'gone'. [TS2304]",
      "failed src/a.ts: Type 'string' is not assignable to type 'number'. [TS2322]",
    ],
    'eslint.txt': [
      "failed src/b.js: 'gone' is not defined [no-undef]",
      "failed src/b.js: Unexpected 'debugger' statement [no-debugger]",
    ],
    'biome.txt': [
      'failed src/b.js: This is an unexpected use of the debugger statement. [lint/suspicious/noDebugger]',
      'failed src/b.js: Using == may be unsafe if you are relying on type coercion. [lint/suspicious/noDoubleEquals]',
      'failed src/d.js: Formatter would have printed the following content: [format]',
    ],
    'ruff.txt': [
      'failed src/c.py: Redefinition of unused `f` from line … [F811]',
      'failed src/c.py: `os` imported but unused [F401]',
    ],
    'mypy.txt': [
      'failed src/c.py: Incompatible return value type (got "int", expected "str")  [return-value]',
      'failed src/c.py: Name "f" already defined on line …  [no-redef]',
    ],
    'rustc.txt': ['failed bad.rs: mismatched types [E0308]'],
  };
  for (const [name, results] of Object.entries(expected)) {
    it(`read ${name}, with either end of line`, async () => {
      for (const text of [fixture(name), fixture(name).replaceAll('\n', '\r\n')]) {
        const reports = [{ runner: name.replace(/\..*/, ''), text }];
        const heard = await (name.endsWith('.txt') ? hear(text) : hear('', { reports }));
        assert.deepEqual([rows(heard), heard.gap], [results, undefined]);
      }
    });
  }

  it('tell when there may be failures that are not named', async () => {
    for (const name of ['jest-bail.txt', 'vitest-bail.txt', 'nextest-early.txt', 'maven-compile.txt'])
      assert.ok((await hear(fixture(name))).gap, name);
    assert.deepEqual(rows(await hear(fixture('maven-compile.txt'))), [
      'failed src/main/java/shop/Sum.java: cannot find symbol',
    ]);
    assert.equal((await hear(fixture('mypy.txt').replace(/.*\n/, ''))).gap, 'it counted 2 failures and named 1');
    const reports = [{ runner: 'jest', text: fixture('jest.json').slice(0, 900) }];
    assert.match((await hear('', { reports })).gap ?? '', /before its report was whole/);
  });

  it('count warnings only where they fail the tool', async () => {
    assert.equal((await hear(fixture('eslint.txt'), { words: ['--max-warnings'] })).results.length, 3);
    assert.deepEqual(rows(await hear('a.c:1:1: warning: unused\nld: error: no main\n')), []);
    assert.deepEqual(rows(await hear(fixture('tsc.txt'), { hasFailed: false })), []);
  });

  it('read SARIF', () => {
    assert.deepEqual(rows(readSarif(fixture('ruff.sarif'), true)), [
      'failed file://src/c.py: `os` imported but unused [F401]',
    ]);
    assert.throws(() => readSarif(fixture('ruff.sarif').slice(0, -9), true), /is cut short/);
  });

  it('know a run of no tests, unless another ran some', async () => {
    const none = [
      '# tests 1\n# pass 0\n# fail 0',
      '  0 passing (1ms)',
      'No tests found, exiting with code 0',
      'Tests:       2 skipped, 2 total',
      '      Tests  no tests',
      '=== 3 deselected in 0.01s ===',
      'Ran 2 tests in 0.001s\n\nOK (skipped=2)',
      '?   \tshop/page\t[no test files]',
      'ok  \tshop\t0.002s [no tests to run]',
      'test result: ok. 0 passed; 0 failed; 1 ignored',
      '[INFO] Tests are skipped.\n[INFO] BUILD SUCCESS',
      '[INFO] Tests run: 2, Failures: 0, Errors: 0, Skipped: 2',
      '> Task :test SKIPPED\n\nBUILD SUCCESSFUL in 1s',
    ];
    const testsRun = async (output: string) => (await hear(`${output}\n`, { hasFailed: false })).testsRun;
    for (const output of none) {
      assert.equal(await testsRun(output), 0, output);
      assert.equal(await testsRun(`${output}\n2 passed in 0.01s`), 2, output);
    }
    assert.equal(await testsRun('?   \tshop/a\t[no test files]\nok  \tshop/b\t(cached)'), undefined);
    assert.equal(await testsRun('All good.'), undefined);
  });
});

describe('an excerpt', () => {
  it('leaves out bookkeeping, and finds the line that tells most', () => {
    assert.doesNotMatch(excerptOf(fixture('tap.txt')), /duration_ms|Subtest|TAP|^ *ok /m);
    assert.equal(firstErrorIn(fixture('rustc.txt')), 'error[E0308]: mismatched types');
    assert.equal(
      firstErrorIn('> test\nAssertionError: Expected equal:\n\n1 !== 2\n'),
      'AssertionError: Expected equal: 1 !== 2',
    );
    assert.equal(firstErrorIn('building\nWRONG: 3\nnpm error code 1\n'), 'WRONG: 3');
    assert.equal(firstErrorIn('\n'), undefined);
  });

  it("keeps the assertion of a long test's listing", () => {
    const listing = `${'    step()\n'.repeat(300)}>   assert a\nE   assert 0\n${'    step()\n'.repeat(300)}a.py:9: AssertionError`;
    assert.match(briefOf(listing), /> {3}assert a\nE {3}assert 0\na.py:9: AssertionError$/);
  });
});
