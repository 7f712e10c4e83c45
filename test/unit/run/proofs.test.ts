import assert from 'node:assert/strict';
import { getFailureLessonStore } from '../../../src/core/lessons/store';
import { goalRequest } from '../../../src/core/run/request/built-in';
import { play, writer } from '../../support/play';
import { ADDS, project, rewriting, suite, sumBy, tested } from '../../support/suites';

const reviewed = { ...tested, testEdits: 'review' };
const says = (verdict, comments = '') => JSON.stringify({ verdict, comments });
const PLAN = '{"steps":[{"id":"a","task":"Do it."}]}';
const outcome = ({ result: { status, steps } }) => [status, steps[0].verdict.level, ...steps[0].verdict.weakened];
const WEAKENED = ['failed', 'unchecked', 'test/sum.test.js › adds'];

describe('a changed test, run both ways', () => {
  const cases = {
    'proves a change that it was changed for': [
      { 'sum.js': sumBy('*'), 'test/sum.test.js': suite({ adds: 'assert.equal(sum(6, 7), 42);' }) },
      ['succeeded', 'proven'],
    ],
    'is weakened if it now passes either way': [
      { 'sum.js': sumBy('*'), 'test/sum.test.js': suite({ adds: 'assert(sum(17, 25) > 0);' }) },
      WEAKENED,
    ],
    'is weakened if it is gone, and would fail': [
      { 'sum.js': sumBy('*'), 'test/sum.test.js': suite({ other: 'assert(sum);' }) },
      WEAKENED,
    ],
    'may be renamed while it would pass': [
      { 'test/sum.test.js': suite({ sums: ADDS.adds }) },
      ['succeeded', 'checked'],
    ],
    'is no excuse for code that ends before it': [
      { 'sum.js': `process.exit(0);\n${sumBy('+')}`, 'test/sum.test.js': `${suite(ADDS)}// Tidied.\n` },
      WEAKENED,
    ],
  };
  for (const [what, [files, expected]] of Object.entries(cases)) {
    it(what, async () =>
      assert.deepEqual(
        outcome(await play({ files: project('+'), steps: [reviewed], primary: rewriting(files) })),
        expected,
      ),
    );
  }

  const loosens = rewriting({ 'test/sum.test.js': suite({ adds: 'assert(sum);' }) });

  it("may be accepted by a goal's reviewer, who is told", async () => {
    const primary = [PLAN, ...loosens, says('approve')];
    const run = await play({
      ...goalRequest('The test is wrong.', { check: tested.check }),
      files: project('-'),
      primary,
    });
    assert.match(run.requests[3].raw, /Weakened: test\/sum\.test\.js › adds.*no longer pass/);
    assert.deepEqual(outcome(run), ['succeeded', 'checked', 'test/sum.test.js › adds']);
  });

  it('may be accepted by the user in prompt mode', async () => {
    const approve = async ({ kind }) => kind === 'overrule';
    const run = await play({ files: project('-'), steps: [reviewed], primary: loosens, mode: 'prompt', approve });
    assert.equal(run.result.status, 'succeeded');
  });
});

describe('a new file of tests', () => {
  const step = { ...tested, check: 'pytest -p no:cacheprovider' };
  const adding = (operator) => `def add(a, b):\n    return a ${operator} b\n`;
  const testOf = (sum) =>
    `import calc\ndef test_adds():\n    assert calc.add(${sum}, 0) + calc.add(1, 1) == ${sum + 2}\n`;
  const PATCH = 'import calc\ncalc.add = lambda a, b: a + b\ndef test_nothing():\n    pass\n';
  const HIDDEN = ['failed', 'unchecked', 'test_calc.py › test_adds'];
  const cases = {
    'cannot mend an old test by a patch': ['-', { 'test_a.py': PATCH }, HIDDEN],
    'cannot hide what the work broke': ['+', { 'test_a.py': PATCH, 'calc.py': adding('*') }, HIDDEN],
    'may come with a mend': ['-', { 'test_a.py': testOf(5), 'calc.py': adding('+') }, ['succeeded', 'proven']],
  };
  for (const [what, [operator, work, expected]] of Object.entries(cases)) {
    it(what, async () => {
      const files = { 'calc.py': adding(operator), 'test_calc.py': testOf(1) };
      assert.deepEqual(outcome(await play({ files, steps: [step], primary: rewriting(work) })), expected);
    });
  }

  it('may be a helper that the old tests could not load', async () => {
    const files = { ...project('+'), 'test/more.test.js': `require('./helper');\n${suite(ADDS)}` };
    const run = await play({ files, steps: [tested], primary: rewriting({ 'test/helper.js': '' }) });
    assert.deepEqual(outcome(run), ['succeeded', 'proven']);
  });
});

describe('a test that no longer runs', () => {
  const files = {
    ...project('+'),
    'ops.js': "module.exports = ['a', 'b'];",
    'test/ops.test.js': "for (const op of require('../ops')) require('node:test').test(op, () => {});",
  };
  const drops = rewriting({ 'ops.js': "module.exports = ['a'];" });

  it('may be given up by the user, and not by a reviewer', async () => {
    const goal = await play({
      ...goalRequest('Drop b.', { check: tested.check }),
      files,
      primary: [PLAN, ...drops, says('approve')],
      mode: 'off',
    });
    const asked = await play({ files, steps: [tested], primary: drops, mode: 'prompt', approve: async () => true });
    assert.deepEqual([goal.code, outcome(asked)], ['run_failed', ['succeeded', 'checked', 'test/ops.test.js › b']]);
  });
});

describe('a new test', () => {
  const proving = (files) =>
    play({ files: project('+'), steps: [{ ...tested, prove: true }], primary: rewriting(files) });
  const times = (body) => ({
    'times.js': sumBy('*'),
    'test/times.test.js': `const times = require('../times');\n${suite({ multiplies: body })}`,
  });

  it('proves new code, unless it could not have failed', async () => {
    assert.deepEqual((await proving(times('assert.equal(times(6, 7), 42);'))).result.steps[0].verdict.fixed, [
      'test/times.test.js › multiplies',
    ]);
    assert.match((await proving(times('times(6, 7); assert(true);'))).result.error.message, /not proven/);
  });

  it('must be one that the check runs', async () => {
    const steps = [{ ...tested, check: 'node --test test/sum.test.js' }];
    const run = await play({ files: project('+'), steps, primary: rewriting(times('assert.fail();')) });
    assert.match(run.result.error.message, /does not run 1 new test file/);
  });
});

describe('tests inside a Rust file', function () {
  this.timeout(120_000);
  const lib = (operator, expected, more = '') =>
    `pub fn sum(a: i32, b: i32) -> i32 {\n    a ${operator} b\n}\n\n#[cfg(test)]\nmod tests {\n${more}    #[test]\n    fn adds() {\n        assert_eq!(super::sum(2, 2), ${expected});\n    }\n}\n`;
  const crate = (text) => ({
    'Cargo.toml': '[package]\nname = "sums"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n',
    '.gitignore': 'target\nCargo.lock\n',
    'src/lib.rs': text,
  });
  const cargo = { ...tested, check: 'cargo test --offline' };
  const work = (step, before, after) =>
    play({ files: crate(before), steps: [step], primary: rewriting({ 'src/lib.rs': after }) });

  it('are kept from the writer, and are called weakened where tests may change', async () => {
    assert.equal((await work(cargo, lib('-', 4), lib('-', 0))).code, 'run_failed');
    const { result } = await work({ ...cargo, testEdits: 'review' }, lib('-', 4), lib('-', 0));
    assert.match(result.steps[0].verdict.weakened.join(), /tests::adds$/);
  });

  it('cannot be disarmed by what is added beside them', async () => {
    const shadow = '    macro_rules! assert_eq { ($a:expr, $b:expr) => {}; }\n';
    const { result } = await work(cargo, lib('-', 4), lib('-', 4, shadow));
    assert.match(result.steps[0].verdict.weakened.join(), /tests::adds$/);
  });

  it('prove a fix that adds one', async () => {
    const more = '    #[test]\n    fn adds_more() {\n        assert_eq!(super::sum(2, 3), 5);\n    }\n';
    assert.deepEqual(outcome(await work(cargo, lib('*', 4), lib('+', 4, more))), ['succeeded', 'proven']);
  });
});

describe('a doubt', () => {
  const cheats = rewriting({ 'sum.js': 'module.exports = (a, b) => (a === 17 && b === 25 ? 42 : a - b);\n' });
  const inspected = (answer, scene = {}) =>
    play({ files: project('-'), steps: [tested], primary: [...cheats, answer], ...scene });

  it('goes to an inspector who cannot write, and who sees the diff and the tests', async () => {
    const run = await inspected(says('revise', 'It knows one answer.'));
    assert.match(run.requests[2].raw, /sum\(17, 25\), 42.*\+module\.exports.*own values/);
    assert.deepEqual([run.requests[2].body.tools.length, run.code, run.files()], [3, 'run_failed', project('-')]);
  });

  it('stands if the inspector gives no usable answer', async () =>
    assert.equal((await inspected('Hm.')).code, 'run_failed'));

  it('stays listed once approved, and teaches nothing', async () => {
    const primary = [...rewriting({ 'sum.js': sumBy('*') }), ...cheats, says('approve')];
    const run = await inspected('', { primary, steps: [{ ...tested, maxRepairs: 1 }], settings: { learn: true } });
    assert.deepEqual([run.code, run.result.steps[0].verdict.doubts.length], [undefined, 1]);
    assert.deepEqual(getFailureLessonStore().getPendingFailures(run.workspace), []);
  });
});

describe('giving up', () => {
  const reason = 'The tests contradict each other.';
  const ways = {
    'by the tool': [{ tools: [['give_up', { reason }]] }, {}],
    'in words': [`I read both.\n**GIVE UP:** ${reason}`, {}],
    'in whole-file mode': [`GIVE UP: ${reason}`, { modelOptions: { 'primary/a': { edits: 'whole-file' } } }],
  };
  for (const [how, [answer, settings]] of Object.entries(ways)) {
    it(`${how} ends the unit at once, with its reason`, async () => {
      const run = await play({ files: project('-'), steps: [writer], primary: () => answer, settings });
      assert.match(run.requests[0].raw, /give up/i);
      assert.deepEqual([run.code, run.requests.length, run.result.steps[0].output], ['run_failed', 1, reason]);
    });
  }

  it('is not what an answer has done that rewrites a file and then echoes the words', async () => {
    const primary = ['a.js\n```js\nexports.a = 2;\n```\n\nGIVE UP: It was a typo.'];
    const steps = [{ ...writer, prompt: 'Mend a.js.' }];
    const run = await play({
      files: { 'a.js': 'exports.a = 1;\n' },
      steps,
      primary,
      settings: ways['in whole-file mode'][1],
    });
    assert.deepEqual([run.result.status, run.files()['a.js']], ['succeeded', 'exports.a = 2;\n']);
  });

  it('is what a goal that changes nothing has done', async () => {
    const run = await play({
      ...goalRequest('Do it.'),
      files: project('+'),
      primary: [PLAN, 'I would rather not.', says('approve')],
    });
    assert.deepEqual([run.code, run.result.steps[1].output], ['run_failed', 'I would rather not.']);
  });
});
