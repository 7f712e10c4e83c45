/** A provider says what is wrong in its first lines. Reading no further bounds the cost of every pattern. */
const MAX_BODY_CHARS = 16_000;

/** A reply's body as text of a bounded size. Of a long stream the end stays too, since its error comes last. */
export function bodyText(body: unknown): string {
  const text = typeof body === 'string' ? body : stringify(body);
  const half = MAX_BODY_CHARS / 2;
  return text.length > MAX_BODY_CHARS ? `${text.slice(0, half)}\n${text.slice(-half)}` : text;
}

/** The body with JSON's escapes undone at every depth, since gateways nest one error in another as a string. */
export function plainText(body: unknown): string {
  return bodyText(body).replace(/\\+(?:u([\da-f]{4})|([nrt]))?/gi, (_, hex?: string, space?: string) => {
    if (hex) return String.fromCharCode(parseInt(hex, 16));
    return space ? '\n' : '';
  });
}

/**
 * What a body says, as lower-case words, so that one pattern reads `rate_limit`, `RateLimit` and "rate-limit" alike.
 * Addresses, field names and a validator's echo of the request are left out: their words would mislead.
 */
export function wordsOf(plain: string): string {
  return plain
    .replace(/["'](?:flagged_)?input["']: ?["'[{].*/s, '')
    .replace(/https?:\/\/[^\s"'<>)]+|invalid_request_error/g, ' ')
    .replace(/"(?!blockReason)[\w@-]+" ?:/g, ' ')
    .replace(/([a-z])(?=[A-Z])|([A-Z])(?=[A-Z][a-z]{2})/g, '$1$2 ')
    .toLowerCase()
    .replace(/\bcan(?:['’]| no)t\b/g, 'cannot')
    .replace(/n['’]t\b/g, ' not')
    .replace(/[\s_`'"-]+/g, ' ');
}

const STATUS =
  /\b(?:status(?:[ _]?code)?|http(?:\/[\d.]{1,3})?(?: error)?|code|error)["']?[ :=(]{1,3}["']?([45]\d\d)(?![\w-]|\.\d)/i;

/** The HTTP status that a body or a message states, as in `"code": 429` or "status code 503". */
export function statedStatus(plain: string): number | undefined {
  const found = STATUS.exec(plain);
  return found ? Number(found[1]) : undefined;
}

function stringify(body: unknown): string {
  if (body instanceof Error) {
    const { code = '' } = body as NodeJS.ErrnoException;
    const cause =
      body.cause instanceof Error ? `${body.cause.message} ${(body.cause as NodeJS.ErrnoException).code ?? ''}` : '';
    return `${body.name}: ${body.message} ${code} ${cause}`.trim();
  }
  try {
    return body === undefined || body === null ? '' : (JSON.stringify(body) ?? '');
  } catch {
    return '';
  }
}
