import { countRun, failed, type Heard, linesLike, type Reader, sections, type Told, total, upTo } from './reader';

const STOPPED = 'the runner stopped early';

export const nodeTest: Reader = {
  name: 'node',
  programs: /^(?:--test|tape?|bats)$/,
  summary: /^[#ℹ] pass +\d+$|^1\.\.\d+$(?![^]{0,60}^# pass)/,
  report: readJestJson,
  unfinished: /^Bail out!/,
  prose(output) {
    const spec = sections(output, /^test at (.+):\d+:\d+\n✖ (.+?)(?: \([\d.]+ms\))?$/);
    const results = [...readTap(output), ...spec.map(({ groups: [file, name], body }) => failed(name, file, body))];
    const testsRun = /^[#ℹ] pass /m.test(output) ? total(output, /^[#ℹ] (?:pass|fail) +(\d+)$/) : undefined;
    return { results, testsRun, failures: total(output, /^[#ℹ] fail +(\d+)$/) };
  },
};

export const jest: Reader = {
  name: 'jest',
  programs: /^(?:jest(?:\.js)?|react-scripts)$/,
  summary: /^Tests: +.*\d+ total$|^No tests found(?:, exiting| related)/,
  report: readJestJson,
  unfinished: /^Test Suites: .*failed.* \d+ of \d+ total(?<!skipped.*)|^Jest: .*coverage threshold/,
  prose(output) {
    const once = upTo(output, /^Summary of all failing tests$/m);
    const results = sections(once, /^ ?(?:FAIL|PASS) +(?:\S+ +)??(\S+\.\w+)(?: \(.*\))?$/, /^Test Suites: /m).flatMap(
      ({ groups: [file], body }) =>
        sections(body, /^ {2}● (.+)$/)
          .filter(({ groups: [title] }) => title !== 'Console')
          .map(({ groups: [title], body: message }) =>
            failed(title === 'Test suite failed to run' ? file : title.replaceAll(' › ', ' > '), file, message),
          ),
    );
    return { results, ...countsIn(linesLike(output, /^Tests: /)) };
  },
};

export const vitest: Reader = {
  name: 'vitest',
  programs: /^vitest(?:\.mjs)?$/,
  summary: /^ +Tests {2}(?:no tests|\d.*\(\d+\))$|^No test files found, exiting/,
  report(text, output) {
    // Only what it prints shows how two values differ.
    const { results, gap } = vitest.prose(output);
    const printed = new Map(results.map((test) => [test.name, test]));
    const heard = readJestJson(text);
    for (const test of heard.results) {
      const { file = '', message } = printed.get(test.name) ?? {};
      if (message?.trim() && test.file?.endsWith(file)) test.message = message;
    }
    return { ...heard, gap };
  },
  unfinished: /^Vitest caught \d+ unhandled error|^ERROR: Coverage for /,

  prose(output) {
    const results = sections(output, /^ FAIL +(?:\|\S+\| +)?(\S+)(?: > (.+)| \[.*\])$/, /^⎯/m).map(
      ({ groups: [file, name], body }) => failed(name || file, file, body),
    );
    const summaries = linesLike(output, /^ +(?:Tests|Test Files) {2}/);
    const hasBailed = total(summaries, /\((\d+)\)/) > total(summaries, /(\d+) [a-z]/);
    return { results, ...countsIn(linesLike(summaries, /Tests/)), gap: hasBailed ? STOPPED : undefined };
  },
};

export const mocha: Reader = {
  name: 'mocha',
  programs: /^_?mocha$/,
  summary: /^ *\d+ passing(?: \(\d+\w+\))?$|^(?:Error|Warning): No test files found|^ *Exception during run: /,
  report: readJestJson,
  unfinished: /^ *Exception during run: /,
  bails: /^(?:--bail|-b)$/,
  prose(output) {
    const details = sections(output, /^ +\d+ failing$/, /^ +\d+ passing/m);
    const results = details
      .flatMap(({ body }) => sections(body, /^ {2}\d+\) ((?:.+\n){0,20}?.*):$/))
      .map(({ groups: [titles], body }) => failed(titles.replace(/\n */g, ' > '), undefined, body));
    for (const { body } of sections(output, /^ *Exception during run: /)) {
      const file = /(?:^|[ (])([^\s(]+\.[cm]?[jt]sx?):\d+/m.exec(linesLike(body, /^(?!.*node_modules).*(?:test|spec)/));
      if (file?.[1]) results.push(failed(file[1], file[1], body));
    }
    const failures = total(output, /^ *(\d+) failing$/);
    return { results, failures, testsRun: failures + total(output, /^ *(\d+) passing\b/) };
  },
};

function countsIn(summaries: string): Pick<Heard, 'failures' | 'testsRun'> {
  return { failures: total(summaries, /(\d+) failed/), testsRun: total(summaries, /(\d+) (?:passed|failed)/) };
}

interface JestJson {
  wasInterrupted?: boolean;
  testResults: {
    name?: string;
    status?: string;
    message?: string;
    assertionResults: {
      ancestorTitles: string[];
      title?: string;
      status: string;
      failureMessages?: string[] | null;
      location?: { line?: number } | null;
    }[];
  }[];
}

/** Vitest writes this form too, and media/check/report.cjs writes it for node:test and Mocha. */
function readJestJson(text: string): Heard {
  const { wasInterrupted, testResults } = JSON.parse(text) as JestJson;
  const results = testResults.flatMap(({ name: file, status, message, assertionResults }) => {
    const tests = assertionResults.map((test): Told => ({
      kind: 'test',
      name: [...test.ancestorTitles, test.title ?? 'the root suite'].filter(Boolean).join(' > '),
      file,
      line: test.location?.line,
      outcome: test.status === 'passed' || test.status === 'failed' ? test.status : 'skipped',
      message: test.failureMessages?.join('\n'),
    }));
    const failsByItself = status === 'failed' && !tests.some(({ outcome }) => outcome === 'failed');
    return failsByItself ? [...tests, failed(file ?? '', file, message ?? '')] : tests;
  });

  return { results, testsRun: countRun(results), gap: wasInterrupted ? STOPPED : undefined };
}

/** A suite's line follows those of its tests, which are indented. TAP does not say in which file a test is. */
function readTap(output: string): Told[] {
  const open: { depth: number; result: Told }[] = [];
  const points = sections(
    output,
    /^( *)(not )?ok \d+(?: -)? ?(.*?)(?: # (SKIP|TODO|skip|todo)\b.*)?$/,
    /^ *(?:# Subtest|1\.\.)/m,
  );
  for (const { groups, body } of points) {
    const [indent, not, title, directive] = groups;
    const name = title.replace(/\\(.)/g, '$1');
    const inner = open.slice(open.findLastIndex(({ depth }) => depth <= indent.length) + 1);
    for (const child of inner) {
      child.depth = indent.length;
      child.result.name = `${name} > ${child.result.name}`;
    }
    const isParent = inner.length > 0 || body.includes("type: 'suite'");
    if (not ? body.includes("'subtestsFailed'") : isParent || /^\S+\.[cm]?[jt]s$/.test(name)) continue;
    const ran = not ? 'failed' : 'passed';
    open.push({
      depth: indent.length,
      result: { kind: 'test', name, outcome: directive ? 'skipped' : ran, message: body },
    });
  }
  return open.map(({ result }) => result);
}
