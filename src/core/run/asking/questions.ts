import { type ApprovalAnswer, isApproved, type Question } from '../../base/approval';
import { Interrupted, type RepairMode } from '../../base/failure';
import type { Deadline } from '../../base/time';
import { labelOf, type UnitId } from '../record/events';
import type { Approvals } from './approvals';

/** What one unit asks the user, with its attempt's clock stopped. */
export class Questions {
  /** The user refused a repair, which ends the unit. A refused command or edit does not. */
  wasDenied = false;

  constructor(
    private readonly approvals: Approvals,
    private readonly id: UnitId,
    /** Only `prompt` mode has anyone to ask. */
    readonly mode: RepairMode,
    private readonly clock: () => Deadline,
  ) {}

  /** Skip Step ends the step. */
  async ask(question: Question): Promise<ApprovalAnswer> {
    const answer = await this.clock().paused(this.approvals.ask(this.id, { ...question, taskId: labelOf(this.id) }));
    if (answer.decision !== 'skip-step') return answer;
    throw new Interrupted('approval_required', `Step "${this.id.step}" was skipped by the user.`, {
      hint: 'Resume the run to be asked again.',
    });
  }

  /** Whether a repair or a plan may go ahead. */
  readonly approve = async (question: Question): Promise<boolean> => {
    const mayGoOn = this.mode !== 'prompt' || isApproved(await this.ask(question));
    this.wasDenied ||= !mayGoOn;
    return mayGoOn;
  };
}
