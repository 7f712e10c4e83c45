// A verdict in the words that every surface shares.
import type { Failure } from '../base/failure';
import type { Result } from '../base/results';
import { clipMiddle, listed, plural } from '../base/text';
import { type CheckRun, type Named, nameOf, type Verdict, VERDICT_LISTS } from '../base/verdict';
import type { Judgement } from './judge';
import { familyOf } from './outcomes';

export const LEVEL_WORDS = { proven: 'proven', checked: 'checked', unchecked: 'not checked', doubted: 'doubted' };

export const LIST_WORDS = {
  broken: 'Broken',
  weakened: 'Weakened',
  doubts: 'Doubted',
  flaky: 'Flaky',
  fixed: 'Fixed',
  known: 'Already failing',
};

const MOST = { results: 20, messages: 5, casesOfOneTest: 2 };
const CHARS = { message: 1500, besideResults: 1500, alone: 8000 };

/** As in `proven. 3 results failed before and pass now.` */
export function describeLevel(verdict: Verdict): string {
  return `${LEVEL_WORDS[verdict.level]}. ${reasonOf(verdict)}`;
}

/** Why work that passed has its level, in a sentence. */
export function reasonOf({ level, fixed, flaky, weakened, doubts }: Verdict<unknown>): string {
  if (level === 'unchecked') return 'No check ran on it, or none that has tests.';
  if (level === 'proven')
    return fixed.length === 1
      ? '1 test or finding failed before and passes now.'
      : `${fixed.length} tests or findings failed before and pass now.`;
  if (weakened.length > 0) return 'The checks pass, but a weakened test was accepted.';
  if (doubts.length > 0) return 'The checks pass, but the change raises a doubt.';
  if (flaky.length > 0) return 'The checks pass, but a test was flaky.';
  return fixed.length > 0 ? 'The checks pass, but do not prove all of the work.' : 'The checks pass, and show no more.';
}

/** A line for each list that holds anything, as in `Fixed: test/sum.test.js › adds`. */
export function listLines(verdict: Verdict, most = 5): string[] {
  return VERDICT_LISTS.filter((list) => verdict[list].length > 0).map(
    (list) => `${LIST_WORDS[list]}: ${listed(verdict[list].map(nameOf), most)}`,
  );
}

/** A failed check, with the failures ahead of any raw output. */
export function failureOf(run: CheckRun, { fault, toMend, verdict }: Judgement): Failure {
  const isTold = toMend.length > 0 && toMend.every(({ kind, message }) => kind === 'test' && message);
  const room = toMend.length > 0 ? CHARS.besideResults : CHARS.alone;
  const hasOldFailures = verdict.known.some((known) => !toMend.includes(known as Result));
  const parts = [
    ...describeResults(toMend),
    !isTold && clipMiddle(untold(run), room),
    run.tampered.length > 0 && `Put back: ${run.tampered.join(', ')}`,
    hasOldFailures && 'Other failures were there before. Leave them.',
  ];
  return failedCheck(`The check ${fault}.`, parts, { command: run.command, results: toMend.slice(0, MOST.results) });
}

/** Work that fails for what it did to the tests, or for how it passed them. */
export function refusalOf(message: string, items: Named[], advice: string): Failure {
  const results = items.slice(0, MOST.results).map((item): Result => ({ kind: 'test', ...item, outcome: 'failed' }));
  return failedCheck(message, [results.map(headingOf).join('\n'), advice], { results });
}

export function refusalOfWeakened(tests: Named[]): Failure {
  const advice =
    'These ran before the change, and now do not run, or ask for less. Make them run as they did, and pass.';
  return refusalOf(`The check passes, but the work weakened ${plural(tests.length, 'test')}.`, tests, advice);
}

function failedCheck(message: string, parts: (string | false)[], more: Partial<Failure>): Failure {
  return { category: 'process-error', source: 'check', message, detail: parts.filter(Boolean).join('\n\n'), ...more };
}

/** Only the first few come with their messages. The rest seldom tell more, and a small model reads slowly. */
export function describeResults(results: Result[], most = MOST.results): string[] {
  const cases = new Map<string, number>();
  const explained: Result[] = [];
  for (const result of results.slice(0, most)) {
    const count = cases.get(familyOf(result)) ?? 0;
    cases.set(familyOf(result), count + 1);
    if (result.message && count < MOST.casesOfOneTest && explained.length < MOST.messages) explained.push(result);
  }
  const others = results.slice(0, most).filter((result) => !explained.includes(result));
  const more = results.length > most ? [`… and ${results.length - most} more`] : [];
  return [
    ...explained.map((result) => `${headingOf(result)}\n${clipMiddle(result.message ?? '', CHARS.message)}`),
    [...others.map(headingOf), ...more].join('\n'),
  ].filter(Boolean);
}

function headingOf({ name, file, line }: Named): string {
  return file && file !== name ? `${file}${line ? `:${line}` : ''}: ${name}` : name;
}

/** The output, less the lines that begin with the place of a finding. */
function untold({ output, results }: CheckRun): string {
  const places = new Set(results.flatMap(({ kind, file, line }) => (kind === 'finding' ? `${file}:${line}` : [])));
  const isTold = (line: string): boolean => places.has(/^\S+?[:(]\d+/.exec(line)?.[0].replace('(', ':') ?? '');
  const lines = output.split('\n');
  return lines
    .filter((line) => !isTold(line))
    .join('\n')
    .trim();
}
