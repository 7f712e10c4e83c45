import { terminalReason } from '../diagnosis/classify';
import { redact } from '../base/redact';
import { oneLine } from '../base/text';

/** One failure is bad luck. This many in a row is a provider that each further call would only waste money on. */
export const MAX_CONSECUTIVE_FAILURES = 5;

export interface RecordOptions {
  /** An answer came but was no use: it counts as failed, and not against the provider. */
  quality?: boolean;
  /** Whether no retry can help, if the caller has diagnosed that. Otherwise it is read from the message. */
  terminal?: boolean;
  /** The failure counts, but there is reason to try once more even at the limit. */
  patient?: boolean;
}

/** Counts a provider's failures and says when to stop calling it. It has no timer and does no I/O. */
export class LlmFailureGate {
  /** Units whose call failed. */
  failed = 0;
  /** Units that were not tried because the gate had stopped. */
  skipped = 0;
  /** Why it stopped. The first reason stands. */
  fatal?: string;
  private consecutive = 0;

  get stopped(): boolean {
    return this.fatal !== undefined;
  }

  get failuresInARow(): number {
    return this.consecutive;
  }

  /** A bad key or a spent quota stops the gate at once; any other failure does when it is one too many in a row. */
  record(message: string, opts: RecordOptions = {}): void {
    this.failed++;
    const reason = opts.terminal === undefined ? terminalReason(message) : opts.terminal && message;
    if (reason) return this.stop(reason);
    if (opts.quality || ++this.consecutive < MAX_CONSECUTIVE_FAILURES || opts.patient) return;
    this.stop(`${this.consecutive} consecutive failures, the last: ${oneLine(redact(message), 200)}`);
  }

  succeeded(): void {
    this.consecutive = 0;
  }

  skip(): void {
    this.skipped++;
  }

  stop(reason: string): void {
    this.fatal ??= reason;
  }
}
