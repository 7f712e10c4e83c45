import { describeEvent } from '../core/run/describe';
import type { HostOptions } from '../core/run/host';
import type { RunResult } from '../core/run/result';
import type { Settings } from '../core/settings';
import type { Outcome } from './outcome';
import type { Terminal } from './terminal';

/** Is a run's host from its start to its end. */
export async function follow(
  terminal: Terminal,
  { settings }: { settings: Partial<Settings>; reports?: string[] },
  begin: (host: HostOptions) => Promise<RunResult>,
): Promise<Outcome> {
  const { error, ...result } = await begin({
    settings,
    signal: terminal.signal,
    onEvent(event, state) {
      if (terminal.isJson) return terminal.emit(event);
      const line = describeEvent(event, state);
      if (line) terminal.say(line);
    },
  });
  return { result, error };
}
