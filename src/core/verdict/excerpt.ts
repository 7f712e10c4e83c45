import { clipMiddle, oneLine } from '../base/text';

/** Lines that say nothing about a failure. */
const BOOKKEEPING = [
  // Frames outside the project
  /\bnode:\S+:\d+|node_modules[\\/].*:\d+:\d+|site-packages|\/libexec\/|\/src\/(?:runtime|testing)\/|^\s*at .*<anonymous>\)?$/,
  /^\s*at (?:java\.base\/|(?:(?:worker\.)?org\.(?:junit|gradle|apache\.maven)|java|jdk|sun)\.)/,
  // Package managers and make
  /^> (?:\S+ )?test$|^> (?:node|jest|vitest|mocha)\b|^npm (?:error|ERR!|warn|notice)(?! Missing)|^make(?:\[\d+\])?: (?!.*No rule)/,
  // JavaScript
  /^TAP version|^1\.\.\d+$|^Node\.js v\d|^\s*(?:ok \d+ |[✔✓√] |# Subtest)/,
  /^[#ℹ] (?:tests|suites|pass|fail|cancelled|skipped|todo|duration_ms)\b/,
  /^\s*(?:---|\.\.\.|(?:duration_ms|failureType|operator|stack|code|name|type|generatedMessage): .*)$/,
  // pytest
  /^(?:platform \w+ --|rootdir:|configfile:|plugins:|collected \d|cachedir:)|^={5,} .* ={5,}$|^(?:_ )+_? ?$|^!{5,} .* !{5,}$/,
  // Go, Cargo and Maven
  /^goroutine \d|^(?:created by )?(?:testing\.|panic\(\{)|^exit status \d|^=== (?:RUN|PAUSE|CONT|NAME) |^\s*--- PASS: /,
  /^test .* \.\.\. ok$|^ *note: .*`RUST_BACKTRACE|^ +(?:Compiling|Finished|Downloaded|Downloading) |^\[INFO\]/,
];

/** Frames of more than one line in Python's and Rust's own libraries, and the marks under Python's lines. */
const LIBRARY_FRAMES = [
  /^ {2}File "(?:<frozen|[^"\n]{0,300}[\\/]lib[\\/]python3).*\n(?: {4}.*\n)*/gim,
  /^(?:<frozen|\S{0,300}[\\/]lib[\\/]python3).*:\d+: in .*\n(?: {4}.*\n)*/gim,
  /^ +\d+: .*\n +at \/rustc\/.*\n|^ +[~^]{3,}\n/gm,
];

/** pytest ends by saying each failure again. */
const REPEATS = /^=+ short test summary info =+\n(?:(?:FAILED | {2}).*\n)+/m;

/** With `CI` set, it also follows its account of a difference with both values, an item a line. */
const FULL_DIFF = /^E *\nE +Full diff:.*(?:\nE.*)*/gm;

/** Output without the bookkeeping of runners. A small model reads slowly, and is easily distracted. */
export function excerptOf(output: string): string {
  const once = /^E /m.test(output) ? output.replace(REPEATS, '').replace(FULL_DIFF, '') : output;
  return LIBRARY_FRAMES.reduce((rest, frames) => rest.replace(frames, ''), once)
    .split(/\r?\n/)
    .filter((line) => line.length > 500 || !BOOKKEEPING.some((pattern) => pattern.test(line)))
    .map((line) => line.replace(/([_=!-])\1{5,}/g, '$1$1$1').trimEnd())
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
}

const MESSAGE_CHARS = 1500;

/** One failure's message. pytest lists a whole test, of which a long one keeps only the lines that it marks. */
export function briefOf(message: string): string {
  const excerpt = excerptOf(clipMiddle(message, 50 * MESSAGE_CHARS));
  const isListing = excerpt.length > MESSAGE_CHARS && /^E {3}/m.test(excerpt);
  return clipMiddle(isListing ? excerpt.replace(/^(?: {4}.*)?\n/gm, '') : excerpt, MESSAGE_CHARS);
}

const LONG_OUTPUT_CHARS = 6000;
const MOST_ERROR_LINES = 10;

/** A long output is cut in its middle, so its first lines that speak of failing are put ahead of it. */
export function errorsFirst(output: string): string {
  if (output.length < LONG_OUTPUT_CHARS) return output;
  const lines = output
    .split('\n')
    .filter((line) => /\b(?:fail(?:ed|ure)?|\w*error|not ok)\b|[✖✗✘]/i.test(line.slice(0, 400)));
  const first = lines.slice(0, MOST_ERROR_LINES).map((line) => oneLine(line, 200));
  return first.length > 0 ? `${first.join('\n')}\n\nThe whole output:\n${output}` : output;
}

const ERROR =
  /^(?:E {2,}(?=\S)|Uncaught |(?=[\w.]*(?:Error|Exception)\b(?: \[\w+\])?:|(?:error(?:\[\w+\])?|fatal|panic): |\S+[:(]\d+\S* (?:- )?(?:fatal )?error\b|expect\(|assertion .*failed))/i;

/** The line of an output or of a failure's message that tells most: its first error, or else its last words. */
export function firstErrorIn(output: string): string | undefined {
  const lines = excerptOf(output)
    .split(/[\r\n]+/)
    .map((line) => line.slice(0, 400).trim())
    .filter((line) => !/^(?:> |\$ |at .*\d\)?$|\[… |throw |raise |\d+ \| |[\^~=_\s{}-]*$)/.test(line));
  const found = lines.findIndex((line) => ERROR.test(line));
  const [first, ...rest] = lines.slice(found);
  if (first === undefined) return undefined;
  // A heading such as "Expected values to be equal:" says nothing without the line after it.
  return oneLine(`${first.replace(ERROR, '')} ${first.endsWith(':') ? (rest[0] ?? '') : ''}`, 200);
}
