// The protocol has no word for a provider's failure, so each agent tells of one in its own way.
import type { AuthMethod, PromptResponse } from '@agentclientprotocol/sdk';
import type { Diagnosis, FaultKind } from '../../base/failure';
import { isRecord } from '../../base/json';
import { oneLine } from '../../base/text';
import { diagnoseFailure } from '../../diagnosis/diagnose';
import { ProviderFault } from '../provider';
import type { Agent } from './launch';

const SIGN_IN_NEEDED = -32000;
const LONGEST_REPORT_CHARS = 2000;
const LAST_WORDS_CHARS = 450;

/** Claude's `errorKind` and Codex's `codexErrorInfo`, where they mean one thing. */
const NAMED: Record<string, FaultKind> = {
  authentication_failed: 'auth',
  unauthorized: 'auth',
  billing_error: 'quota',
  usageLimitExceeded: 'quota',
  rate_limit: 'rate-limit',
  rateLimitExceeded: 'rate-limit',
  contextWindowExceeded: 'context-limit',
  model_not_found: 'model-unavailable',
};

/** How programs begin a report, and models seldom begin an answer. */
const REPORT = new RegExp(
  `^\\W*(?:${[
    /(?:\w+ )?\w*error\b ?[:(\d]/,
    /(?:http |unexpected status )?[45]\d\d\b ?(?:[:{]|[A-Z])/,
    /server is temporarily limiting|exceeded retry limit|stream (?:error|disconnected)|retrying\b|request failed/,
    /(?:[\w-]+ ){0,3}(?:limit|quota) (?:reached|exceeded)\b/,
    /you(?:['’]ve| have)? (?:hit|reached|exceeded|exhausted) your/,
    /(?:your )?credit balance is|invalid api key|not logged in|please (?:log|sign) ?in/,
  ]
    .map(({ source }) => source)
    .join('|')})`,
  'i',
);
/** A plan's allowance comes back in hours or days, though its error may be named a rate limit. */
const PLAN_LIMIT = /\b(?:usage|session|weekly|\d+-hour) limit\b|\bhit your (?:\w+ )?limit\b/i;
const NOT_THE_PLAN = /\bnot your (?:\w+ )?limit\b/i;

export function faultOfError(
  agent: Agent,
  { code, message, data }: { code: number; message: string; data?: unknown },
  ways?: AuthMethod[],
): ProviderFault {
  const { errorKind, codexErrorInfo, message: more, details } = isRecord(data) ? data : {};
  const said = [message.replace(/^Internal error:? ?/, ''), more, details, data].filter(
    (one) => typeof one === 'string',
  );
  const text = said.join(' ').trim() || message;
  const name = [errorKind, codexErrorInfo].find((one) => typeof one === 'string' && Object.hasOwn(NAMED, one));
  const told = diagnose(text, code >= 400 && code < 600 ? code : undefined);
  const named = code === SIGN_IN_NEEDED ? 'auth' : NAMED[name as string];
  const isFiner = named === 'rate-limit' && told.kind === 'quota';
  return faultOf(agent, named && named !== told.kind && !isFiner ? { kind: named } : told, text, ways);
}

/** The failure that Codex attaches to an ordinary end of turn. */
export function attachedFault(agent: Agent, { _meta: meta }: PromptResponse): ProviderFault | undefined {
  type Attached = { severity?: string; title?: string; details?: string; category?: string; actions?: string[] };
  const failure = (meta?.jetbrains as { air?: { sessionFailure?: Attached } } | undefined)?.air?.sessionFailure;
  if (failure?.severity !== 'error') return undefined;
  const { title = '', details = '', category, actions = [] } = failure;
  const text = `${title} ${details}`.trim();
  if (category === 'access') return faultOf(agent, { kind: 'auth' }, text);
  if (category === 'limit' && actions.length === 0) return faultOf(agent, { kind: 'quota' }, text);
  return faultOf(agent, diagnose(text), text);
}

/** The fault that a message reports, if it reads as a report. Its kind may be `unknown`. */
export function reportedFault(agent: Agent, message: string): ProviderFault | undefined {
  const text = message.trim();
  return text.length <= LONGEST_REPORT_CHARS && REPORT.test(text) ? faultOf(agent, diagnose(text), text) : undefined;
}

export function silentFault(agent: Agent): ProviderFault {
  return new ProviderFault({ kind: 'transient' }, 'The agent ended its turn with no word and no work.', undefined, {
    reason: 'it ends its turn with no word and no work',
    nextStep: `Some agents do so when their quota is spent or their sign-in has lapsed. ${byHand(agent)}`,
  });
}

/** One that never began to speak the protocol will not do so at a second try. */
export function lostFault(agent: Agent, reason: string, noise: string, hadStarted: boolean): ProviderFault {
  const lastWords = noise.trim().slice(-LAST_WORDS_CHARS) || 'It printed nothing.';
  const nextStep = hadStarted
    ? byHand(agent)
    : `${agent.known?.needs ?? ''} Check that the "command" of "${agent.name}" starts its ACP mode. In a sandbox, name the folders that it writes to in "writable".`.trim();
  return new ProviderFault({ kind: hadStarted ? 'transient' : 'model-unavailable' }, lastWords, undefined, {
    reason,
    nextStep,
  });
}

function diagnose(report: string, status?: number): Diagnosis {
  // The time that the agent has spent on retries is no wait that was asked for.
  const text = report.replace(/^.*\blast error:/is, '');
  if (NOT_THE_PLAN.test(text)) return { kind: 'rate-limit' };
  const stated = /^\W*([45]\d\d)\b/.exec(text)?.[1];
  const told = diagnoseFailure({ status: status ?? (stated ? Number(stated) : undefined), body: text });
  return told.kind !== 'quota' && PLAN_LIMIT.test(text) ? { ...told, kind: 'quota' } : told;
}

function faultOf({ known }: Agent, diagnosis: Diagnosis, text: string, ways: AuthMethod[] = []): ProviderFault {
  if (diagnosis.kind !== 'auth') return new ProviderFault(diagnosis, text);
  const offered = ways.map(({ name, description }) => oneLine(description ?? name)).join('; ');
  const how = known?.signIn ?? `start the agent by hand${offered && ` (it offers: ${offered})`}`;
  const advice = {
    reason: 'the agent is not signed in, or its key was refused',
    nextStep: `To sign in, ${how}, or name a key's variable under "keys" in its entry. Then resume.`,
  };
  return new ProviderFault(diagnosis, text, undefined, advice);
}

const byHand = ({ name }: Agent): string => `Start the agent of "${name}" by hand to see why, then resume.`;
