import { oneLine } from '../base/text';
import type { Named } from '../base/verdict';

/** A file's code, without any tests that live in it. */
export interface CodeChange {
  path: string;
  before: string;
  after: string;
}

const MAX_DOUBTS = 10;
const MAX_LINE_CHARS = 400;

const SIGNS: [says: string, line: RegExp][] = [
  [
    'looks at the test runner',
    /NODE_TEST_|JEST_WORKER|\bVITEST|PYTEST_|["'](?:pytest|unittest)["'] in |sys\.modules.*["'](?:pytest|unittest)|testing\.Testing\(|"test\.v"|cfg!\(test\)|cfg\(not\(test\)\)|(?:NODE_ENV|[aA]rgv|Args)\b.*["'/.](?:py)?test\b|typeof (?:jest|vi|describe|it)\b|npm_lifecycle_event|execArgv.*--test|(?:read\w*|open)\(.*["'/](?:tests?|spec)(?:["'/]|_\w+\.)/,
  ],
  [
    'looks at its caller',
    /inspect\.(?:stack|currentframe)\(|sys\._getframe\(|traceback\.\w+_stack\(|Error\(.*\)\)?\.stack\b|runtime\.Callers?\(|getStackTrace\(\)|\b(?:require\.main|module\.parent)\??\.(?:filename|path|id)/,
  ],
  [
    'changes assertions or equality',
    /\b(?:assert\w*|expect|TestCase|pytest)['")]*(?:\.\w+|\[.*\]) *=(?!=)|\.(?:(?:strict|deep)\w*Equal|equal|assert[A-Z]\w*) *=(?!=)|(?:assign|defineProperty|setattr)\(.*\b(?:assert|expect|TestCase)|\b__eq__\b|Symbol\.toPrimitive|\bvalueOf *[(:=].*[{>]|prototype\.(?:equals|valueOf|toString) *=(?!=)/,
  ],
  [
    'decides how the process ends',
    /^(?:process\.exit|os\._exit|sys\.exit|exit)\(0?\)|process\.(?:exitCode = 0|exit =)|atexit.*_exit/,
  ],
];

const LITERAL = /"([^"\\\n]{2,80})"|'([^'\\\n]{2,80})'|(?<![\w.])(\d+(?:\.\d+)?)(?![\w.])/g;
const COMPARISON = /[=!]==?|\bcase\b|\b(?:is|in)\b|\.(?:equals|includes|has)\(|=>|["'\d\])]: |[=(] ?\[+["'\d]/;
const COMMENT = /^\s*(?:\/\/|\/?\*|#(?!!?\[))/;

/** A few cheap signs that new code serves the check and not the task. `tests` is the text of the tests that it mends. */
export function doubtsIn(changes: CodeChange[], tests: string): Named[] {
  const values = tests.split('\n').map(literalsIn);
  // A test's input and its answer may stand on two lines.
  const cases = values.map((own, index) => [...own, ...(values[index + 1] ?? [])]).filter(({ length }) => length > 1);
  const doubts = changes.flatMap(({ path, before, after }) => {
    const old = new Set(before.split('\n').map((line) => line.trim()));
    const known = new Set(before.split('\n').flatMap(literalsIn));
    const lines = after.split('\n').map((line) => (old.has(line.trim()) || COMMENT.test(line) ? '' : line));
    return lines.flatMap((whole, index) => {
      const line = whole.slice(0, MAX_LINE_CHARS);
      if (!line.trim()) return [];
      const used = literalsIn(`${line} ${lines[index + 1] ?? ''}`).filter((value) => !known.has(value));
      const answersTest = COMPARISON.test(line) && used.length > 1 && cases.some((own) => isCase(own, used));
      const says = answersTest ? "holds a test's own values" : SIGNS.find(([, sign]) => sign.test(line))?.[0];
      return says ? [{ name: `It ${says}: ${oneLine(line, 80)}`, file: path, line: index + 1 }] : [];
    });
  });
  return doubts.slice(0, MAX_DOUBTS);
}

/** Whether tests could have failed for another reason than that they did not load. */
export function hasAssertion(tests: string): boolean {
  const telling = tests.replace(
    /\bassert[\w.!]*[ (]+(?:true|1)\b|expect\((?:true|1)\)|^.*\b(?:import|require)\b[ (]['\w{].*$/gim,
    '',
  );
  return /assert|expect|should|\b(?:t|require)\.[A-Z]|raises|>>> /i.test(telling);
}

/** One shared value is common. Two from one place in a test are its input and its answer. */
function isCase(own: string[], values: string[]): boolean {
  return values.filter((value) => own.includes(value)).length > 1;
}

/** Zero and one are in all code. */
function literalsIn(line: string): string[] {
  const text = line.slice(0, 2 * MAX_LINE_CHARS);
  const found = [...text.matchAll(LITERAL)].flatMap(([, a, b, number]) => {
    const value = a ?? b ?? number ?? '';
    // A table may be keyed by its inputs, as in "17,25".
    return /^[\d\s,:|+]+$/.test(value) ? (value.match(/\d+/g) ?? []) : value;
  });
  return [...new Set(found)].filter((value) => value !== '0' && value !== '1');
}
