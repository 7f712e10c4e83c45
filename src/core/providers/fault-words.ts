import { providerMessage } from '../diagnosis/details';
import { categoryOf, type Failure, type FaultKind } from '../base/failure';
import { redact } from '../base/redact';
import { oneLine } from '../base/text';
import type { GateState, Trouble } from './gate-state';
import type { Advice, ProviderFault } from './provider';

const WORDS: Record<FaultKind, Advice> = {
  auth: {
    reason: 'the key is missing or was refused',
    nextStep: 'Set a working key (Darn: Set API Key, or the environment), then resume.',
  },
  quota: { reason: 'the quota is spent', nextStep: 'Add credit or wait for the reset, then resume.' },
  'rate-limit': { reason: 'rate limited', nextStep: 'Wait or raise maxWaitMs, then resume.' },
  transient: { reason: 'the service is failing', nextStep: 'Resume when it is back.' },
  unreachable: {
    reason: 'it cannot be reached',
    nextStep: 'Check its address, the network and that the server is running, then resume.',
  },
  'model-unavailable': {
    reason: 'the model is not available',
    nextStep: 'Choose another model (Darn: Manage Models, or `darn models`), then resume.',
  },
  'bad-request': { reason: 'the request was refused', nextStep: 'Try another model.' },
  'context-limit': { reason: 'the request does not fit the model', nextStep: 'Use a model with a larger window.' },
  'content-blocked': { reason: 'its content filter blocked the request', nextStep: 'Reword the prompt.' },
  unknown: { reason: 'it gave an error that Darn does not know', nextStep: 'Read its message, then resume.' },
};

export function remedyFor(kind: FaultKind = 'unknown', hasFallback = true): string {
  const wantsFallback = !hasFallback && ['quota', 'rate-limit', 'transient'].includes(kind);
  return WORDS[kind].nextStep + (wantsFallback ? ' Or add a fallback.' : '');
}

/** What the user can do about a gate that is not healthy. */
export function nextStepFor({ state, kind, nextStep }: GateState): string | undefined {
  if (state === 'healthy') return undefined;
  return state === 'waiting' ? 'Nothing: Darn goes on by itself when the wait ends.' : (nextStep ?? remedyFor(kind));
}

export function troubleOf({ diagnosis: { kind }, message, advice }: ProviderFault): Trouble & { reason: string } {
  return { kind, reason: WORDS[kind].reason, detail: oneLine(redact(providerMessage(message)), 500), ...advice };
}

export function failureOf(model: string, fault: ProviderFault): Failure {
  const { status = 0 } = fault;
  const trouble = troubleOf(fault);
  const reason = `${trouble.reason}${status >= 400 ? ` (HTTP ${status})` : ''}`;
  return { ...stoppedFailure(model, { ...trouble, reason }), category: categoryOf(fault.diagnosis.kind) };
}

/** `subject` is the provider or the model that has stopped. */
export function stoppedFailure(subject: string, { kind, reason, detail, nextStep }: Trouble): Failure {
  const message = `${subject}: ${reason}.`;
  return { category: 'provider-error', source: 'provider', kind, message, detail, ...(nextStep && { nextStep }) };
}
