import { keyLines, looksEncoded, secretHunks, type Span } from './secret-blocks';

/** Unlike a bare "[REDACTED]", it is not something that a project's own code would hold. */
export const REDACTION_MARK = '[DARN_REDACTED]';

/** Replaces each secret with a mark. Line numbers stay as they were, unless a registered value spans lines. */
export function redact(text: string): string {
  let result = '';
  let from = 0;
  for (const { start, end } of findSecrets(text)) {
    result += text.slice(from, start) + REDACTION_MARK;
    from = end;
  }
  result += text.slice(from);
  // A mark can open a word boundary in front of another secret.
  return result === text ? text : redact(result);
}

/** A copy of JSON-like data with every string redacted. */
export function redactDeep<T>(value: T): T {
  if (typeof value === 'string') return redact(value) as T;
  if (Array.isArray(value)) return value.map(redactDeep) as T;
  if (Object.prototype.toString.call(value) !== '[object Object]') return value;
  const entries = Object.entries(value as Record<string, unknown>);
  return Object.fromEntries(entries.map(([key, item]) => [key, redactDeep(item)])) as T;
}

const registered = new Set<string>();

/** Redacts this exact value from now on. Stand-ins such as "ollama" or "not-needed" are ordinary words, and are left. */
export function registerSecret(value: string | undefined): void {
  const secret = value?.trim() ?? '';
  const isPlain = secret.length < 8 || (secret.length < 16 && /^(?!sk-)[a-z_ -]+$/i.test(secret));
  if (!isPlain && !REDACTION_MARK.includes(secret)) registered.add(secret);
}

/** Registers what `text` shows to be a secret, since a command may print it again with nothing around it. */
export function registerSecretsIn(text: string): void {
  for (const { start, end } of findSecrets(text)) registerSecret(text.slice(start, end));
}

/** In a secret file, a value that looks random is a secret whatever its name. */
export function registerSecretFile(text: string): void {
  registerSecretsIn(text);
  for (const [value] of text.matchAll(/(?<=[=:] ?["']?)\w[\w+/-]{11,512}={0,2}(?![\w.@])/g)) {
    if (isRandom(value) && isKeyPart(value)) registerSecret(value);
  }
}

export function hasRedaction(text: string): boolean {
  return text.includes(REDACTION_MARK);
}

/** Where the secrets are, in order and without overlap. A mark that is already there counts as one. */
export function findSecrets(text: string): Span[] {
  const found: Span[] = [];
  for (const value of [REDACTION_MARK, ...registered]) {
    for (let at = text.indexOf(value); at >= 0; at = text.indexOf(value, at + value.length)) {
      found.push({ start: at, end: at + value.length });
    }
  }
  for (const [pattern, isSecret] of RULES) {
    for (const match of matchesOf(pattern, text)) {
      const value = match.groups?.value ?? match[0];
      const end = match.index + match[0].length;
      if (isSecret?.(value, match.groups ?? {}) ?? true) found.push({ start: end - value.length, end });
    }
  }
  for (const span of [...keyLines(text), ...secretHunks(text)]) found.push(span);

  const merged: Span[] = [];
  for (const span of found.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else merged.push(span);
  }
  return merged;
}

/** `matchAll` copies its pattern, which costs more than to search a short text that has no match. */
function matchesOf(pattern: RegExp, text: string): Iterable<RegExpExecArray> {
  return text.search(pattern) < 0 ? [] : text.matchAll(pattern);
}

const TOKEN_SHAPES = [
  /gh[pousr]_[A-Za-z0-9]{20,255}|github_pat_\w{22,255}|glpat-[\w-]{20,255}/,
  /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{30,60}|ya29\.[\w-]{20,2048}|GOCSPX-[\w-]{20,60}/,
  /xox[abeprs]-\d[\w-]{9,255}|xapp-\d-[\w-]{10,255}|[sr]k_(?:live|test)_[A-Za-z0-9]{16,255}/,
  /\b(?:npm|hf|gsk|whsec|shpat|dop_v1|r8)_[A-Za-z0-9]{30,255}|\b(?:xai|pplx)-[A-Za-z0-9]{40,255}/,
  /pypi-AgE[\w-]{50,1024}|\bSG\.[\w-]{22}\.[\w-]{43}|AGE-SECRET-KEY-1[A-Z0-9]{58}/,
  /(?<![\w-])eyJ[\w-]{8,4096}\.eyJ[\w-]{8,16384}\.[\w-]{8,4096}/,
];

const SECRET_NAME = 'pass(?:word|wd|phrase)|_pass|_pwd|secret|token|(?:api|access|account|private|secret)[_-]?key';
const ASSIGNED = `(?<name>${SECRET_NAME})(?:\\\\?["'])?(?<sign>[ \\t]{0,40}(?::=|=>|=|:)[ \\t]{0,40})`;
const OPTION = `--[a-z-]{0,20}?(?<name>${SECRET_NAME}) ["']?(?!-)`;

type Groups = Record<string, string | undefined>;

/** The secret is the whole match, or its `value` group, which ends it. Bounded repeats keep each search linear. */
const RULES: [pattern: RegExp, isSecret?: (value: string, groups: Groups) => boolean][] = [
  [new RegExp(TOKEN_SHAPES.map((shape) => shape.source).join('|'), 'g')],
  [/(?<!(?<!\\)[A-Za-z0-9])sk-[\w-]{20,512}/g, (value) => value.split(/[-_]/).some(isKeyPart)],
  [/hooks\.slack\.com\/services\/(?<value>T[A-Za-z0-9/]{20,100})/g],
  [/:\/\/[^\s:/@"'`]{0,128}:(?<value>[^\s/"'`,]{3,256})(?=@[\w[])/g, (value) => !isStandIn(value)],
  [/\bBearer (?<value>[\w.~+/-]{12,8192}={0,2})/gi, (value) => /\d/.test(value) || /^[a-z]{24}/i.test(value)],
  [/Authorization["']?: ?["']?(?:Basic|Bearer|Token) (?<value>[\w.~+/-]{8,4096}={0,2})/gi, (v) => !isStandIn(v)],
  [new RegExp(`${OPTION}(?<value>[^\\s"'\`\\\\;&|]{6,512})`, 'gi'), isSecretString],
  [
    /\b(?:curl|wget)\b[^\n]{0,300}? (?:-u|--user)[ =]["']?[^\s:]{1,128}:(?<value>[^\s"';&|]{3,256})/g,
    (v) => !isStandIn(v),
  ],
  [/\b(?:mysql|mariadb)\w{0,10} [^\n]{0,300}?(?<= )-p["']?(?<value>[^\s"';&|]{3,256})/g, (v) => !isStandIn(v)],
  [/[A-Z]_(?:KEY|AUTH|CREDENTIALS?)=["']?(?<value>[\w+/-]{12,512}={0,2})/g, (v) => isKeyPart(v) && !isStandIn(v)],
  [new RegExp(`${ASSIGNED}\\\\?["'\`](?<value>[^\\s"'\`\\\\]{6,4096})(?=\\\\?["'\`])`, 'gi'), isSecretString],
  [
    new RegExp(`${ASSIGNED}(?<value>[^\\s"'\`\\\\,;&=()[\\]{}<>]{6,512}={0,2})(?![^\\s"'\`\\\\,;&])`, 'gi'),
    isSecretWord,
  ],
];

/** A variable, a template's slot or a description, where a secret would go. */
function isStandIn(value: string): boolean {
  return (
    /^(?:\$[A-Za-z_]\w*$|\$[{(]|[%<{[]|\.{0,2}\/[a-z]+\/|https?:|[x*.]+$)|[$#]\{|\{\{/.test(value) ||
    (!/\d/.test(value) && /pass|secret|token|key|your|example|change.?me/i.test(value))
  );
}

/** Letters and digits take turns more often than they do in a name such as `Uint8Array`. */
function isRandom(value: string): boolean {
  return (value.match(/[a-z]\d|\d[a-z]/gi)?.length ?? 0) >= 3 || (value.length >= 16 && /\d{4}/.test(value));
}

/** A name such as `sk-SK-translation-2023-11-05` has words and numbers, but no long stretch that mixes them. */
function isKeyPart(part: string): boolean {
  return (
    part.length >= 12 &&
    (looksEncoded(part) || (/[a-z]\d/i.test(part) && /\d[a-z]/i.test(part)) || /^\d+[a-z]{8}/i.test(part))
  );
}

/** Lexers and themes assign plain words to `token`, so there it takes more than under `password`. */
function isSecretString(value: string, { name = '' }: Groups): boolean {
  if (isStandIn(value)) return false;
  if (/token/i.test(name)) return value.length >= 12 && isRandom(value);
  return /\d/.test(value) || (/^[!-~]{12,}$/.test(value) && !/^[A-Z_]+$|^[A-Z]?[a-z]+$/.test(value));
}

/** A value without quotes may be code, unless it is written as an environment variable is. */
function isSecretWord(value: string, { name = '', sign }: Groups): boolean {
  if (isStandIn(value) || /^[:!*@+-]|^\d{1,7}$/.test(value)) return false;
  const isCode = /^[a-z_$][\w$]*(?:(?:[?!]?\.|::)[\w$]+)*[?!:.]?$/i.test(value);
  const isVariable = sign === '=' && name === name.toUpperCase();
  if (isVariable) return !isCode || !/\.|^[A-Z_]+$/.test(value);
  return isCode ? isRandom(value) : value.length >= 8 && isSecretString(value, { name });
}
