// The one error contract of every surface. This module imports nothing, so that anyone can load it for free.

/** Closed: a new way to fail reuses one of these, or is added on purpose with an exit code of its own. */
export const ERROR_CODES = [
  'validation_error',
  'path_not_allowed',
  'not_found',
  'unsupported_format',
  'output_exists',
  'session_unavailable',
  'dependency_missing',
  'internal_error',
  'run_failed',
  'provider_unavailable',
  'approval_required',
  'guardrail_blocked',
  'budget_exhausted',
  'cancelled',
] as const;

export type ErrorCode = (typeof ERROR_CODES)[number];

export type ErrorEnvelope = {
  error: {
    code: ErrorCode;
    message: string;
    /** The next step to take. */
    hint: string;
    /** Whether the same call, unchanged, could succeed. */
    retryable: boolean;
  };
};

export const EXIT_CODES = {
  ok: 0,
  unexpected: 1,
  usage: 2,
  pathNotAllowed: 3,
  notFound: 4,
  unsupportedFormat: 5,
  outputExists: 6,
  sessionUnavailable: 7,
  dependencyMissing: 8,
  runFailed: 9,
  providerUnavailable: 10,
  approvalRequired: 11,
  guardrailBlocked: 12,
  budgetExhausted: 13,
  cancelled: 130,
} as const;

export type ExitCode = (typeof EXIT_CODES)[keyof typeof EXIT_CODES];

export const ERROR_CODE_EXIT_MAP: Readonly<Record<ErrorCode, ExitCode>> = {
  validation_error: EXIT_CODES.usage,
  path_not_allowed: EXIT_CODES.pathNotAllowed,
  not_found: EXIT_CODES.notFound,
  unsupported_format: EXIT_CODES.unsupportedFormat,
  output_exists: EXIT_CODES.outputExists,
  session_unavailable: EXIT_CODES.sessionUnavailable,
  dependency_missing: EXIT_CODES.dependencyMissing,
  internal_error: EXIT_CODES.unexpected,
  run_failed: EXIT_CODES.runFailed,
  provider_unavailable: EXIT_CODES.providerUnavailable,
  approval_required: EXIT_CODES.approvalRequired,
  guardrail_blocked: EXIT_CODES.guardrailBlocked,
  budget_exhausted: EXIT_CODES.budgetExhausted,
  cancelled: EXIT_CODES.cancelled,
};

type SurfaceErrorOptions = { hint: string; retryable?: boolean; cause?: unknown };

/** A failure that a caller can branch on. Its message names steps, settings and causes, and quotes no content. */
export class SurfaceError extends Error {
  override readonly name: string = 'SurfaceError';
  readonly code: ErrorCode;
  readonly hint: string;
  readonly retryable: boolean;

  constructor(code: ErrorCode, message: string, { hint, retryable = false, cause }: SurfaceErrorOptions) {
    super(message, cause === undefined ? undefined : { cause });
    this.code = code;
    this.hint = hint;
    this.retryable = retryable;
  }
}

export const isSurfaceError = (value: unknown): value is SurfaceError => value instanceof SurfaceError;

export const toErrorEnvelope = ({ code, message, hint, retryable }: SurfaceError): ErrorEnvelope => ({
  error: { code, message, hint, retryable },
});

/** Anything but a `SurfaceError` becomes `internal_error`, with its detail withheld. It may be any program's error. */
export const classifyToEnvelope = (
  error: unknown,
  { message = 'An unexpected error occurred.', hint = "Look in the program's log for the cause." } = {},
): ErrorEnvelope =>
  toErrorEnvelope(isSurfaceError(error) ? error : new SurfaceError('internal_error', message, { hint }));

export const exitCodeForError = (error: unknown): ExitCode =>
  isSurfaceError(error) ? ERROR_CODE_EXIT_MAP[error.code] : EXIT_CODES.unexpected;
