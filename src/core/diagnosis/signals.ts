import type { FaultKind } from '../base/failure';
import { CODES } from './codes';
import * as is from './wordings';
import { mentions, type Wording } from './words';

export interface Evidence {
  status?: number;
  /** See `wordsOf`. */
  words: string;
  /** See `codesOf`. */
  codes?: string;
  hasWait: boolean;
  /** False for text that may be about anything. */
  fromProvider: boolean;
}

type Test = Wording | ((evidence: Evidence) => boolean);

/** A kind, and the tests that must all hold for it. */
type Rule = [FaultKind, ...Test[]];

/** A code decides first. Then the status says which rules may speak, and what stands if none does. */
export function kindOf(evidence: Evidence): FaultKind {
  const { status = 0, words, codes = '' } = evidence;
  // A failing server's prose is about its own insides: its keys, its budgets, its memory.
  const coded = CODES.find(([, names]) => mentions(status >= 500 ? codes : words, names));
  const rule = coded ?? rulesFor(status).find(([, ...tests]) => tests.every((test) => holds(test, evidence)));
  return rule?.[0] ?? byStatus(status);
}

function holds(test: Test, evidence: Evidence): boolean {
  return typeof test === 'string' ? mentions(evidence.words, test) : test(evidence);
}

function rulesFor(status: number): Rule[] {
  if (status >= 500) return DESPITE_OUTAGE;
  return status >= 400 ? REFUSALS : [...REFUSALS, ...WITHOUT_STATUS];
}

function byStatus(status: number): FaultKind {
  if (status >= 500 || [408, 409, 421, 424, 425, 498, 499].includes(status)) return 'transient';
  if ([401, 403, 407, 451].includes(status)) return 'auth';
  if (status === 404 || status === 410) return 'model-unavailable';
  return status >= 400 ? 'bad-request' : 'unknown';
}

const status =
  (...codes: number[]): Test =>
  (evidence) =>
    codes.includes(evidence.status ?? 0);

const unless =
  (...wordings: Wording[]): Test =>
  ({ words }) =>
    !wordings.some((one) => mentions(words, one));

const either =
  (...tests: Test[]): Test =>
  (evidence) =>
    tests.some((test) => holds(test, evidence));

/** Marks a rule whose words are too common to mean anything unless a provider said them. */
const provider: Test = (evidence) => evidence.fromProvider;
const toldToWait: Test = (evidence) => evidence.hasWait;
const noStatus: Test = (evidence) => evidence.status === undefined;
const aboutText = unless(is.NOT_TEXT, is.API_KEY, is.TOO_SLOW);

/** No wait helps a request that is larger than the whole allowance for a minute. */
const largerThanAllowance: Test = ({ words }) => {
  const amount = (pattern: RegExp): number => Number(pattern.exec(words)?.[1]?.replaceAll(',', ''));
  const limit = amount(/\blimit(?::| is| of)? (\d[\d,]*)/);
  return limit > 0 && amount(/\brequested:? ~?(\d[\d,]*)/) > limit;
};

/** The few things that servers are known to report as a fault of their own, and that no resend mends. */
const DESPITE_OUTAGE: Rule[] = [
  ['quota', status(500), is.NO_MONEY],
  ['auth', status(500), 'litellm.authentication error'],
  [
    'context-limit',
    status(500),
    `${is.WINDOW} | prompt is too long | input is too long | than the context`,
    is.TOO_MUCH,
  ],
  ['model-unavailable', status(500, 501), is.CANNOT_RUN],
  ['model-unavailable', is.NO_ROUTE],
  ['bad-request', status(500), is.TEMPLATE],
];

const REFUSALS: Rule[] = [
  ['quota', status(402)],
  ['content-blocked', provider, 'moderation', 'flagged'],

  // "Quota" and "billing" turn up in per-minute limits too, so the window decides before they do.
  [
    'quota',
    either(is.LONG_WINDOW, 'limit: 0'),
    either(is.LIMIT, status(429)),
    either(provider, is.METERED),
    unless('higher daily'),
  ],
  ['context-limit', either(largerThanAllowance, status(413))],
  ['rate-limit', is.SHORT_WINDOW, either(status(429), is.METERED)],
  // Alibaba's name for its limit on tokens in a minute.
  ['rate-limit', 'allocation quota | allocated quota | code: token limit', unless('free | hour* | week* | month*')],
  ['quota', either(is.NO_MONEY, is.UNPAID), unless(is.RATE_LIMIT), either(provider, is.NO_MONEY)],
  ['quota', provider, is.MONEY, is.LACKING, unless(is.RATE_LIMIT, is.TOKEN_BUDGET)],
  [
    'rate-limit',
    'resources? | quotas?',
    either(toldToWait, 'resources?'),
    either(status(429), 'exhausted'),
    unless('usage limits? | resets?', is.BUSY),
    either(toldToWait, unless('billing | plan')),
  ],
  ['quota', is.QUOTA, is.SPENT, unless(is.RATE_LIMIT, is.WINDOW)],
  ['model-unavailable', is.MODEL, is.CANNOT_RUN],
  ['transient', provider, is.BUSY, unless('rate ?limit* | context | tokens')],
  ['rate-limit', either(status(429), is.THROTTLED)],

  // The request is too large, unless it is the size of the answer alone that is refused.
  ['bad-request', is.ANSWER_SIZE, is.TOO_MUCH, unless(is.PROMPT, 'requested \\d+ | context length | at least 1, got')],
  ['context-limit', is.WINDOW, either(provider, is.TOO_MUCH)],
  ['context-limit', provider, is.INPUT, is.SIZE, is.TOO_MUCH, aboutText],
  [
    'context-limit',
    provider,
    is.PROMPT,
    either(is.SIZE, is.MODEL),
    either(is.LARGE_NUMBER, 'more than | too much | long'),
    aboutText,
    unless(is.PARAMETER),
  ],
  [
    'context-limit',
    provider,
    is.REQUEST,
    is.SIZE,
    either(is.TOO_MUCH, is.LARGE_NUMBER),
    aboutText,
    unless(is.PARAMETER),
  ],

  // A gateway with no route may blame a "guardrail" or a "data policy", which is not about the content.
  ['model-unavailable', provider, either(is.NO_ROUTE, is.NO_TOOLS, is.MODEL_NAME)],
  ['auth', provider, is.ACCOUNT, is.SHUT, unless(is.MODEL)],
  ['content-blocked', is.FILTER, either(provider, is.STOPPED)],
  ['content-blocked', provider, is.HARMFUL, is.STOPPED, unless('settings? | case sensitive | unknown')],
  [
    'auth',
    either(provider, is.API_KEY),
    is.KEY,
    is.REFUSED,
    either(is.API_KEY, unless(is.PARAMETER)),
    either(unless(is.MODEL), 'missing | incorrect | expired | revoked | invalid api ?key'),
  ],
  ['auth', status(403), 'permission denied'],
  ['auth', provider, is.PLACE, is.BARRED, unless('this model')],
  [
    'bad-request',
    either(status(400, 422), is.TEMPLATE),
    either(is.PARAMETER, is.TEMPLATE),
    unless('not exist* | no such model'),
  ],
  ['model-unavailable', provider, is.MODEL, either(is.ABSENT, is.BARRED), unless(is.PASSING, 'unknown error')],
  ['model-unavailable', provider, is.MODEL, is.NEGATION, is.SERVED, unless(is.PASSING, is.PARAMETER)],
  ['transient', status(400), `${is.PASSING} | internal error occurred | degraded`],
];

/** For a thrown error, a bare string, or an error inside a stream. */
const WITHOUT_STATUS: Rule[] = [
  ['auth', either(is.NOT_SIGNED_IN, is.DENIED), either(provider, is.NOT_SIGNED_IN)],
  ['rate-limit', provider, 'requests | calls', is.LIMIT, toldToWait],
  ['bad-request', provider, is.BAD_REQUEST],
  ['model-unavailable', 'model', 'not found | not exist | no model | decommissioned', unless(is.CODE)],
  [
    'context-limit',
    is.TOO_MUCH,
    'token limit | too many tokens | context too | prompt too | prompt is too | input too | input is too',
  ],
  ['unreachable', noStatus, either(is.NO_WAY, 'certificates?')],
  ['transient', either(is.BROKEN_LINE, is.TOO_SLOW, is.SERVER_FAULT)],
  ['transient', 'servers? | provider | upstream', 'error occurred | an error | went wrong | returned error'],
  ['transient', 'connection | socket | stream | response', is.CUT],
  ['unreachable', noStatus, is.NETWORK, is.FAILED, unless(is.CODE)],
  ['transient', provider, either(is.PASSING, is.HICCUP, status(200)), either(noStatus, 'errors? | fail* | try')],
];
