import { type Element, readJUnit } from './junit';
import { failed, linesLike, matches, type Reader, sections, type Told, total } from './reader';

const PYTEST_SUMMARY =
  /^(?:=+ )?(?:no tests ran|\d+ (?:passed|failed|skipped|deselected|x\w+|errors?|warnings?)\b.{0,200}) in \d[\d.]*s/;

export const pytest: Reader = {
  name: 'pytest',
  programs: /^(?:py\.?test|tox|nox)$/,
  summary: PYTEST_SUMMARY,
  report: (xml) => readJUnit(xml, byNodeId),
  unfinished:
    /^!+ .*(?:stopping after|Interrupt|Exit:)|^INTERNALERROR>|^(?:FAIL|ERROR:) (?:Required test coverage|Coverage failure)/,
  prose(output) {
    const details = new Map(
      sections(output, /^_+ (.+) _+$/, /^(?:={5}|-+ Captured)/m).map(({ groups, body }) => [groups[0], body]),
    );
    const lines = matches(output, /^(FAILED|ERROR|PASSED) ([^\s:]+\.\w+)(?:::(\S+?(?:\[.*?\])?))?(?: - (.*))?$/);
    const results = lines.map(([word, file, test, gist]): Told => {
      const name = test || file;
      if (word === 'PASSED') return { kind: 'test', name, file, outcome: 'passed' };
      return failed(name, file, details.get(name.replaceAll('::', '.')) ?? gist);
    });
    const summaries = linesLike(output, PYTEST_SUMMARY);
    const failures = total(summaries, /(\d+) (?:failed|error)/);
    return { results, failures, testsRun: failures + total(summaries, /(\d+) (?:x?passed|xfailed)/) };
  },
};

/** pytest gives a test's module and classes joined by dots, and a file that it could not load with no class. */
function byNodeId({ classname, name = '', file = '', line }: Element): Pick<Told, 'name' | 'file' | 'line'> {
  const path = file.replaceAll('\\', '/');
  if (!classname) return { name: path || name, file: path || undefined };
  const module = path.replace(/\.py$/, '').replaceAll('/', '.');
  if (`${classname}.`.startsWith(`${module}.`)) {
    const classes = classname.slice(module.length).split('.').slice(1);
    return { name: [...classes, name].join('::'), file: path, line: Number(line) + 1 || undefined };
  }
  // The test is inherited, and `file` is that of the class that it comes from.
  const [own = '', ...classes] = classname.split(/\.(?=[A-Z])/);
  return { name: [...classes, name].join('::'), file: `${own.replaceAll('.', '/')}.py` };
}

export const unittest: Reader = {
  name: 'unittest',
  programs: /^(?:unittest|manage\.py)$/,
  summary: /^Ran \d+ tests? in \d/,
  bails: /^(?:-f|--failfast)$/,
  prose(output) {
    // Passing tests are named only with -v, and with no file. So a failure's file is left to its message.
    const nameOf = (method: string, owner: string): string =>
      owner.includes('._FailedTest') ? method : `${owner.replace(`.${method}`, '')}.${method}`;
    const faults = sections(output, /^={70}\n(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S+) \((\S+)\)(.*)$/, /^-{70}\nRan /m);
    const results = faults.map(({ groups: [method, owner, parameters], body }) =>
      failed(
        nameOf(method, owner) + parameters.replace(/^ [([](.*)[)\]]$/, '[$1]'),
        undefined,
        body.replace(/^-{70}$/m, ''),
      ),
    );
    for (const [method, owner, word] of matches(
      output,
      /^(\w+) \((\S+)\)(?:\n.*)?? \.\.\. (ok$|skipped|expected failure)/,
    ))
      results.push({ kind: 'test', name: nameOf(method, owner), outcome: word === 'ok' ? 'passed' : 'skipped' });
    const endings = linesLike(output, /^(?:OK|FAILED|NO TESTS RAN) \(/);
    const testsRun = Math.max(0, total(output, /^Ran (\d+) tests? in /) - total(endings, /skipped=(\d+)/));
    return { results, testsRun, failures: total(endings, /(?:(?<!expected )failures|errors)=(\d+)/) };
  },
};

export const doctest: Reader = {
  name: 'doctest',
  programs: /^doctest$/,
  summary: /^\*{3}Test Failed\*{3} \d+ failure|^Test passed\.$/,
  bails: /^(?:-f|--fail-fast)$/,
  prose(output) {
    const examples = sections(output, /^\*{70}\nFile "(.+)", line (\d+), in (\S+)$/, /^(?:\*{70}|Trying:)$/m);
    const results = examples.map(({ groups: [file, line, name], body }) => ({
      ...failed(name, file, body),
      line: Number(line),
    }));
    // It counts what passed only with -v.
    const testsRun = /^\d+ tests? in \d+ items?\.$/m.test(output)
      ? total(output, /^(\d+) tests? in \d+ items?\.$/)
      : undefined;
    return { results, testsRun, failures: total(output, /^\*{3}Test Failed\*{3} (\d+)/) };
  },
};
