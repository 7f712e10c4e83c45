import { createHash } from 'node:crypto';
import { isRecord, jsonOf } from '../base/json';
import type { ToolCall } from '../providers/provider';

const REPEATS = 3;

/** Notices a model that makes the same call, and gets the same result, for the third time. */
export class LoopWatch {
  private readonly changes = new Map<string, number>();
  private readonly looks = new Map<string, number>();
  private lastChange?: string;

  wasLastChange(call: ToolCall): boolean {
    return this.lastChange === keyOf(call);
  }

  /** A change not seen before is progress, after which looking at the same thing again is honest. */
  isLoop(call: ToolCall, result: string, changedFiles: boolean): boolean {
    const key = keyOf(call, result);
    if (changedFiles) this.lastChange = keyOf(call);
    const counts = changedFiles ? this.changes : this.looks;
    const count = (counts.get(key) ?? 0) + 1;
    counts.set(key, count);
    if (changedFiles && count === 1) this.looks.clear();
    return count >= REPEATS;
  }
}

function keyOf({ name, input }: ToolCall, result = ''): string {
  return createHash('sha1')
    .update(JSON.stringify([name, canonical(input), result]))
    .digest('base64');
}

/** The same arguments in another order or spacing are the same call. */
function canonical(input: string): unknown {
  const value = jsonOf(input);
  return isRecord(value) ? Object.entries(value).sort(([a], [b]) => a.localeCompare(b)) : input;
}
