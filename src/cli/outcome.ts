import type { ErrorEnvelope } from '../core';
import type { Line } from './style';

/** How a command ended. `--json` prints `result` and `error`; a person gets `lines` and `error`. */
export interface Outcome extends Partial<ErrorEnvelope> {
  result?: object;
  lines?: Line[];
}
