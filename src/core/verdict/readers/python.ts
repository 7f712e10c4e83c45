import { type Element, readJUnit } from './junit';
import { countRun, failed, linesLike, matches, type Reader, sections, type Told, total } from './reader';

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
  needs: { after: /^\S*py(?:thon[\d.]*)?(?: -\w)* -m unittest(?: discover)?(?!\S)/, flag: '-v' },
  prose(output) {
    const heading = /^={70}\n(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\S+) \((\S+)\)(?: [([](.*)[)\]])?$/;
    const results = sections(output, heading, /^-{70}\nRan /m).map(({ groups: [method, owner, parameters], body }) => {
      const { name, file } = unittestPlace(method, owner);
      return failed(parameters ? `${name}[${parameters}]` : name, file, body.replace(/^-{70}$/m, ''));
    });
    const failing = new Set(matches(output, heading).map(([method, owner]) => `${method} ${owner}`));
    // What a test prints may come between its name and its outcome.
    for (const {
      groups: [method, owner],
      body,
    } of sections(output, /^(\w+) \(([\w.]+)\)(?:\n.*?)?? \.\.\. /, /^[=-]{70}$/m)) {
      const outcome = /^(?:skipped '|expected failure$)/m.test(body) ? 'skipped' : 'passed';
      if (!failing.has(`${method} ${owner}`)) results.push({ kind: 'test', ...unittestPlace(method, owner), outcome });
    }
    const endings = linesLike(output, /^(?:OK|FAILED|NO TESTS RAN) \(/);
    const testsRun = Math.max(0, total(output, /^Ran (\d+) tests? in /) - total(endings, /skipped=(\d+)/));
    return { results, testsRun, failures: total(endings, /(?:(?<!expected )failures|errors)=(\d+)/) };
  },
};

/** `owner` is the module and the class, and since Python 3.11 the method too. A class that fails by itself is named alone. */
function unittestPlace(method: string, owner: string): Pick<Told, 'name' | 'file'> {
  const fileOf = (module: string): string => `${module.replaceAll('.', '/')}.py`;
  if (owner.includes('._FailedTest')) return { name: fileOf(method), file: fileOf(method) };
  if (/^(?:setUp|tearDown)Module$/.test(method)) return { name: fileOf(owner), file: fileOf(owner) };
  const path = owner.split('.').filter((part, n, all) => part !== method || n < all.length - 1);
  const [className = ''] = path.splice(-1);
  const name = /^(?:setUp|tearDown)Class$/.test(method) ? className : `${className}::${method}`;
  return { name, file: path[0] === '__main__' ? undefined : fileOf(path.join('.')) };
}

export const doctest: Reader = {
  name: 'doctest',
  programs: /^doctest$/,
  summary: /^\*{3}Test Failed\*{3} \d+ failure|^Test passed\.$/,
  bails: /^(?:-f|--fail-fast)$/,
  needs: { after: /^\S*py(?:thon[\d.]*)?(?: -\w)* -m doctest(?!\S)/, flag: '-v' },
  prose(output) {
    const fileOf = (name: string): string => (/\.(?:txt|rst|md)$/.test(name) ? name : name.replace(/\..*|$/, '.py'));
    const examples = sections(
      output,
      /^\*{70}\nFile ".+", line (\d+), in (\S+)$/,
      /^(?:\*{70}|Trying:|\d+ items? .*)$/m,
    );
    const results = examples.map(({ groups: [line, name], body }): Told => ({
      ...failed(name, fileOf(name), body),
      line: Number(line),
    }));
    for (const [name] of matches(output, /^ +\d+ tests? in (\S+)$/))
      results.push({ kind: 'test', name, file: fileOf(name), outcome: 'passed' });
    // It counts what passed only with -v.
    const isCounted = /^\d+ tests? in \d+ items?\.$/m.test(output);
    return {
      results,
      testsRun: isCounted ? countRun(results) : undefined,
      failures: total(output, /^\*{3}Test Failed\*{3} (\d+)/),
    };
  },
};
