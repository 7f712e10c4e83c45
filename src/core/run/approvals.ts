import { type ApprovalAnswer, type ApprovalRequest, isApproved } from '../approval';
import { redactDeep } from '../redact';
import { abortable } from '../time';
import type { UnitId } from './events';
import type { Run } from './run';

/** Puts a run's requests to the user one at a time, and remembers the answers that cover later ones. */
export class Approvals {
  private queue: Promise<unknown> = Promise.resolve();
  private readonly granted = new Set<string>();
  private readonly skippedSteps = new Set<string>();
  private asked = 0;

  constructor(private readonly run: Run) {}

  ask(unit: UnitId, request: ApprovalRequest): Promise<ApprovalAnswer> {
    const answer = this.queue.then(() => this.known(unit, request) ?? this.put(unit, request));
    this.queue = answer.catch(() => undefined);
    return answer;
  }

  private known({ step }: UnitId, request: ApprovalRequest): ApprovalAnswer | undefined {
    if (this.skippedSteps.has(step)) return { decision: 'skip-step' };
    return this.granted.has(scopeOf(request)) ? { decision: 'approve' } : undefined;
  }

  private async put({ step, unit }: UnitId, request: ApprovalRequest): Promise<ApprovalAnswer> {
    const { host, signal, state } = this.run;
    signal.throwIfAborted();
    const pending = { ...redactDeep(request), id: `${state.runId}-${++this.asked}`, runId: state.runId, step, unit };
    this.run.emit({ type: 'approval-asked', request: { ...pending, before: undefined, after: undefined } });
    const given = host.approve ? await abortable(host.approve(pending, signal), signal) : false;
    const answer: ApprovalAnswer = typeof given === 'object' ? given : { decision: given ? 'approve' : 'deny' };
    this.run.emit({ type: 'approval-answered', id: pending.id, decision: answer.decision });
    if (answer.decision === 'approve-for-run') this.granted.add(scopeOf(request));
    if (answer.decision === 'skip-step') this.skippedSteps.add(step);
    return isApproved(answer) ? { decision: 'approve' } : answer;
  }
}

/** What Approve for This Run covers: all repairs, all plans or all deletions, but only that command or that file. */
function scopeOf({ kind, text, path }: ApprovalRequest): string {
  if (kind === 'command') return `${kind} ${text}`;
  return kind === 'protected-edit' ? `${kind} ${path}` : kind;
}
