import { existsSync } from 'node:fs';
import { resolveInside } from '../files/guard';
import { isTest } from '../protect/protection';
import type { Reach } from '../protect/reach';

const LAUNCHER = String.raw`(?:npx |(?:pnpm|yarn)(?: exec)? |(?:\./)?node_modules/\.bin/|(?:uv|poetry) run |bundle exec )?`;
const PYTHON = String.raw`(?:\.?v?env/bin/)?python3? -m `;

/** The word by which a check is known to use a runner, and the ways to start that runner. */
const RUNNERS: [word: string, start: string][] = [
  ['--test', 'node(?: --test)?'],
  ['jest', 'jest'],
  ['vitest', 'vitest(?: run)?'],
  ['mocha', 'mocha'],
  ['pytest', `(?:${PYTHON})?pytest`],
  ['unittest', `${PYTHON}unittest`],
  ['go', 'go test'],
  ['rspec', 'rspec'],
  ['phpunit', '(?:vendor/bin/)?phpunit'],
  ['deno', 'deno test'],
];

/** Options that only choose tests or say how much is printed. Others may load or write any file. */
const CHOOSES = /^(?:-k|-t|-g|-run|--grep|--filter|--testNamePattern|--test-name-pattern)(?:=|$)/;
const HARMLESS = /^(?:-[vqxs]+|--verbose|--run|--tb=\w+|-count=1)$/;

/** Whether a command only runs test files of the checkout at `root`, with a runner that the check uses. */
export function runsTestFiles(words: string[], reach: Reach | undefined, root: string): boolean {
  const line = `${words.map((word) => word.replace(/\s/g, '_')).join(' ')} `;
  return RUNNERS.some(([runner, start]) => {
    const found = reach?.words.has(runner) && new RegExp(`^${LAUNCHER}${start}(?= )`).exec(line);
    const args = found ? words.slice(found[0].split(' ').length) : [];
    const awaitsValue = (option = ''): boolean => CHOOSES.test(option) && !option.includes('=');
    const isValue = (word: string, n: number): boolean => awaitsValue(args[n - 1]) && !word.startsWith('-');
    const targets = args.filter((word, n) => !CHOOSES.test(word) && !HARMLESS.test(word) && !isValue(word, n));
    return targets.length > 0 && targets.every((target) => isTestIn(root, target, runner));
  });
}

function isTestIn(root: string, target: string, runner: string): boolean {
  if (/^[-@]/.test(target)) return false;
  try {
    const { absolute, relative } = resolveInside(root, target.replace(/::.*|:\d+$/, ''));
    // Go runs the tests of a folder, and takes any other word for a package to fetch.
    return existsSync(absolute) && (runner === 'go' ? target.startsWith('.') : isTest(relative));
  } catch {
    return false;
  }
}
