export const RAN_NO_TESTS = 'ran no tests';

/** Whether a test runner's own summary says that nothing ran, and none says that something did. */
export function ranNoTests(output: string): boolean {
  // A run of nothing prints little, and the part that was cut may have said otherwise.
  if (output.includes('bytes left out …]')) return false;
  const lines = output.split('\n').map((line) => line.trim().slice(0, 300));
  const says = (patterns: RegExp[]): boolean => lines.some((line) => patterns.some((pattern) => pattern.test(line)));
  return says(RUNNERS.map(({ none }) => none)) && !says(RUNNERS.map(({ some }) => some));
}

/** A run in which every test was skipped counts as none, where the summary shows it. */
const RUNNERS: { name: string; none: RegExp; some: RegExp }[] = [
  { name: 'node:test', none: /^[#ℹ] (?:tests|pass) 0$/, some: /^[#ℹ] (?:pass|fail) [1-9]/ },
  {
    name: 'mocha',
    none: /^0 passing(?: \(\d+m?s\))?$|^(?:Error|Warning): No test files found/,
    some: /^[1-9]\d* (?:passing|failing)\b/,
  },
  {
    name: 'jest and vitest',
    none: /^No tests? (?:files )?found(?:, exiting| related)|^Tests:? +(?:no tests$|0 total|\d+ (?:skipped|todo)\b.*(?:total|\(\d+\))$)/,
    some: /^Tests:? .*\b[1-9]\d* (?:passed|failed)/,
  },
  {
    name: 'pytest',
    none: /^(?:=+ )?(?:no tests ran|(?:\d+ warnings?, )?\d+ (?:skipped|deselected)(?:, \d+ \w+)*) in \d+\.\d+s|^collected 0 items/,
    some: /\b[1-9]\d* (?:passed|failed|xfailed|xpassed)\b.* in \d/,
  },
  { name: 'unittest', none: /^Ran 0 tests in |^NO TESTS RAN$/, some: /^Ran [1-9]\d* tests? in / },
  {
    name: 'go',
    none: /^(?:\?|ok)\s.*\[no (?:test files|tests to run)\]|^testing: warning: no tests to run|^no packages to test/,
    some: /^ok\s+\S+\s+(?:\d[\d.]*s|\(cached\))(?!.*\[no tests to run\])|^--- (?:PASS|FAIL)/,
  },
  {
    name: 'cargo',
    none: /^test result: ok\. 0 passed; 0 failed/,
    some: /^test result: \w+\. (?:[1-9]|0 passed; [1-9])/,
  },
  {
    name: 'maven',
    none: /^(?:\[\w+\] )?(?:No tests to run\.|Tests are skipped\.|Tests run: (\d+), Failures: 0, Errors: 0, Skipped: \1\b)/,
    some: /^(?:\[\w+\] )?Tests run: ([1-9]\d*), Failures: \d+, Errors: \d+, Skipped: (?!\1\b)/,
  },
];
