import { posix } from 'node:path';
import { losesInlineTests } from './inline-tests';
import type { Reach } from './reach';
import { fieldsOf, scriptsOf } from '../project';

/** Whether a change to one file, given its text before and after, changes the check. No text means no file. */
export type Protection = (before: string | undefined, after: string | undefined) => boolean;

/** How `path` is protected as a part of what defines the check, if at all. */
export function definitionOf(path: string, reach: Reach): Protection | undefined {
  const name = posix.basename(path);
  const isUsed = (tools: string[]): boolean => tools.some((tool) => reach.words.has(tool));
  if ((reach.files.has(path) && !isTest(path)) || RUNNER_FILE.test(name) || INSTALLED.test(path)) return always;
  if (TOOL_FILES.some(([tools, pattern]) => isUsed(tools) && pattern.test(path))) return always;
  if (isTest(path)) return (before = '', after = '') => SILENCES_OTHERS.test(after) && !SILENCES_OTHERS.test(before);
  if (name === 'package.json') return partly((text) => packageParts(text, reach));
  if (name === 'pom.xml') return partly((text) => text.match(MAVEN_PARTS) ?? []);
  if (['pyproject.toml', 'setup.cfg', 'Cargo.toml'].includes(name)) return partly((text) => configParts(text, reach));
  return undefined;
}

/** How `path` is protected as a test, or as the data that a test expects, if it was there before the work. */
export function testOf(path: string, reach: Reach): Protection | undefined {
  if (isTest(path)) return (before) => before !== undefined;
  const hasInlineTests = path.endsWith('.rs') || (path.endsWith('.py') && reach.runsDoctests);
  return hasInlineTests ? (before, after) => losesInlineTests(path, before, after) : undefined;
}

/** Whether a file holds tests for a runner to find, and is no helper or data. */
export function isTestProgram(path: string, text: string): boolean {
  const definesTests =
    /(?<![\w.])(?:test|it)(?:\.\w+)?\(\s*['"`]|\bdef test_|\bfunc Test(?!Main)|#\[(?:\w+::)?test\]|@Test\b/;
  return CODE.test(path) && !EXPECTED_FOLDER.test(path) && definesTests.test(text);
}

/** Whether a check is likely to run tests, so that it matters which ran before the work. */
export function isSuite({ words, scripts, files }: Reach): boolean {
  const uses = (pattern: RegExp): boolean => [...words].some((word) => pattern.test(word));
  return uses(RUNNER) || scripts.has('test') || (words.has('test') && uses(TOOL_WITH_TESTS)) || [...files].some(isTest);
}

const RUNNER =
  /^(?:--test|jest|vitest|mocha|ava|tap|pytest|py\.test|unittest|doctest|tox|nox|nextest|gotestsum|rspec|phpunit|ctest|mvnw?|gradlew?)$/;
const TOOL_WITH_TESTS = /^(?:go|cargo|dotnet|deno|make|just|mix|swift|manage\.py)$/;

export function isTest(path: string): boolean {
  const name = posix.basename(path);
  if (TEST_NAME.test(name)) return true;
  const isExpected = EXPECTED_FOLDER.test(path) || EXPECTED_NAME.test(name);
  return isExpected
    ? !CODE.test(name) || TEST_FOLDER.test(path) || /fixtures/i.test(path)
    : TEST_FOLDER.test(path) && !TEST_OUTPUT.test(path);
}

export const always: Protection = () => true;

const TEST_FOLDER = /(?:^|\/)(?:tests?|spec|e2e|testdata|__(?:tests|snapshots|mocks|fixtures)__)\/(?!.*\.log$)/i;
/** What tests write each time that they run. */
const TEST_OUTPUT = /\/(?:\.?te?mp|actual|reports?|logs?|coverage)\/|\.(?:actual|received)(?:\.\w+)?$/i;
const EXPECTED_FOLDER =
  /(?:^|\/)_{0,2}(?:(?:test[_-]?)?fixtures?|goldens?|golden[_-]\w+|expected(?:[_-]\w+)?|expectations|(?:\w+[_-])?snapshots?|baselines?|(?:\w+_)?test[_-]?(?:data|cases|files)|cassettes)_{0,2}\//i;
const EXPECTED_NAME = /(?:^|[._-])(?:expected|golden|approved|verified)(?:[._-]|$)|\.(?:snap|ambr|gold|expect|want)$/i;
/** A folder such as `snapshots` may also hold a program's source. */
export const CODE = /\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|rb|php|cs|swift|c|cc|cpp|h|hpp|vue|svelte)$/;
const TEST_NAME =
  /[._-](?:test|spec)\.\w+$|\.(?:test|spec)\.|^tests?(?:[_-].*)?\.(?:py|[cm]?[jt]s|rb|rs|sh)$|[a-z]Tests?\.(?:java|kt|cs|php|swift)$/;
/** A new test may be added, but not one that keeps the others from running. */
const SILENCES_OTHERS = /\b(?:describe|it|test)\.only\(|^func TestMain\(|^(?:process\.exit|os\._exit)\(0?\)/m;

/** Runners find these by themselves, so a new one counts too. */
const RUNNER_FILE =
  /^(?:(?:conftest|sitecustomize|usercustomize|pytest|unittest|noxfile)\.py|\.?pytest\.(?:ini|toml)|tox\.ini|\.mocharc(?:\.\w+)?|(?:jest|vitest|ava|playwright|cypress|karma)\.(?:conf|config|setup|workspace)\.\w+|setupTests\.\w+|\.nycrc.*|\.c8rc.*|\.coveragerc|\.rspec|phpunit\.xml.*)$/i;
const INSTALLED = /(?:^|\/)(?:node_modules|site-packages|\.venv)\//;

/** These define the check only if it uses the tool. */
const TOOL_FILES: [tools: string[], path: RegExp][] = [
  [['make'], /(?:^|\/)(?:GNU)?makefile$|\.mk$/i],
  [['just'], /(?:^|\/)\.?justfile$/i],
  [['tsc'], /(?:^|\/)[jt]sconfig[^/]*\.json$/],
  [['pyright', 'basedpyright'], /(?:^|\/)pyrightconfig\.json$/],
  [['vitest'], /(?:^|\/)vite\.config\.\w+$/],
  [['eslint'], /(?:^|\/)(?:eslint\.config\.\w+|\.eslintrc[^/]*|\.eslintignore)$/],
  [['prettier'], /(?:^|\/)(?:prettier\.config\.\w+|\.prettierrc[^/]*|\.prettierignore)$/],
  [['ruff', 'mypy', 'flake8', 'pylint'], /(?:^|\/)\.?(?:ruff\.toml|mypy\.ini|flake8|pylintrc)$/],
  [['cargo'], /(?:^|\/)\.cargo\/config(?:\.toml)?$/],
  [['mvn', 'mvnw'], /(?:^|\/)\.mvn\//],
  [['yarn', 'pnpm'], /^(?:\.yarnrc(?:\.yml)?|pnpm-workspace\.yaml)$/],
];

const MAVEN_PARTS =
  /<artifactId>maven-(?:surefire|failsafe)-plugin<[^]{0,8000}?<\/plugin>|<(?:skipTests|maven\.test\.[\w.]+|test|testSourceDirectory)>[^<]*/g;

/** For a file that also holds what an agent may well change, such as dependencies. */
function partly(partsOf: (text: string) => unknown[]): Protection {
  return (before, after) => JSON.stringify(partsOf(before ?? '')) !== JSON.stringify(partsOf(after ?? ''));
}

function packageParts(text: string, { scripts, words }: Reach): unknown[] {
  const fields = fieldsOf(text);
  const defined = scriptsOf(text);
  const settings = ['jest', 'mocha', 'ava', 'c8', 'nyc', 'tap', ...(words.has('eslint') ? ['eslintConfig'] : [])];
  return [...settings.map((key) => fields[key]), ...[...scripts].map((name) => defined.get(name))];
}

/** The sections of a TOML or INI file that set up a runner or a tool in use, and Cargo's switches for tests. */
function configParts(text: string, { words }: Reach): string[] {
  const sections = text.split(/^(?=[ \t]{0,8}\[)/m).filter((section) => {
    const tool = /^\s*\[+(?:tool[.:])?([\w-]+)/.exec(section)?.[1] ?? '';
    return (
      ['pytest', 'coverage', 'tox', 'test'].includes(tool) ||
      (words.has(tool) && !/^(?:poetry|uv|project|workspace|lib|bin|features|package)$/.test(tool))
    );
  });
  const switches =
    text.match(/^(?:(?:auto|doc)?tests?|harness) *= *false|^(?:tool\.)?pytest\b[\w.]* *= *[{"'[].*/gm) ?? [];
  return [...sections, ...switches].map((part) => part.replace(/^[ \t]*#.*/gm, '').replace(/\s/g, ''));
}
