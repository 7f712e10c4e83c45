import { readFindings } from './findings';
import { countRun, matches, type Reader, sections, type Told } from './reader';

const PACKAGE_END = /^(?:ok|FAIL|\?) *\t(\S+)(?:[ \t].*)?$/;
const OUTCOMES = { PASS: 'passed', FAIL: 'failed', SKIP: 'skipped' } as const;

export const go: Reader = {
  name: 'go',
  programs: /^(?:go|gotestsum)$/,
  summary: new RegExp(String.raw`${PACKAGE_END.source}|^no packages to test|^\{"Time":.*"Action":"(?:pass|fail|skip)"`),
  unfinished: /^(?:panic|fatal error): |^FAIL\t.*\[(?:build|setup) failed\]/,
  bails: /^--?failfast/,
  prose(printed) {
    const output = printed.replace(/^\{"(?:Time|ImportPath)":.*\}$\n?/gm, textOfEvent);
    const packages = output.split(new RegExp(PACKAGE_END, 'm'));
    const tests = packages.flatMap((text, n) => (n % 2 === 0 ? testsIn(text, packages[n + 1]) : []));
    const builds = /\[(?:build|setup) failed\]/.test(output)
      ? sections(output, /^# \S+.*$/, /^(?:FAIL|ok|\?|===)/m)
      : [];
    const findings = readFindings(builds.map(({ body }) => body).join('\n')).results;
    // Without -v, a package that passes names no test.
    const isCounted = tests.length > 0 || !/^ok *\t(?!.*\[no tests to run\])/m.test(output);
    const named = new Set(tests.filter(({ outcome }) => outcome === 'failed').map(({ goPackage }) => goPackage));
    const silent = [...output.matchAll(/^FAIL\t(\S+)\t/gm)].find(([, name]) => !named.has(name));
    const isUnfinished = matches(output, /^=== RUN /).length > matches(output, /--- (?:PASS|FAIL|SKIP): /).length;
    const unfinished = isUnfinished ? 'a test began and did not end' : undefined;
    const gap = silent ? `the package ${silent[1]} failed and named no test` : unfinished;
    return { results: [...tests, ...findings], testsRun: isCounted ? countRun(tests) : undefined, gap };
  },
};

function textOfEvent(line: string): string {
  return JSON.parse(/"Output":("(?:[^"\\]|\\.)*")/.exec(line)?.[1] ?? '""') as string;
}

/** With -v a test's words come before its outcome, and otherwise after it. */
function testsIn(output: string, goPackage?: string): Told[] {
  const said = new Map<string, string>();
  const tests: Told[] = [];
  for (const { groups, body } of sections(
    output,
    /(?:^=== [A-Z]+|--- (PASS|FAIL|SKIP):) +(\S+)(?: \([\d.]+s\))?$/,
    /^(?:FAIL|PASS)$/m,
  )) {
    const [word, name] = groups;
    said.set(name, (said.get(name) ?? '') + body.trimEnd());
    if (word) tests.push({ kind: 'test', name, goPackage, outcome: OUTCOMES[word as keyof typeof OUTCOMES] });
  }
  const parentsOf = (some: Told[]): Set<string> =>
    new Set(some.flatMap(({ name }) => [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index))));
  const parents = parentsOf(tests);
  const explained = parentsOf(tests.filter(({ outcome }) => outcome === 'failed'));
  return tests
    .map((test) => ({ ...test, message: said.get(test.name) }))
    .filter(
      ({ name, outcome, message }) => !parents.has(name) || (outcome === 'failed' && (message || !explained.has(name))),
    );
}
