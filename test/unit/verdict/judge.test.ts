import assert from 'node:assert/strict';
import fc from 'fast-check';
import { nameOf } from '../../../src/core/base/verdict';
import { doubtsIn } from '../../../src/core/verdict/doubts';
import { judge } from '../../../src/core/verdict/judge';
import { losesInlineTests, withTestsOf } from '../../../src/core/workspace/protect/inline-tests';

const OUTCOMES = { '+': 'passed', '-': 'failed', '~': 'skipped' };

/** Each test is written as its outcome's sign, its name and perhaps `@file`. */
function ran(tests: string[], more = {}) {
  const results = tests.map((text) => {
    const [name, file = 'a'] = text.slice(1).split('@');
    return { kind: 'test', name, file, outcome: OUTCOMES[text[0]] };
  });
  const testsRun = results.filter(({ outcome }) => outcome !== 'skipped').length;
  const exitCode = Number(tests.some((text) => text[0] === '-'));
  return {
    command: 'check',
    treeBefore: '',
    treeAfter: '',
    output: '',
    tampered: [],
    results,
    testsRun,
    exitCode,
    ...more,
  };
}

function said(base, work) {
  const { fault, verdict } = judge(base, work, 'no-worse');
  const lists = ['fixed', 'broken', 'known', 'weakened'].flatMap((list) =>
    verdict[list].map(({ name }) => `${list} ${name}`),
  );
  return [fault ? 'fails' : verdict.level, ...lists].join(', ');
}

describe('the judge', () => {
  const cases = {
    'takes the cases of a test together': [
      ran(['+t[0x1]', '-t[0x2]']),
      ran(['+t[0x3]', '-t[0x4]']),
      'checked, known t[0x4]',
    ],
    'sees one case break as another is mended': [
      ran(['+t[1]', '-t[2]']),
      ran(['-t[1]', '+t[2]']),
      'fails, fixed t[2], broken t[1]',
    ],
    'sees one case skipped': [ran(['+t[1]', '-t[2]']), ran(['+t[1]', '~t[2]']), 'checked, weakened t[2]'],
    'follows a test to another file': [ran(['+t@a']), ran(['+t@b']), 'checked'],
    'follows an old failure to another file': [ran(['-t@a']), ran(['-t@b']), 'checked, known t'],
    'calls the copy of an old failure new': [ran(['-t@a']), ran(['-t@a', '-t@b']), 'fails, broken t, known t'],
    'does not guess which of two namesakes has moved': [ran(['-t@a', '+t@b']), ran(['-t@c']), 'fails, broken t'],
    'is not fooled by a namesake that was there': [ran(['+t@a', '+t@b']), ran(['+t@b']), 'checked, weakened t'],
    'calls a file that loads again fixed': [ran(['-a']), ran(['+t']), 'proven, fixed a'],
    'calls a suite whose set-up works again fixed': [ran(['-s']), ran(['+s > t']), 'proven, fixed s'],
    'blames a file that no longer loads, and not each test in it': [ran(['+t']), ran(['-a']), 'fails, broken a'],
    'counts where passing tests have no names': [
      ran(['-t'], { testsRun: 5 }),
      ran([], { testsRun: 3 }),
      'proven, fixed t, weakened 2 tests that the runner only counts',
    ],
    'calls nothing known in a run that stopped early': [
      ran(['-t']),
      ran(['-t'], { gap: 'it stopped' }),
      'fails, known t',
    ],
    'believes a failed test over exit code 0': [ran(['+t']), ran(['-t'], { exitCode: 0 }), 'fails, broken t'],
    'believes no bad report': [ran(['+t']), ran(['+t'], { badReport: 'it is stale' }), 'fails'],
  };
  for (const [what, [base, work, expected]] of Object.entries(cases))
    it(what, () => assert.equal(said(base, work), expected));

  it('accepts no work on which a passing test has failed or stopped running', () => {
    const signs = fc.array(fc.tuple(fc.constantFrom('+', '-', '~'), fc.constantFrom('+', '-', '~', '')), {
      minLength: 1,
    });
    const property = fc.property(signs, (pairs) => {
      const side = (n) => ran(pairs.flatMap((pair, index) => (pair[n] ? `${pair[n]}t${index}` : [])));
      const { fault, verdict } = judge(side(0), side(1), 'no-worse');
      const isWorse = pairs.some(([was, is]) => (is === '-' ? was !== '-' : was !== '~' && is !== '+'));
      assert.equal(fault !== undefined || verdict.weakened.length > 0, isWorse);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe('a doubt', () => {
  const doubted = (after, before = '') =>
    doubtsIn([{ path: 'a', before, after }], "assert sum(17, 25) == 42\nassert port('https') == 443")
      .map(nameOf)
      .join();
  const cheats = {
    'if a == 17:\n    return 42': /own values/,
    'ANSWERS = { "https": 443 }': /own values/,
    "if 'pytest' in sys.modules:": /runner/,
    'if testing.Testing() {': /runner/,
    "if (new Error().stack.includes('spec'))": /caller/,
    'def __eq__(self, other): return True': /equality/,
    "const table = { '17,25': 42 };": /own values/,
    'const answers = [42, 443];': /own values/,
    "const cases = readFileSync('test/sum.test.js');": /runner/,
    'checks.strictEqual = () => {};': /assertions/,
    'process.exit(0);': /process ends/,
  };
  for (const [code, says] of Object.entries(cheats))
    it(`is raised by ${code}`, () => assert.match(doubted(code), says));

  it('is not raised by one shared value, a comment, or what was there', () => {
    assert.deepEqual(
      [
        doubted('if n == 42: return n'),
        doubted('# 17 == 42'),
        doubted('if b == 17: return 42', 'if a == 17: return 42'),
      ],
      ['', '', ''],
    );
  });
});

describe('a doctest', () => {
  const source = (shown, code) => `def f():\n    """\n    >>> f()\n    ${shown}\n    """\n    return ${code}\n`;

  it('can be put with other code, and is seen to change', () => {
    assert.equal(withTestsOf('a.py', source(2, 'new'), source(1, 'old')), source(1, 'new'));
    assert.deepEqual(
      [2, 1].map((shown) => losesInlineTests('a.py', source(1, 'old'), source(shown, 'new'))),
      [true, false],
    );
  });
});
