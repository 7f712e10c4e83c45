import * as vscode from 'vscode';
import { branchCells, branchResults, type UnitState } from '../../core';
import type { KnownRun } from '../running/history';
import { dotted, paragraphs } from '../words/screen-text';
import { paged } from './pages';
import type { Icon, Row } from './tree';
import { unitRow } from './units';

const FATES: Record<string, Icon> = {
  open: ['git-branch', 'testing.iconPassed'],
  merged: ['git-merge'],
  deleted: ['trash'],
};

/** The units of a run that gives each a branch. One that has no branch keeps its usual row, which says why. */
export function ticketRows(run: KnownRun): Row[] {
  return paged(branchResults(run), (result) => {
    const { step, branch, remark } = result;
    const unit = run.steps.get(step)?.units.get(result.unit) as UnitState;
    if (!branch) return unitRow(run, step, unit);
    const [label = '', verdict, size, cost] = branchCells(result);
    const fate = run.fates?.get(branch);
    return {
      key: unit.name,
      label,
      description: dotted(fate ?? verdict, remark, size),
      tooltip: paragraphs(label, dotted(verdict, remark, size, cost), branch),
      icon: FATES[fate ?? 'open'],
      kind: fate ? undefined : 'ticket',
      run,
      step,
      unit,
      open: () => vscode.commands.executeCommand('darn.showBranch', { run, step, unit }),
    };
  });
}
