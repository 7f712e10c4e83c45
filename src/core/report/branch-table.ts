import { plural } from '../base/text';
import { formatSpend } from '../providers/ledger';
import type { BranchResult } from '../run/record/unit-branches';
import { LEVEL_WORDS } from '../verdict/words';

export const BRANCH_COLUMNS = ['Ticket', 'Verdict', 'Size', 'Cost', 'Branch'];

const STATUS_WORDS = {
  pending: 'not started',
  running: 'under way',
  done: 'no change',
  failed: 'failed',
  skipped: 'not finished',
};

/** A row of the table that sums up a backlog, as plain text. */
export function branchCells({ unit, status, level, size, usage, branch, remark }: BranchResult): string[] {
  return [
    unit,
    branch ? LEVEL_WORDS[level ?? 'unchecked'] : STATUS_WORDS[status],
    size ? `${plural(size.files, 'file')} +${size.added} -${size.removed}` : '',
    usage.calls > 0 ? formatSpend(usage) : '',
    branch && remark ? `${branch} (${remark})` : (branch ?? remark ?? ''),
  ];
}
