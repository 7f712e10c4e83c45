import type { FaultKind } from '../base/failure';
import { jsonOf } from '../base/json';
import { oneLine } from '../base/text';
import { bodyText, unescapedBody } from './body';
import { ANSWER_SIZE } from './wordings';
import { mentions, type Wording, wordsOf } from './words';

const MAX_MESSAGE_CHARS = 500;
const MAX_NESTING = 8;

/** The sentence meant for people in a reply's body, however deep a gateway nested it. It may echo a key: redact it. */
export function providerMessage(body: unknown): string {
  let text = bodyText(body);
  for (let depth = 0; depth < MAX_NESTING; depth++) {
    const inner = innerMessage(text);
    if (inner === undefined) break;
    text = inner;
  }
  if (/^\s*<(?:!doctype|html|head|body)/i.test(text)) {
    text = /<(?:title|h1)[^<>]*>([^<]+)/i.exec(text)?.[1] ?? text.replace(/<[^<>]*>/g, ' ');
  }
  return oneLine(text, MAX_MESSAGE_CHARS);
}

/** In order of preference. `raw` is where OpenRouter keeps the words of the provider behind it. */
const MESSAGE_FIELDS = ['raw', 'message', 'msg', 'status_msg', 'error_description', 'detail', 'error'].map(
  (name) => new RegExp(`["']${name}["']\\s?:\\s*(?:"((?:[^"\\\\]|\\\\.)+)"|'((?:[^'\\\\]|\\\\.)+)')`, 'i'),
);

/** Reads by pattern, since the JSON may be cut off, sit in a stream or a sentence, or be Python's. */
function innerMessage(text: string): string | undefined {
  for (const field of MESSAGE_FIELDS) {
    const [, json, python] = field.exec(text) ?? [];
    if (json ?? python) return python?.replace(/\\(.)/g, '$1') ?? unquote(json ?? '');
  }
  const quoted = /^"(.*)"$/s.exec(text.trim())?.[1];
  return quoted && unquote(quoted);
}

function unquote(text: string): string {
  return (jsonOf(`"${text}"`) as string | undefined) ?? text;
}

const TOOLS_REFUSED: Wording = `
  not support tools | not support tool use | not support function calling | no tool support | that support tool use
  tools are not supported | tool use is not supported | tool choice requires | enable auto tool choice | tools param requires`;

/** Whether the model or its server cannot call tools at all. llama.cpp says so with a 500. */
export function refusesTools(kind: FaultKind, body: unknown): boolean {
  const mayBeSo = kind === 'bad-request' || kind === 'model-unavailable' || kind === 'transient';
  return mayBeSo && mentions(wordsOf(unescapedBody(body)), TOOLS_REFUSED);
}

/** The smallest context window of any model. Lower numbers in a message are something else. */
const LEAST_TOKENS = 256;

/** The window and the size of the request, as far as an overflow's message states them. */
export function statedTokens(body: unknown): { limit?: number; used?: number } {
  const unescaped = unescapedBody(body);
  const [window, prompt] = ['n_ctx', 'n_prompt_tokens'].map((name) =>
    Number(new RegExp(`${name}"?: ?(\\d+)`).exec(unescaped)?.[1]),
  );
  if (window && prompt) return { limit: window, used: prompt };

  const text = providerMessage(body)
    .replace(/https?:\S+|<\d{3}>|^\d{3} |\(\d{4}\)$/g, (found) => (/^\((?!2013)/.test(found) ? found : ''))
    .replace(/(?<=\d),(?=\d{3}\b)/g, '');
  if (/\b(?:bytes|characters|[KM]i?B)\b/.test(text) && !/token/i.test(text)) return {};
  const counts = [...text.matchAll(/(?<![\w.-])\d{1,8}(?![\w-]|\.\d)/g)].map((found) => ({
    value: Number(found[0]),
    before: text.slice(Math.max(0, found.index - 60), found.index),
    after: text.slice(found.index + found[0].length, found.index + found[0].length + 30),
  }));
  const large = counts.filter(({ value }) => value >= LEAST_TOKENS);
  const limit = (
    large.find(({ before }) => /(?:<=?|>) ?$/.test(before)) ??
    large.find(({ before }) => LIMIT_BEFORE.test(before)) ??
    large.find(({ after }) => LIMIT_AFTER.test(after))
  )?.value;
  const others = large.map(({ value }) => value).filter((value) => value !== limit);
  const largest = Math.max(0, ...others);
  const used = limit === undefined || largest > limit ? largest : others.reduce((sum, value) => sum + value, 0);
  return { ...(limit && { limit }), ...(used > (limit ?? Infinity) && { used }) };
}

const LIMIT_BEFORE =
  /(?:\b(?:limit|maximum|context (?:length|window|size)|model length|max size|at most|up to|allowed|n_ctx)\b(?:[ :(]|\b(?:is|of|only|for|this|the|model|tokens|length|number|prompt|input)\b)*|\[\d, ?)$/i;
const LIMIT_AFTER = /^[ -](?:tokens? )?(?:limit|maximum|context)/i;

export type OptionalParameter = 'temperature' | 'maxTokens' | 'reasoningEffort';

const PARAMETER_NAMES: [OptionalParameter, Wording][] = [
  ['temperature', 'temperature'],
  ['maxTokens', `${ANSWER_SIZE} | num predict`],
  ['reasoningEffort', 'effort | think* | reasoning(?! content)'],
];

/** The parameter that a bad request objects to, if it was sent and can be left out. */
export function refusedParameter(
  body: unknown,
  wasSent: (parameter: OptionalParameter) => boolean,
): OptionalParameter | undefined {
  const words = wordsOf(unescapedBody(body));
  return PARAMETER_NAMES.find(([parameter, names]) => wasSent(parameter) && mentions(words, names))?.[0];
}

/** Whether Claude refuses thinking that it signed, because the conversation around it has changed. */
export function isStaleSignature(body: unknown): boolean {
  const words = wordsOf(unescapedBody(body));
  return mentions(words, 'thinking blocks?') && mentions(words, 'signature | modified');
}

/** Whether the server could not read a tool call that the model wrote. Servers report that as an error of their own. */
export function isBadToolCall(body: unknown): boolean {
  const said = `error pars* tool call | tool call pars* fail* | failed to parse tool call | invalid json for tool call
    tool use failed | xml syntax error | failed to parse input at`;
  return mentions(wordsOf(unescapedBody(body).replace(/ pos \d.*/s, '')), said);
}

/** The length of answer that the credit left would pay for, if a refusal states it. */
export function affordableTokens(body: unknown): number | undefined {
  const found = /\bafford (?:only )?(\d[\d,]*)/i.exec(unescapedBody(body))?.[1];
  return found === undefined ? undefined : Number(found.replaceAll(',', ''));
}

/** Whether a limit is one model's, so that the provider's other models may still answer. Money is the account's. */
export function isAboutModel(body: unknown, model: string): boolean {
  const words = wordsOf(unescapedBody(body));
  // LiteLLM passes on what one vendor said, and its other models may be other vendors'.
  if (mentions(words, 'model group')) return true;
  if (
    mentions(words, 'credit balance | out of credits? | insufficient credits? | insufficient balance | afford | 余额')
  )
    return false;
  const name = wordsOf(model).trim();
  const isNamed = name.length > 2 && new RegExp(`\\b${name.replace(/[^\w ]/g, '.')}\\b`).test(words);
  return (
    isNamed ||
    mentions(
      words,
      'this model | that model | the model | for model | per model | by model | model s | free models | premium | 该模型',
    )
  );
}
