import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { inspect } from 'node:util';
import { classifyToEnvelope, type ErrorEnvelope, isSurfaceError, SurfaceError } from './errors';
import { homePath } from './paths';
import { isDiskFull } from './platform';
import { redact } from './redact';
import { errnoOf } from './text';

/** Any thrown value as the envelope. The detail of an unexpected one goes to a log file that the hint names. */
export function envelopeOf(thrown: unknown): ErrorEnvelope {
  const error = isDiskFull(thrown)
    ? new SurfaceError('session_unavailable', 'The disk is full.', {
        hint: `Free some space for ${(thrown as NodeJS.ErrnoException).path ?? `${homePath()} and the workspace`}, then resume.`,
      })
    : thrown;
  return classifyToEnvelope(
    error,
    isSurfaceError(error) ? {} : { message: 'Darn met an unexpected error.', hint: logDetail(error) },
  );
}

/** The same, to be thrown. */
export function asSurfaceError(thrown: unknown): SurfaceError {
  if (isSurfaceError(thrown)) return thrown;
  const { code, message, hint } = envelopeOf(thrown).error;
  return new SurfaceError(code, message, { hint, cause: thrown });
}

/** What `work` gives, or else the `SurfaceError` that it throws. */
export function orProblem<T>(work: () => T): T | SurfaceError {
  try {
    return work();
  } catch (error) {
    if (isSurfaceError(error)) return error;
    throw error;
  }
}

function logDetail(error: unknown): string {
  const log = homePath('logs', 'errors.log');
  try {
    mkdirSync(dirname(log), { recursive: true, mode: 0o700 });
    appendFileSync(log, `${new Date().toISOString()} ${redact(inspect(error))}\n`, { mode: 0o600 });
    return `The details are in ${log}. Please report it as a bug.`;
  } catch (failure) {
    return `The details could not be written to ${log} (${errnoOf(failure)}). Check that DARN_HOME is a writable folder.`;
  }
}
