import { BRANCH_COLUMNS, branchCells, type BranchResult, branchResults, type RunState } from '../../core';
import { type Part, part, section } from './parts';
import type { Viewing } from './units';

const ACTIONS = { showBranch: 'Diff', followUpBranch: 'Follow Up', mergeBranch: 'Merge', discardBranch: 'Discard' };

/** The table of a run that gives each unit a branch. */
export function drawTickets(run: RunState, { fates }: Viewing): Part | false {
  const rows = branchResults(run).map((result) => row(result, fates?.get(result.branch ?? '')));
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
    part('button.link', { 'data-action': 'ticket', 'data-key': JSON.stringify([command, step, unit]) }, title),
  );
  return part(
    'tr',
    {},
    branchCells(result).map((cell) => part('td', {}, cell)),
    part('td', {}, branch && (fate ?? buttons)),
  );
}
