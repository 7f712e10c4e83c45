import { stripVTControlCharacters } from 'node:util';
import type { Failure } from '../../base/failure';
import { oneLine } from '../../base/text';
import { RAN_NO_TESTS } from '../../workspace/protect/no-tests';

// These only choose what a person reads first. No decision rests on what a command printed.

/** Why an attempt failed, in one line that tells it from other failures. It may quote output, so it suits no envelope. */
export function leadOf({ source, message, detail = '' }: Failure): string {
  if (source === 'verdict') return oneLine(detail, MAX_CHARS) || message;
  if (!isToldByOutput({ source, message })) return message;
  const { test, error } = firstError(detail);
  // Many failures share an error's class, and a row has little room.
  const cause = error?.replace(/^[\w.]*(?:Error|Exception)(?: \[\w+\])?: (?=\S)/, '');
  return [test, cause].filter(Boolean).join(': ') || message;
}

/** A command that failed says why. One that ran no tests believes that it passed. */
export function isToldByOutput({ source, message }: Pick<Failure, 'source' | 'message'>): boolean {
  return (source === 'check' || source === 'command') && !message.endsWith(`${RAN_NO_TESTS}.`);
}

/** The first test that failed and the first error, as far as a command's output names them. Else its last words. */
export function firstError(output: string): { test?: string; error?: string } {
  const lines = stripVTControlCharacters(output)
    .split(/[\r\n]+/)
    .map((line) => line.slice(0, 2 * MAX_CHARS).trim())
    .filter((line) => line && !NOISE.test(line));
  const test = firstMatch(lines, FAILED_TESTS);
  const after = lines.slice(test ? test.index + 1 : 0);
  const error = errorAmong(after) ?? (test ? errorAmong(lines.slice(0, test.index)) : lines.at(-1));
  return { test: test && oneLine(test.text, MAX_CHARS), error: error && oneLine(error, MAX_CHARS) };
}

const MAX_CHARS = 200;

/** What package managers, stack traces and clipping add, and what passed. */
const NOISE =
  /^(?:npm (?:error|ERR!|warn|notice)|> |\$ |at .*\d\)?$|Node\.js v\d|make(?:\[\d+\])?: |\[… |[✔✓√] |ok \d|# Subtest|throw |raise |\d+ \| |[\^~=_\s-]+$)/;

const FAILED_TESTS = [
  /^not ok \d+ (?:- )?(?!.*# TODO)(.+)/, // TAP
  /^[✖✕×] (?!failing tests:|\d+ problems?)(.+?)(?: \(?[\d.]+ ?m?s\)?)?$/, // node:test, Jest, Vitest
  /^● (?!Console$)(.+)/, // Jest
  /^FAILED (\S+::\S+)/, // pytest
  /^(?:FAIL|ERROR): (\w+) \(/, // unittest
  /^--- FAIL: (\S+)/, // Go
  /^test (\S+) \.\.\. FAILED/, // Cargo
  /^1\) (.+?):?$/, // Mocha, RSpec, PHPUnit
  /^Failed (\S+) \[/, // .NET
  /^\[ERROR\] +(\S+).*<<< (?:FAILURE|ERROR)!$(?<!Tests run:.*)/, // Maven
];

const ERRORS = [
  /^E {2,}(.+)/, // pytest
  /^error: (?:\|-|'(.*)'$)/, // TAP
  /^(?:Uncaught )?((?:[\w.]*\.)?\w*(?:Error|Exception)\b(?: \[\w+\])?:.*)/,
  /^(\S+[:(]\d+\S* (?:- )?(?:fatal )?error\b.+|\d+:\d+ +error .+)/, // compilers and linters
  /^((?:error(?:\[\w+\])?|fatal|panic): .+|\S+\.\w+:\d+(?::\d+)?: (?!warning|note).+|expect\(.+|assertion .*failed.*)/i,
];

function errorAmong(lines: string[]): string | undefined {
  const found = firstMatch(lines, ERRORS);
  if (!found) return undefined;
  // A heading such as "Expected values to be equal:" says nothing without the line after it.
  const rest = lines.slice(found.index + 1, found.index + 3);
  let { text } = found;
  while (/(?:^|:)$/.test(text) && rest.length > 0) text += ` ${rest.shift()}`;
  return text;
}

function firstMatch(lines: string[], patterns: RegExp[]): { text: string; index: number } | undefined {
  for (const [index, line] of lines.entries()) {
    for (const pattern of patterns) {
      const match = pattern.exec(line);
      if (match) return { text: match[1] ?? '', index };
    }
  }
  return undefined;
}
