import { isSurfaceError, SurfaceError } from './errors';
import { redact } from './redact';
import { messageOf, oneLine } from './text';

/** Another program's options, whose functions report what they throw as their own error and not as a bug in Darn. */
export function withOwnErrors<Options extends object>(options: Options): Options {
  const entries = Object.entries(options).map(([name, value]: [string, unknown]) => [
    name,
    typeof value === 'function' ? guarded(name, (value as Callback).bind(options)) : value,
  ]);
  return Object.fromEntries(entries) as Options;
}

type Callback = (...args: unknown[]) => unknown;

function guarded(name: string, callback: Callback): Callback {
  const blame = (thrown: unknown): never => {
    if (isSurfaceError(thrown)) throw thrown;
    const message = `The ${name} function that was passed to Darn threw: ${oneLine(redact(messageOf(thrown)), 200)}`;
    throw new SurfaceError('internal_error', message, {
      hint: 'Correct that function, then try again.',
      cause: thrown,
    });
  };
  return (...args) => {
    try {
      const result = callback(...args);
      return result instanceof Promise ? result.catch(blame) : result;
    } catch (thrown) {
      return blame(thrown);
    }
  };
}
