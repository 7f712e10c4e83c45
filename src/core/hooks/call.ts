import type { RunState } from '../run/record/state';
import type { AgentName, Moment } from './agents';

/** One call of a hook. */
export interface HookCall {
  agent: AgentName;
  moment: Moment;
  /** What the agent wrote to its standard input. */
  input: string;
  signal: AbortSignal;
  /** Told of the run with which a turn has ended, once its failures are recorded. */
  onEnd?: (run: RunState) => Promise<void>;
}
