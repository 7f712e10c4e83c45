import { type ApprovalAnswer, type ApprovalRequest, isApproved } from '../../base/approval';
import { redactDeep } from '../../base/redact';
import { abortable } from '../../base/time';
import { nameOf } from '../../base/verdict';
import type { UnitId } from '../record/events';
import type { RunLog } from '../record/log';
import type { Host } from '../request/host';

/** Puts a run's requests to the user one at a time, and remembers the answers that cover later ones. */
export class Approvals {
  private queue: Promise<unknown> = Promise.resolve();
  private readonly granted = new Set<string>();
  private readonly skippedSteps = new Set<string>();
  private asked = 0;

  constructor(
    private readonly log: RunLog,
    private readonly approve: Host['approve'],
  ) {}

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
    const { signal, state } = this.log;
    signal.throwIfAborted();
    const pending = {
      ...redactDeep(request),
      id: `${state.runId}-${++this.asked}`,
      runId: state.runId,
      runName: state.name,
      // The one input of a run that only judges is Darn's own.
      inputs: state.job.verifies ? undefined : redactDeep(state.job.inputs),
      workspace: state.workspace,
      step,
      unit,
    };
    this.log.emit({
      type: 'approval-asked',
      request: { ...pending, before: undefined, after: undefined, diff: undefined },
    });
    // A redaction mark could stand for anything, so the user is shown a command exactly as it would run.
    const shown = request.kind === 'command' ? { ...pending, text: request.text } : pending;
    const given = this.approve ? await abortable(this.approve(shown, signal), signal) : false;
    const answer: ApprovalAnswer = typeof given === 'object' ? given : { decision: given ? 'approve' : 'deny' };
    this.log.emit({ type: 'approval-answered', id: pending.id, decision: answer.decision });
    if (answer.decision === 'approve-for-run') this.granted.add(scopeOf(request));
    if (answer.decision === 'skip-step') this.skippedSteps.add(step);
    return isApproved(answer) ? { decision: 'approve' } : answer;
  }
}

/** What Approve for This Run covers: all repairs, plans or deletions, but only that command, file or objection. */
function scopeOf({ kind, text, path, taskId, failure }: ApprovalRequest): string {
  if (kind === 'command') return `${kind} ${text}`;
  if (kind === 'overrule') return [kind, taskId, failure?.message, failure?.results?.map(nameOf)].join(' ');
  return kind === 'protected-edit' ? `${kind} ${path}` : kind;
}
