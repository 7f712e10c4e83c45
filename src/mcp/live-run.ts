import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import type { ApprovalAnswer, HostOptions, PendingApproval, RunEvent, RunResult, RunState } from '../core';

export type Begin = (host: HostOptions) => Promise<RunResult>;

export interface Question {
  request: PendingApproval;
  /** Aborts when the run no longer needs the answer. */
  signal: AbortSignal;
  answer(answer: ApprovalAnswer): void;
}

/** A run under way, which calls can watch, answer and cancel. */
export class LiveRun extends EventEmitter<{ event: [RunEvent, RunState]; question: [Question] }> {
  /** Names the run to a client that comes back with an answer. */
  readonly token: string = randomUUID();
  /** Rejects if the run could not start. */
  readonly result: Promise<RunResult>;
  readonly ended: Promise<unknown>;
  state?: RunState;
  question?: Question;
  private readonly controller = new AbortController();

  constructor(begin: Begin) {
    super();
    this.setMaxListeners(0);
    const host: HostOptions = {
      signal: this.controller.signal,
      approve: (request, signal) => this.ask(request, signal),
      onEvent: (event, state) => {
        this.state = state;
        this.emit('event', event, state);
      },
    };
    // A tick later, so that whoever made it hears its first event.
    this.result = Promise.resolve(host).then(begin);
    this.ended = this.result.catch(() => {});
  }

  readonly cancel = (): void => this.controller.abort();

  private ask(request: PendingApproval, signal: AbortSignal): Promise<ApprovalAnswer> {
    return new Promise((resolve) => {
      const answer = (given: ApprovalAnswer): void => {
        this.question = undefined;
        resolve(given);
      };
      this.question = { request, signal, answer };
      this.emit('question', this.question);
    });
  }
}
