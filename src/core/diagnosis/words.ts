import { remembered } from '../base/maps';

/**
 * The ways to say one thing: words or phrases separated by `|` or a line break, as `wordsOf` spells them.
 * `*` stands for any ending of a word. Each is a small regular expression with no `|` of its own.
 */
export type Wording = string;

/**
 * What a body says, as lower-case words, so that one pattern reads `rate_limit`, `RateLimit` and "rate-limit" alike.
 * Addresses, field names and echoes of the request or the answer are left out: their words would mislead.
 * Of a link into a list of error codes, the anchor stays.
 */
export function wordsOf(unescaped: string): string {
  return withoutEcho(unescaped)
    .replace(/https?:\/\/[^\s"'<>)]{1,200}\/error-code#/g, ' code: ')
    .replace(/https?:\/\/[^\s"'<>)]+|invalid_request_error/g, ' ')
    .replace(/"(?!blockReason|finish_?[rR]eason|(?:status_)?code")[\w@-]+" ?:/g, ' ')
    .replace(/([a-z])(?=[A-Z])|([A-Z])(?=[A-Z][a-z]{2})/g, '$1$2 ')
    .toLowerCase()
    .replace(/\bcan(?:['’]| no)t\b/g, 'cannot')
    .replace(/n['’]t\b/g, ' not')
    .replace(/[\s_`'"-]+/g, ' ')
    .replace(/ ?:(?=\d)/g, ': ')
    .replaceAll(' :', ':');
}

/** A body up to where it quotes the request, or an answer that the server could not parse. */
export const withoutEcho = (unescaped: string): string =>
  unescaped.replace(
    /(?:["'](?:input|flagged_input|failed_generation)["']: ?["'[{]|\braw='|last read: |parse input at pos \d+: ).*/s,
    '',
  );

const patterns = new Map<Wording, RegExp>();

export function mentions(words: string, wording: Wording): boolean {
  return remembered(patterns, wording, () => compile(wording)).test(words);
}

function compile(wording: Wording): RegExp {
  const options = wording.trim().split(/\s*[|\n]\s*/);
  // Chinese has no word boundaries, and neither has punctuation.
  const bounded = (option: string): string => (/^[\w[]/.test(option) ? `\\b${option}\\b` : option);
  return new RegExp(options.map((option) => bounded(option.replaceAll('*', '[a-z]{0,12}'))).join('|'));
}

/** The identifiers in a body, and its fields that hold a code, as words. What is left out is prose. */
export function codesOf(unescaped: string): string {
  const identifiers =
    /"\w{0,20}code" ?: ?"?[\w.]{1,60}|\b[a-z]{1,30}(?:_[a-z]{1,30}){1,8}\b|\b[A-Z]{1,30}(?:_[A-Z]{1,30}){1,8}\b|\b(?:[A-Z][a-z]{1,30}){2,8}\b/g;
  return wordsOf(unescaped.match(identifiers)?.join(' , ') ?? '');
}
