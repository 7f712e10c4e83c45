import type { FaultKind } from '../failure';
import * as idea from './concepts';
import { anyOf } from './concepts';

export interface Evidence {
  status?: number;
  /** See `wordsOf`. */
  words: string;
  hasWait: boolean;
}

type Test = RegExp | ((evidence: Evidence) => boolean);

/** The kind of the first signal whose tests all hold. `fromProvider` is false for text that may be about anything. */
export function kindOf(evidence: Evidence, fromProvider: boolean): FaultKind {
  const holds = (test: Test): boolean => (test instanceof RegExp ? test.test(evidence.words) : test(evidence));
  const isKnown = (test: Test): boolean => (test === provider ? fromProvider : holds(test));
  return SIGNALS.find(([, ...tests]) => tests.every(isKnown))?.[0] ?? 'unknown';
}

/** Marks a signal whose words are too common to mean anything unless a provider said them. */
const provider: Test = () => true;
const status =
  (...codes: number[]): Test =>
  (evidence) =>
    codes.includes(evidence.status ?? 0);
const not =
  (pattern: RegExp): Test =>
  ({ words }) =>
    !pattern.test(words);
const noReply: Test = (evidence) => evidence.status === undefined;
const serverSide: Test = (evidence) => (evidence.status ?? 0) >= 500;
const notOutage: Test = (evidence) => (evidence.status ?? 0) <= 500;
const notThrottled: Test = (evidence) => evidence.status !== 429 && !idea.THROTTLED.test(evidence.words);
const toldToWait: Test = (evidence) => evidence.hasWait;

/** No wait helps a request that is larger than the whole allowance for a minute. */
const largerThanAllowance: Test = ({ words }) => {
  const number = (name: string): number =>
    Number(new RegExp(`\\b${name}:? ~?(\\d[\\d,]*)`).exec(words)?.[1]?.replaceAll(',', ''));
  return number('limit') > 0 && number('requested') > number('limit');
};

/** The first match wins: documented codes, then ideas that occur together in any order, then the status alone. */
const SIGNALS: [FaultKind, ...Test[]][] = [
  // Codes that mean one thing.
  [
    'content-blocked',
    anyOf(
      'content policy violation* | responsible ai policy | data inspection failed | prohibited content | block reason | guardrail intervened | sensitive content | 敏感 | 不安全 | 违规内容',
    ),
  ],
  [
    'content-blocked',
    provider,
    anyOf(
      'content filter | content filtered | invalid prompt | moderation blocked | content exists risk | recitation | new sensitive',
    ),
  ],
  [
    'context-limit',
    anyOf(
      'context length exceeded | context window exceeded | exceed context size | max prompt tokens exceeded | tokens limit reached | string above max length',
    ),
  ],
  [
    'auth',
    anyOf(
      'invalid api key | api key invalid | expired token exception | unrecognized client exception | invalid signature exception | invalid grant',
    ),
  ],
  [
    'model-unavailable',
    anyOf(
      'model not found | deployment not found | model decommissioned | model not supported | model not available | unknown model | no available channels? | 无可用渠道',
    ),
  ],
  [
    'quota',
    anyOf(
      'chat quota exceeded | arrearage | billing hard limit | billing not active | billing disabled | usage limit reached | usage not included | insufficient user quota | free tier only | exceeded current quota error',
    ),
  ],
  ['quota', status(402)],

  // Limits. "Quota" and "billing" turn up in per-minute limits too, so the window decides first.
  [
    'quota',
    idea.LONG_WINDOW,
    idea.LIMIT,
    anyOf('requests? | tokens? | quotas? | usage | rate | calls | spend* | messages | credits? | [rt]pd | 限'),
  ],
  ['quota', provider, idea.ALLOWANCE, /\blimit: 0\b/],
  ['context-limit', largerThanAllowance, anyOf('tokens? | tpm')],
  ['context-limit', idea.SHORT_WINDOW, anyOf('too large | too big'), anyOf('tokens? | tpm')],
  [
    'rate-limit',
    idea.SHORT_WINDOW,
    idea.LIMIT,
    anyOf('requests? | tokens? | quer* | calls? | rate | quotas? | [rtq]p[ms] | 并发 | 请求'),
  ],
  ['rate-limit', status(429), idea.SHORT_WINDOW],
  [
    'quota',
    anyOf(
      'insufficient quota | insufficient credits? | insufficient balance | credit balance | out of credits? | payment required | 余额不足 | 欠费 | 充值',
    ),
  ],
  ['quota', provider, idea.MONEY, idea.SPENT, not(anyOf('thinking | budget tokens | rate ?limit* | token budget'))],
  ['quota', provider, idea.UNPAID, not(idea.THROTTLED)],
  ['quota', anyOf('额度 | 余额 | 套餐 | 使用上限 | 资源包'), anyOf('不足 | 用尽 | 用完 | 耗尽 | 到期 | 过期 | 上限')],
  ['rate-limit', idea.ALLOWANCE, toldToWait, status(429), not(anyOf('usage limits? | resets?'))],
  ['rate-limit', anyOf('check quota | allocation quota | rate quota'), not(anyOf('free'))],
  ['quota', provider, idea.ALLOWANCE, idea.SPENT, not(anyOf('rate ?limit* | context'))],
  [
    'quota',
    anyOf('quotas? | usage limits?'),
    anyOf('exceed* | exhaust* | spent | used up | reached | hit | out of | r[au]n out | deplet*'),
    not(anyOf('rate ?limit*')),
  ],
  [
    'quota',
    provider,
    anyOf('billing | payment | subscription | plan'),
    anyOf('enabl* | requir* | need* | inactive | not active | expired | lapsed'),
    notThrottled,
    not(idea.KEY),
    not(idea.MODEL),
  ],
  ['transient', provider, idea.BUSY, not(anyOf('rate ?limit* | context'))],

  // The request is too large.
  ['context-limit', idea.WINDOW, idea.TOO_MUCH],
  ['context-limit', provider, idea.WINDOW],
  [
    'context-limit',
    anyOf('prompt | input | context | conversation'),
    anyOf('too long | too large | too big | too many tokens'),
    notThrottled,
  ],
  [
    'context-limit',
    provider,
    idea.INPUT,
    idea.SIZE,
    idea.TOO_MUCH,
    notThrottled,
    notOutage,
    not(anyOf('messages?[.[]\\d+ | tools?[.[]\\d+ | at least | empty | api ?key | images?')),
  ],
  ['context-limit', status(413)],
  [
    'context-limit',
    anyOf('request | payload | entity | body'),
    anyOf('too large | too big | size limit | maximum size'),
    notThrottled,
    not(idea.PARAMETER),
  ],
  [
    'context-limit',
    anyOf('token limit | tokens? count | too many tokens | number of tokens | total tokens'),
    idea.TOO_MUCH,
    notThrottled,
    not(idea.PARAMETER),
    not(anyOf('wait')),
  ],

  [
    'content-blocked',
    provider,
    idea.HARMFUL,
    idea.STOPPED,
    notThrottled,
    not(anyOf('safety settings? | case sensitive')),
    not(idea.SHUT),
  ],
  [
    'content-blocked',
    anyOf(
      'content filter* | content polic* | content management | usage polic* | safety filters? | safety system | responsible ai',
    ),
    idea.STOPPED,
    not(idea.SHUT),
  ],

  // Who is asking.
  [
    'auth',
    anyOf('api ?keys? | api token | security token | subscription key | access token | auth credentials | 令牌 | 密钥'),
    idea.REFUSED,
    notThrottled,
    notOutage,
    not(idea.MODEL),
  ],
  ['auth', provider, idea.KEY, idea.REFUSED, notThrottled, notOutage, not(idea.MODEL)],
  ['auth', provider, idea.ACCOUNT, idea.SHUT, not(idea.MODEL)],
  ['auth', provider, idea.PLACE, idea.BARRED, not(idea.MODEL)],
  [
    'auth',
    anyOf(
      'no permissions | authentication error | authentication failed | failed to authenticate | unauthenticated | 鉴权 | 认证失败 | 身份验证',
    ),
  ],

  ['rate-limit', idea.THROTTLED],
  ['rate-limit', status(429)],

  // What is asked for.
  [
    'model-unavailable',
    provider,
    anyOf('no endpoints? | no allowed providers | no providers? | no healthy deployments'),
    notOutage,
  ],
  [
    'model-unavailable',
    idea.MODEL,
    anyOf('memory | vram'),
    anyOf('requires? | needs? | enough | insufficient | out of | available'),
  ],
  [
    'model-unavailable',
    provider,
    anyOf('tools | tool use | tool calling | function calling'),
    anyOf('not support | no support | lacks support'),
    not(anyOf('parameters? | tool choice')),
  ],
  [
    'bad-request',
    status(400, 422),
    idea.PARAMETER,
    not(anyOf('model id | model name | model identifier | not exist* | not found')),
  ],
  ['model-unavailable', provider, idea.MODEL, idea.ABSENT, notOutage, not(anyOf('unknown error'))],
  [
    'model-unavailable',
    anyOf('model'),
    anyOf('not found | not exist | decommissioned'),
    noReply,
    not(anyOf('file | property | table | module | class | column')),
  ],
  [
    'model-unavailable',
    provider,
    idea.MODEL,
    idea.BARRED,
    notOutage,
    not(anyOf('temporar* | try again | api ?key is')),
    not(idea.PARAMETER),
  ],
  [
    'model-unavailable',
    provider,
    anyOf(
      'invalid model | model id | model identifier | model name | model is invalid | inference profile | load model | load the model',
    ),
    notOutage,
  ],
  ['auth', status(401, 403, 407, 451)],
  ['model-unavailable', status(404, 410)],

  // The way there.
  [
    'unreachable',
    noReply,
    anyOf(`
    econnrefused | enotfound | eai again | ehostunreach | enetunreach | getaddrinfo | connect etimedout | connect timeout
    name not resolved | no such host | name resolution | internet disconnected | no route to host | unreachable host
    network is unreachable | self signed | altnames? | issuer cert* | leaf signature | first certificate | cert has expired
    err cert | err ssl | err tls | eproto | err proxy | tunnel connection | tunneling socket | wrong version number
  `),
  ],
  ['unreachable', noReply, anyOf('connect* | tcp'), anyOf('refus*')],
  [
    'unreachable',
    noReply,
    anyOf('certificates?'),
    anyOf('expired | verif* | trust* | invalid | not valid | match* | unknown authority'),
  ],
  ['unreachable', noReply, anyOf('host* | dns | domain'), anyOf('resolv* | lookup | unreachable')],
  [
    'transient',
    anyOf(`
    econnreset | econnaborted | epipe | etimedout | esockettimedout | und err | socket hang up | hung up | other side closed
    premature* clos* | net::err | err http2 | err stream | type error: terminated | timed out | timeout | deadline exceeded
    bad gateway | service unavailable | internal server error | server error | overloaded error | temporarily unavailable
  `),
  ],
  [
    'transient',
    anyOf('connection | socket | stream'),
    anyOf('reset | closed | dropped | lost | aborted | interrupted | disconnected | ended | stalled | broke*'),
  ],
  [
    'transient',
    anyOf('servers? | service | provider | model | api | upstream'),
    anyOf('overload* | high demand | at capacity | over capacity'),
  ],
  [
    'unreachable',
    noReply,
    anyOf(
      'fetch failed | failed to fetch | connection error | network error | cannot connect | not connect | unable to connect | failed to connect',
    ),
  ],

  ['transient', serverSide],
  ['transient', status(408, 409, 421, 424, 425, 498, 499)],
  ['transient', provider, status(400), anyOf('try again later | temporar* | internal error occurred')],
  ['bad-request', (evidence) => (evidence.status ?? 0) >= 400],
  [
    'auth',
    provider,
    anyOf(
      'unauthori[sz]ed | forbidden | permission denied | permission error | access denied | not authori[sz]ed | authenticat* | sign in | log in',
    ),
  ],
  [
    'bad-request',
    provider,
    anyOf(
      'bad request | invalid argument | invalid param* | invalid request | validation exception | unsupported | not supported | 参数',
    ),
  ],
  [
    'transient',
    provider,
    anyOf(
      'try again | retry | internal | unavailable | terminated | api error | upstream | loading | crash* | unexpected* | eof | 稍后 | 重试 | 超时',
    ),
  ],
  ['transient', status(200), anyOf('errors? | fail*')],
];
