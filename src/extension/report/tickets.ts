import { BRANCH_COLUMNS, branchCells, type BranchResult, branchResults, type RunState } from '../../core';
import { type Part, part, section } from './parts';

const ACTIONS = { showBranch: 'Diff', followUpBranch: 'Follow Up', mergeBranch: 'Merge', discardBranch: 'Discard' };

/** The table of a run that gives each unit a branch. */
export function drawTickets(run: RunState): Part | false {
  const results = branchResults(run);
  const head = part(
    'tr',
    {},
    [...BRANCH_COLUMNS, 'Actions'].map((title) => part('th', { scope: 'col' }, title)),
  );
  return (
    results.length > 0 &&
    section(
      'Branches',
      part(
        'table',
        {},
        head,
        results.map((result) => row(run, result)),
      ),
    )
  );
}

function row({ undone }: RunState, result: BranchResult): Part {
  const { step, unit, branch } = result;
  const buttons = Object.entries(branch && !undone ? ACTIONS : {}).map(([command, title]) =>
    part('button.link', { 'data-action': 'ticket', 'data-key': JSON.stringify([command, step, unit]) }, String(title)),
  );
  return part(
    'tr',
    {},
    branchCells(result).map((cell) => part('td', {}, cell)),
    part('td', {}, buttons),
  );
}
