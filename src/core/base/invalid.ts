import { SurfaceError } from './errors';

/** What was asked for cannot be done as it was given. */
export function invalid(message: string, hint: string): SurfaceError {
  return new SurfaceError('validation_error', message, { hint });
}
