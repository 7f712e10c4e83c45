import { join } from 'node:path';
import { makeFolder } from './folders';
import { read, write, writer } from './play';

/** A node:test file. Each body can use `sum` and `assert`. */
export function suite(tests: Record<string, string>) {
  const head =
    "const { test } = require('node:test');\nconst assert = require('node:assert');\nconst sum = require('../sum');\n";
  return (
    head +
    Object.entries(tests)
      .map(([name, body]) => `test('${name}', () => { ${body} });\n`)
      .join('')
  );
}

export const sumBy = (operator: string) => `module.exports = (a, b) => a ${operator} b;\n`;
export const ADDS = { adds: 'assert.equal(sum(17, 25), 42);' };
export const OLD_FAILURE = { 'test/old.test.js': suite({ 'is old': 'assert.fail("as ever");' }) };

/** Its test passes if the operator is `+`. */
export const project = (operator: string, tests = ADDS) => ({
  'sum.js': sumBy(operator),
  'test/sum.test.js': suite(tests),
});
export const tested = { ...writer, check: 'node --test', maxRepairs: 0 };

/** The turns of a writer that replaces these files. */
export const rewriting = (files: Record<string, string>) => [
  { tools: Object.entries(files).flatMap(([path, text]) => [...read(path).tools, ...write(path, text).tools]) },
  'Done.',
];

/** A test's body that fails on these of its runs, counted from 1. */
export function failingOn(...runs: number[]) {
  const counter = JSON.stringify(join(makeFolder(), 'runs'));
  return `const fs = require('fs'); fs.appendFileSync(${counter}, '.'); assert(![${runs}].includes(fs.statSync(${counter}).size));`;
}
