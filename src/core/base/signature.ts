import { createHash } from 'node:crypto';
import { stripVTControlCharacters } from 'node:util';
import { describeFailure, type Failure } from './failure';

/** A short hash that stays the same when a failure happens again, at another time, place or line. */
export function signatureOf(failure: Failure): string {
  // The indented lines of a failed test quote the source, which changes with each attempt while the failure does not.
  const text = failure.results?.length ? describeFailure(failure).replace(/^ {4}.*/gm, '') : describeFailure(failure);
  const lines = steadyText(text).split('\n');
  // Tests that run in parallel report in any order.
  const parts = [failure.category, failure.kind ?? '', ...[...new Set(lines)].filter(Boolean).sort()];
  return createHash('sha256').update(parts.join('\n')).digest('hex').slice(0, 12);
}

/** Output without what differs between two runs of the same failure. */
export function steadyText(text: string): string {
  const plain = stripVTControlCharacters(text)
    .replace(/\r/g, '\n')
    .replace(/[^\S\n]+/g, ' ')
    .replace(/\\+/g, '/')
    .replace(ABSOLUTE_PATH, steadyPath);
  const steady = NOISE.reduce((rest, noise) => rest.replace(noise, ''), plain);
  return steady.replace(/ +/g, ' ').replace(/^ | $/gm, '');
}

const ABSOLUTE_PATH = /(?<![\w./:~-])(?:file:\/\/\/?)?(?:[a-z]:|~)?\/[^\s:'"`()<>[\],;]+/gi;
const MACHINE_ROOT = /^(?:file:|[a-z]:|~|\/(?:tmp|var|private|home|users|root|opt|usr|mnt|srv|work\w*|builds?)\/)/i;

/** Keeps a file's name and drops its folders. A route such as `/api/users` stays whole. */
function steadyPath(path: string): string {
  const [name = '', folder = ''] = path.split('/').reverse();
  if (/^(?:te?mp|T)$/i.test(folder)) return '';
  if (/\.[a-z]\w*\.?$/i.test(name)) return name;
  return MACHINE_ROOT.test(path) ? '' : path;
}

const NOISE = [
  // Dates, clocks and timings.
  /\b\d{4}-\d\d-\d\d[T ]\d\d[:_]\d\d[\d:_.,]*(?:Z|[+-]\d\d:?\d\d)?/g,
  /(?<![\w:])\d\d?:\d\d:\d\d(?:[.,]\d+)?(?: [AP]M)?/g,
  /\(?(?<![\w.])(?:\d+m)?\d+(?:\.\d+)? ?(?:[nµμum]?s|(?:milli)?seconds?|secs?|min(?:utes?)?)\b\)?/g,
  /\b(?:duration(?:_ms)?|elapsed|time)"?[:= ] ?[\d.:]+/gi,
  /\b1\d{12}\b/g,
  // Addresses, ports, and ids of processes and requests.
  /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/gi,
  /\b0x[\da-f]{6,}\b|(?<=\w)@[\da-f]{6,8}\b|\breq_\w+/gi,
  /(?:\b\d{1,3}(?:\.\d{1,3}){3}|\blocalhost|\[::1?\]|::1?):\d+/g,
  /\b(?:p?pid|process|thread|goroutine|port|seed)"?[:= ]{1,3}\d+|\(node:\d+\)|==\d+==|(?<=thread '[^'\n]{1,200}' )\(\d+\)/gi,
  // Places in a file: `a.ts:3:7`, `a.ts(3,7)`, `line 3`, and the margins of a linter's list or a code frame.
  /(?<=\.[a-z]\w{0,9})(?::\d+(?::\d+)?|\(\d+(?:, ?\d+)?\))|(?<!\d):\d+:\d+\b/gi,
  /\b(?:line|column|col):? \d+/gi,
  /^ ?(?:> )?\d+(?::\d+ | ?[|│])/gm,
];
