import type { Failure, RepairStrategy } from './failure';

/** Something that Darn will do only with the user's consent. */
export interface ApprovalRequest {
  /** `overrule` keeps work whose checks pass, though it weakened a test or the inspector objects. */
  kind: 'repair' | 'plan' | 'delete' | 'protected-edit' | 'command' | 'overrule';
  /** The unit that asks: a step's id, followed by the file if it has a `forEach`. */
  taskId: string;
  strategy?: RepairStrategy;
  failure?: Failure;
  nextModel?: string;
  /** What approving is likely to cost. `usd` is absent when the model's price is unknown. */
  cost?: { tokens: number; usd?: number };
  /** The command to run, or the plan to carry out. */
  text?: string;
  /** The outside agent that asks, as `provider/model`. */
  agent?: string;
  path?: string;
  /** The file's text before and after the change, where there is one. */
  before?: string;
  after?: string;
  /** For a repair: the check or command that failed. */
  command?: string;
  /** For a repair: the files that the unit has changed so far, and those changes as a unified diff. */
  changed?: string[];
  diff?: string;
}

export interface ApprovalAnswer {
  /** `deny` refuses this request; `skip-step` also ends the step's other units. */
  decision: 'approve' | 'approve-for-run' | 'deny' | 'skip-step';
  /** Told to the agent when a command or an edit is denied. */
  comment?: string;
}

export function isApproved({ decision }: ApprovalAnswer): boolean {
  return decision === 'approve' || decision === 'approve-for-run';
}

/** A denied repair or plan ends the unit, so no agent is left to read a comment. */
export function takesComment({ kind }: ApprovalRequest): boolean {
  return kind !== 'repair' && kind !== 'plan' && kind !== 'overrule';
}

/** A request, before the unit that makes it is named. */
export type Question = Omit<ApprovalRequest, 'taskId'>;
