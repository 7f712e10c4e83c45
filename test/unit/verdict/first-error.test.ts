import assert from 'node:assert/strict';
import { leadOf } from '../../../src/core/run/record/lead';
import { play } from '../../support/play';

describe('the line that says why a check failed', () => {
  const body = "it('passes', () => {}); it('adds up', () => require('assert').strictEqual(8, 15));";
  const mocha = require.resolve('mocha/bin/mocha.js');
  const cases = {
    "node:test's test and assertion": [
      { 'a.test.js': `const { it } = require('node:test'); ${body}` },
      'node --test',
      /^adds up: .*strictly equal: 8 !== 15$/,
    ],
    "Mocha's": [{ 'a.js': `describe('sums', () => { ${body} });` }, `node "${mocha}" a.js`, /adds up: .*8 !== 15$/],
    'the message of a crash, and not the line that threw it': [
      { 'a.js': "const a = 1; throw new TypeError('no ' + a);" },
      'node a.js',
      /^no 1$/,
    ],
    'a finding': [
      { 'a.ts': '' },
      'echo "a.ts(3,7): error TS2322: Wrong type."; exit 2',
      /Wrong type.*TS2322|TS2322.*Wrong type/,
    ],
    "a script's last words": [
      {},
      "printf 'Looking…\\nThe header is missing.\\nnpm error code 1\\n'; exit 1",
      /^The header is missing\.$/,
    ],
    "Darn's own, after silence": [{}, 'exit 3', /^The check failed with exit code 3\.$/],
  };
  for (const [what, [files, check, expected]] of Object.entries(cases)) {
    it(`is ${what}`, async () => {
      const run = await play({ files, steps: [{ run: 'true', check }], mode: 'off' });
      assert.match(leadOf(run.of('unit-ended')[0].failure), expected);
    });
  }
});
