/**
 * The ways to say one thing: words or phrases separated by `|` or a line break, as `wordsOf` spells them.
 * `*` stands for any ending of a word. Each is a small regular expression with no `|` of its own.
 */
export type Idea = string;

/**
 * What a body says, as lower-case words, so that one pattern reads `rate_limit`, `RateLimit` and "rate-limit" alike.
 * Addresses, field names and echoes of the request or the answer are left out: their words would mislead.
 * Of a link into a list of error codes, the anchor stays.
 */
export function wordsOf(plain: string): string {
  return withoutEcho(plain)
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
export const withoutEcho = (plain: string): string =>
  plain.replace(
    /(?:["'](?:input|flagged_input|failed_generation)["']: ?["'[{]|\braw='|last read: |parse input at pos \d+: ).*/s,
    '',
  );

const patterns = new Map<Idea, RegExp>();

export function mentions(words: string, idea: Idea): boolean {
  const pattern = patterns.get(idea) ?? compile(idea);
  patterns.set(idea, pattern);
  return pattern.test(words);
}

function compile(idea: Idea): RegExp {
  const options = idea.trim().split(/\s*[|\n]\s*/);
  // Chinese has no word boundaries, and neither has punctuation.
  const bounded = (option: string): string => (/^[\w[]/.test(option) ? `\\b${option}\\b` : option);
  return new RegExp(options.map((option) => bounded(option.replaceAll('*', '[a-z]{0,12}'))).join('|'));
}
