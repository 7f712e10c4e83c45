import { SurfaceError } from './errors';
import type { Result } from './results';

export type ErrorCategory =
  | 'llm-error'
  | 'provider-error'
  | 'process-error'
  | 'injection-blocked'
  | 'context-limit'
  | 'budget-exhausted'
  | 'unknown';

export type RepairStrategy =
  're-prompt' | 'switch-model' | 'adjust-temperature' | 'retry-tool' | 'alternative-approach' | 'skip-step';

export type RepairMode = 'auto' | 'prompt' | 'off';

/** What went wrong at a provider. */
export type FaultKind =
  | 'rate-limit'
  | 'transient'
  | 'unreachable'
  | 'auth'
  | 'quota'
  | 'model-unavailable'
  | 'bad-request'
  | 'context-limit'
  | 'content-blocked'
  | 'unknown';

export interface Diagnosis {
  kind: FaultKind;
  /** How long the provider asked to be left alone. */
  retryAfterMs?: number;
}

/** Why an attempt failed. It is typed where it is first seen, and never guessed back from its text. */
export interface Failure extends Partial<Diagnosis> {
  category: ErrorCategory;
  /** `command` is a `run` step; `verdict` is a reviewer's rejection. Absent when the failure came as a bare string. */
  source?: 'provider' | 'answer' | 'check' | 'command' | 'guard' | 'verdict' | 'gave-up';
  /** One line in Darn's own words. It quotes no file, prompt, answer or key, so it may go into an envelope. */
  message: string;
  /** The evidence, such as a check's output or a provider's reply. */
  detail?: string;
  /** The check that failed. */
  command?: string;
  /** The first of the tests and findings that stand in the way. */
  results?: Result[];
  /** What the user can do, where the usual advice for the kind would mislead. */
  nextStep?: string;
}

/** Carries a `Failure` up to the attempt that it ends. */
export class AttemptFailed extends Error {
  constructor(readonly failure: Failure) {
    super(failure.message);
  }
}

/** Ends a unit through no fault of its own, such as a spend cap or no model left. It is never repaired. */
export class Interrupted extends SurfaceError {}

export function categoryOf(kind: FaultKind): ErrorCategory {
  if (kind === 'content-blocked') return 'injection-blocked';
  return kind === 'context-limit' || kind === 'unknown' ? kind : 'provider-error';
}

/** Whether a fault may pass by itself, so that the same call could succeed later. */
export function isPassing(kind: FaultKind | undefined): boolean {
  return kind === 'rate-limit' || kind === 'transient' || kind === 'unreachable';
}

export function describeFailure({ message, detail }: Failure): string {
  return detail ? `${message}\n${detail}` : message;
}

export function workspaceGone(workspace: string): Interrupted {
  const hint = 'Move it back and resume, or start a new run where it now is.';
  return new Interrupted('not_found', `The workspace ${workspace} was moved or deleted during the run.`, { hint });
}

/** An attempt whose model answered, and whose work was not good. `source` says what found that. */
export function rejected(source: Failure['source'], message: string, detail?: string): AttemptFailed {
  return new AttemptFailed({ category: 'process-error', source, message, detail });
}
