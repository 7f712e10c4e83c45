import assert from 'node:assert/strict';
import { effectOn, withFunctions } from '../../../src/core/workers/whole-file/functions';
import { edit, play } from '../../support/play';

const add = (sign: string) => `function add(a, b) {\n  return a ${sign} b;\n}\n`;
const source = (sign: string) => `'use strict';\n\n${add(sign)}\n// ${'Notes. '.repeat(80)}\nmodule.exports = add;\n`;
const assertion = "assert.equal(require('../add')(4, 3), 7);";
const files = {
  'add.js': source('-'),
  'test/add.test.js': `const assert = require('./helper');\n${assertion}\n`,
  'test/helper.js': "module.exports = require('assert'); // HELPER\n",
};
const fixing = { pipeline: 'fix-failing-tests', check: 'node test/add.test.js', files };
const wholeFile = { modelOptions: { 'primary/a': { edits: 'whole-file' as const } } };
const block = (code: string) => `\`\`\`js\n${code}\`\`\``;

describe('a function that is given alone', () => {
  const python = 'import os\n\n@cache\ndef f(n):\n    return n\n\n\n"""\nAbout f.\n"""\n';

  it('takes the place of the old one, and the rest stays', () => {
    assert.equal(
      withFunctions(python, '# Mended\ndef f(n):\n    return -n\n'),
      python.replace('return n', 'return -n'),
    );
    const go = 'package a\n\nfunc (s *S) N() int {\n\treturn 1\n}\n\nfunc (t *T) N() int {\n\treturn 1\n}\n';
    assert.equal(withFunctions(go, 'func (t *T) N() int {\n\treturn 2\n}\n'), go.replace(/1(?=\n}\n$)/, '2'));
  });

  it('brings its new imports, which go below the old ones or above the first function', () => {
    const given = 'import os\nfrom math import floor\n\ndef f(n):\n    return floor(n)\n';
    const mended = python.replace('return n', 'return floor(n)');
    assert.equal(withFunctions(python, given), mended.replace('os\n', 'os\nfrom math import floor\n'));
    assert.equal(
      withFunctions(python.replace('import os', '#!/bin/python\n# Licence'), given),
      mended.replace('import os', '#!/bin/python\n# Licence\n\nimport os\nfrom math import floor'),
    );
  });

  it('replaces all of a function that a line in the first column has cut in two', () => {
    const whole = 'def f(n):\n    m = n + 1\n    m *= 2\n    return m\n';
    const rest = '\nif DEBUG:\n    m = n + 1\n    print(m)\n    print(n)\n';
    const broken = whole.replace('    m *= 2', 'if n:\nprint(n)\n    m *= 2');
    assert.equal(withFunctions(broken + rest, whole), whole + rest);
  });

  it('changes or repeats a file, whatever its line endings', () => {
    const blocks = [add('+'), add('-'), 'function other() {}\n'];
    for (const file of [source('-'), source('-').replaceAll('\n', '\r\n')])
      assert.deepEqual(
        blocks.map((given) => effectOn(file, given)),
        ['changes', 'repeats', undefined],
      );
  });

  const unplaced = {
    'is not in the file': 'def g(n):\n    return -n\n',
    'comes with new code': 'LIMIT = 3\ndef f(n):\n    return -n\n',
    'is given twice': 'def f(n):\n    return -n\ndef f(n):\n    return +n\n',
    'breaks off': 'def f(n):\n',
  };
  for (const [what, text] of Object.entries(unplaced))
    it(`is not placed if it ${what}`, () => assert.equal(withFunctions(python, text), undefined));

  it('mends a failing check in whole-file mode', async () => {
    const run = await play({ ...fixing, settings: wholeFile, primary: [block(add('+'))] });
    assert.deepEqual([run.code, run.files()['add.js']], [undefined, source('+')]);
  });

  it('leaves the rest of a short file there when it comes back unchanged', async () => {
    const check =
      "require('assert').match(require('fs').readFileSync('add.py', 'utf8'), /a \\+ b/, 'add.py is wrong');";
    const run = await play({
      ...fixing,
      files: { 'add.py': 'def add(a, b):\n    return a - b\n\n"""Adds."""\n', 'test/check.js': check },
      check: 'node test/check.js',
      settings: wholeFile,
      primary: ['-', '+'].map((sign) => `add.py\n${block(`def add(a, b):\n    return a ${sign} b\n`)}`),
    });
    assert.deepEqual(
      [run.code, run.files()['add.py']],
      [undefined, 'def add(a, b):\n    return a + b\n\n"""Adds."""\n'],
    );
  });

  it('is called unchanged, and not missing, when it comes back as it was with no path', async () => {
    const notes = '// Sums two numbers, which may be whole or not, and of either sign.\n';
    const run = await play({
      ...fixing,
      files: { ...files, 'add.js': source('-') + notes },
      settings: wholeFile,
      primary: [block(add('-')), block(add('+'))],
    });
    assert.deepEqual([run.code, run.files()['add.js']], [undefined, source('+') + notes]);
    const [first, second] = run.requests.map(({ body }) => body.messages.at(-1).content);
    assert.match(first, /changing as little as you can\.$/);
    assert.match(second, /left the code exactly as it was[^]*with the faulty code written anew\.$/);
  });

  it('is taken from the prose of a model that called no tool, with no further call', async () => {
    const run = await play({ ...fixing, primary: [`It was:\n${block(add('-'))}\nIt should be:\n${block(add('+'))}`] });
    assert.deepEqual([run.code, run.requests.length, run.files()['add.js']], [undefined, 1, source('+')]);
    assert.match(run.state().notices.join(), /landed no edit with its tools/);
  });

  it('is taken from the prose of a repair, after an edit that was wrong', async () => {
    const run = await play({ ...fixing, primary: [edit('add.js', 'a - b', 'a * b'), 'Done.', block(add('+'))] });
    assert.deepEqual([run.code, run.requests.length, run.files()['add.js']], [undefined, 3, source('+')]);
  });

  it('is not taken from the prose after a refused edit, so the rewrite starts from the file as it was', async () => {
    const primary = [edit('add.js', 'a-b', 'a * b'), block(add('*')), block(source('+'))];
    const run = await play({ ...fixing, primary });
    assert.deepEqual([run.code, run.files()['add.js']], [undefined, source('+')]);
    assert.match(run.requests[2].body.messages.at(-1).content, /return a - b;/);
  });

  it('is refused as a part of the file where nothing fails', async () => {
    const steps = [{ agent: 'writer', prompt: 'Change add.js.' }];
    const run = await play({ steps, files, settings: wholeFile, mode: 'off', primary: [block(add('+'))] });
    assert.match(run.result.error.message, /only a part of the file/);
  });
});

describe('a prompt in whole-file mode', () => {
  it("is sent as it was written, even where it is long or looks like a test runner's output", async () => {
    const prompt = `Begin add.js with this:\n---\nname: add\ntype: sum\n---\n${'Keep to the style. '.repeat(200)}Thanks.`;
    const run = await play({ steps: [{ agent: 'writer', prompt }], files, settings: wholeFile, mode: 'off' });
    assert.ok(run.requests[0].body.messages.at(-1).content.includes(prompt));
  });
});

describe('a fix in whole-file mode', () => {
  it('does not go back to the tools because its first rewrite changed nothing', async () => {
    const primary = [edit('add.js', '20', '30'), 'Done.', block(source('-')), block(source('+'))];
    const run = await play({ ...fixing, primary });
    assert.deepEqual([run.code, run.files()['add.js']], [undefined, source('+')]);
    assert.deepEqual(
      run.requests.map(({ body }) => 'tools' in body),
      [true, true, false, false],
    );
  });

  it("is shown neither a test's helper nor a test that the failure quotes, and names the fault first", async () => {
    const failing = `console.log(${JSON.stringify(`test/add.test.js:2 ${assertion}`)});\nprocess.exit(1);\n`;
    const check = 'node run.js';
    const run = await play({
      ...fixing,
      check,
      files: { ...files, 'run.js': failing },
      settings: wholeFile,
      mode: 'off',
    });
    const prompt = run.requests[0].body.messages.at(-1).content;
    assert.doesNotMatch(prompt, /HELPER|\.\/helper/);
    assert.match(prompt, /a - b[^]*what is wrong\. Then write the whole new content of add\.js, /);
  });
});
