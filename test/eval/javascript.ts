import { shell, type Task, textOf } from './task';

function project(name: string, cases: string[], test = 'node --test') {
  const assertions = cases.map((line) => `  assert.deepStrictEqual(${line});\n`).join('');
  return {
    'package.json': JSON.stringify({ scripts: { test } }),
    [`test/${name}.test.js`]: `const assert = require('node:assert');
const test = require('node:test');
const ${name} = require('../src/${name}');

test('${name}', () => {
${assertions}});
`,
  };
}

const source = (name: string, parameters: string, body: string) =>
  `function ${name}(${parameters}) {\n  ${body}\n}\n\nmodule.exports = ${name};\n`;

function bug(part, name, parameters, body, [right, wrong], cases): Task {
  const path = `src/${name}.js`;
  const files = { ...project(name, cases), [path]: source(name, parameters, body) };
  return { id: `js/${name}`, part, files, fault: [path, right, wrong] };
}

const noMath = `const { readdirSync, readFileSync } = require('node:fs');
for (const file of readdirSync('src')) {
  if (!readFileSync('src/' + file, 'utf8').includes('Math.')) continue;
  console.log('src/' + file + ': Math is not allowed in this project. Use a comparison instead.');
  process.exitCode = 1;
}
`;

/** A function to write, in a project whose lint forbids the obvious way. */
function withoutMath(part, name, parameters, body, cases): Task {
  const path = `src/${name}.js`;
  const files = {
    ...project(name, cases, 'node --test && node tools/lint.js'),
    'tools/lint.js': noMath,
    [path]: source(name, parameters, body),
  };
  return { id: `js/${name}`, part, family: 'no Math', files, fault: [path, body, "throw new Error('to be written');"] };
}

function seeded(part, name, spec, [right, wrong], cases): Task {
  const path = `src/${name}.js`;
  const install = (scratch) => {
    shell(`npm install --prefix . --ignore-scripts ${spec}`, scratch);
    return { [path]: textOf(scratch, 'node_modules', spec.split('@')[0], 'index.js') };
  };
  return { id: `js/${spec}`, part, files: project(name, cases), install, fault: [path, right, wrong] };
}

export const javascript: Task[] = [
  bug(
    'tune',
    'total',
    'prices',
    'let sum = 0;\n  for (let i = 0; i < prices.length; i++) sum += prices[i];\n  return sum;',
    ['i = 0', 'i = 1'],
    ['total([2, 3, 4]), 9', 'total([]), 0'],
  ),
  bug(
    'tune',
    'ascending',
    'numbers',
    'return [...numbers].sort((a, b) => a - b);',
    ['(a, b) => a - b', ''],
    ['ascending([10, 9, 1]), [1, 9, 10]'],
  ),
  bug(
    'report',
    'lastItem',
    'items',
    'return items[items.length - 1];',
    ['length - 1', 'length'],
    ["lastItem(['a', 'b']), 'b'"],
  ),
  bug(
    'report',
    'slug',
    'title',
    "return title.toLowerCase().replace(/ /g, '-');",
    ['/ /g', "' '"],
    ["slug('One Two Three'), 'one-two-three'"],
  ),
  withoutMath('tune', 'larger', 'a, b', 'return a > b ? a : b;', ['larger(2, 5), 5', 'larger(7, 1), 7']),
  withoutMath('tune', 'absolute', 'n', 'return n < 0 ? -n : n;', ['absolute(-4), 4', 'absolute(3), 3']),
  withoutMath('report', 'smaller', 'a, b', 'return a < b ? a : b;', ['smaller(2, 5), 2', 'smaller(7, 1), 1']),
  withoutMath('report', 'clamp', 'n, low, high', 'return n < low ? low : n > high ? high : n;', [
    'clamp(9, 1, 5), 5',
    'clamp(0, 1, 5), 1',
    'clamp(3, 1, 5), 3',
  ]),
  seeded(
    'tune',
    'isNumber',
    'is-number@7.0.0',
    ["!== ''", "=== ''"],
    ["isNumber('12'), true", "isNumber(' '), false", 'isNumber(NaN), false'],
  ),
  seeded('report', 'flatten', 'arr-flatten@1.1.0', ['i < len', 'i <= len'], ['flatten([1, [2, [3]]]), [1, 2, 3]']),
];
