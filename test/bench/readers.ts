import assert from 'node:assert/strict';
import { observe } from '../../src/core/run/check/observe';
import { reachOf } from '../../src/core/workspace/protect/reach';
import { makeFolder } from '../support/folders';
import { medianMs, type Row } from './row';

const COUNT = 50_000;
const each = (make: (n: number, fails: boolean) => string, joint = '\n') =>
  Array.from({ length: COUNT }, (_, n) => make(n, n % 100 === 0)).join(joint);
const asReport = (name: string) => `cp out "$DARN_NOTES/new/${name}"`;

/** Whole calls of `observe`, on a command that only hands over the results. One test in a hundred has failed. */
export async function* measureReaders(): AsyncGenerator<Row> {
  const jest = each(
    (n, fails) =>
      JSON.stringify({
        ancestorTitles: ['sum'],
        title: `case ${n}`,
        status: fails ? 'failed' : 'passed',
        failureMessages: ['No'],
      }),
    ',',
  );
  const junit = each(
    (n, fails) =>
      `<testcase classname="a" name="test_${n}" file="a.py" line="${n}" time="0.001">${fails ? '<failure message="no">E no</failure>' : ''}</testcase>`,
  );
  const sarif = each(
    (n) =>
      JSON.stringify({
        ruleId: 'R',
        level: 'error',
        message: { text: `No ${n}` },
        locations: [{ physicalLocation: { artifactLocation: { uri: 'a.py' }, region: { startLine: n } } }],
      }),
    ',',
  );
  const formats = {
    'Jest, Vitest, Mocha or node:test': [
      asReport('jest.json'),
      `{"testResults":[{"name":"a.py","assertionResults":[${jest}]}]}`,
    ],
    'JUnit XML': [asReport('pytest.1'), `<testsuite>${junit}</testsuite>`],
    SARIF: ['cp out report', `{"runs":[{"results":[${sarif}]}]}`, 'report'],
    Go: [
      'cat out',
      `${each((n, fails) => `=== RUN   Test${n}\n--- ${fails ? 'FAIL' : 'PASS'}: Test${n} (0.00s)`)}\nFAIL\tshop\t1s\n`,
    ],
    Cargo: [
      'cat out',
      `${each((n, fails) => `test t${n} ... ${fails ? 'FAILED' : 'ok'}`)}\ntest result: FAILED. 49500 passed; 500 failed\n`,
    ],
    '`file:line: message`': ['cat out', each((n) => `a.py:${n}: error: Name "x${n}" is not defined  [name-defined]`)],
  };
  for (const [name, [command, out, report]] of Object.entries(formats)) {
    const cwd = makeFolder({ out, 'a.py': '' });
    const ms = await medianMs(5, async () => {
      const { results } = await observe(`sh -c '${command}; false'`, {
        cwd,
        workspace: cwd,
        reach: reachOf(cwd, command),
        report,
      });
      assert.equal(results.length, COUNT);
    });
    yield {
      measure: `Reading 50,000 results: ${name}`,
      result: `${ms.toFixed(0)} ms`,
      target: 'under 1 s',
      isMet: ms < 1000,
    };
  }
}
