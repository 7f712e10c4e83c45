import type { Failure } from '../../base/failure';
import type { Result } from '../../base/results';
import type { Message } from '../../providers/provider';
import type { Attempt } from '../../repair/options';
import { AgentMemory } from '../../workers/assignment';
import type { FileChange } from '../../workspace/checkout/changes';
import type { Checkout } from '../../workspace/checkout/checkout';
import type { Ruling } from '../check/judge-work';
import type { UnitId } from '../record/events';
import type { RunLog } from '../record/log';
import { Climb } from './repair/climb';
import { transcribe } from './work/transcript';

/** Work that was done before, and is made again at no cost. It has an `output` if it was the whole of the unit's. */
export interface Carried {
  changes: FileChange[];
  output?: string;
}

/** One unit's attempts so far: what each changed, and what its checks said. */
export class Attempts {
  current!: Attempt;
  /** The conversation of the present attempt. */
  messages: Message[] = [];
  readonly memory = new AgentMemory();
  readonly failures: Failure[] = [];
  /** What the checks said of the files as they now are. */
  ruling?: Ruling;
  /** How the check failed before any work, in a step with `checkFirst`. */
  given?: Failure;
  /** All that failed then, if the check named all of it. */
  failing: Result[] = [];
  /** The changes that mended most and broke nothing, and yet fell short. */
  progress?: { changes: FileChange[]; mended: number };
  /** The writer's last attempt changed no file. One that believes it made a fix would give the same answer again. */
  wasIdle = false;
  /** The agent's last answer. */
  answer?: string;
  /** From a copy that proved to be at fault. */
  carried?: Carried;
  climb: Climb;
  /** How many of the checkout's changes came before the unit, its first repair and its present attempt. */
  private marks: { unit: number; repair?: number; attempt: number };

  constructor(
    private readonly log: RunLog,
    private readonly id: UnitId,
    private readonly checkout: Checkout,
  ) {
    this.marks = { unit: checkout.changes.length, attempt: checkout.changes.length };
    this.climb = new Climb(checkout);
  }

  get changes(): FileChange[] {
    return this.checkout.changes.slice(this.marks.unit);
  }

  /** What its repairs have changed, all together. */
  get repairChanges(): FileChange[] {
    return this.checkout.changes.slice(this.marks.repair ?? Infinity);
  }

  /** What the present attempt has changed. */
  get latestChanges(): FileChange[] {
    return this.checkout.changes.slice(this.marks.attempt);
  }

  start(attempt: Attempt): void {
    this.current = attempt;
    this.messages = [];
    this.marks.attempt = this.checkout.changes.length;
    if (attempt.number > 0) this.marks.repair ??= this.marks.attempt;
    this.log.emit({ type: 'attempt-started', ...this.id, number: attempt.number, strategy: attempt.strategy });
  }

  end(failure?: Failure): void {
    const { log, messages, memory } = this;
    const transcript = messages.length > 0 ? log.keepConversation(transcribe(messages, memory.systems)) : undefined;
    log.emit({ type: 'attempt-ended', ...this.id, failure, transcript });
  }

  /** Its copy was put on a new base, and holds its work as one list of changes. */
  rebased(ruling?: Ruling): void {
    this.marks = { unit: 0, attempt: 0 };
    this.ruling = ruling;
    this.climb = new Climb(this.checkout);
  }
}
