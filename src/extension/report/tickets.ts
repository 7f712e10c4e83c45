import { BRANCH_COLUMNS, branchCells, type BranchResult, branchResults } from '../../core';
import type { KnownRun } from '../running/history';
import { commandLink, type Part, part, section } from './parts';

const ACTIONS = { showBranch: 'Diff', followUpBranch: 'Follow Up', mergeBranch: 'Merge', discardBranch: 'Discard' };

/** The table of a run that gives each unit a branch. */
export function drawTickets(run: KnownRun): Part | false {
  const rows = branchResults(run).map((result) => row(result, run.fates?.get(result.branch ?? '')));
  const head = part(
    'tr',
    {},
    [...BRANCH_COLUMNS, 'Actions'].map((title) => part('th', { scope: 'col' }, title)),
  );
  return rows.length > 0 && section('Branches', part('table', {}, head, rows));
}

function row(result: BranchResult, fate: string | undefined): Part {
  const { step, unit, branch } = result;
  const buttons = Object.entries(ACTIONS).map(([command, title]) =>
    commandLink(command, { step, unit: { name: unit } }, title),
  );
  return part(
    'tr',
    {},
    branchCells(result).map((cell) => part('td', {}, cell)),
    part('td', {}, branch && (fate ?? buttons)),
  );
}
