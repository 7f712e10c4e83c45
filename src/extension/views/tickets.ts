import * as vscode from 'vscode';
import { branchCells, type BranchResult, branchResults, type RunState } from '../../core';
import { fatesOf } from '../running/branch-fates';
import { dotted, paragraphs } from '../words/screen-text';
import type { Uses } from '../services';
import { paged } from './pages';
import { unitRow } from './steps';
import type { Icon, Row } from './tree';

const ICONS: Record<string, Icon> = {
  open: ['git-branch', 'testing.iconPassed'],
  merged: ['git-merge'],
  discarded: ['trash'],
};

/** The units of a run that gives each a branch. One that has no branch keeps its usual row, which says why. */
export function ticketRows(darn: Uses<'documents' | 'workspaceState'>, run: RunState): Row[] {
  const fates = fatesOf(darn, run);
  const rowOf = (result: BranchResult): Row[] => {
    const { step, branch, remark } = result;
    const unit = run.steps.get(step)?.units.get(result.unit);
    if (!unit) return [];
    if (!branch) return [{ ...unitRow(darn, run, step, unit), label: unit.name }];
    const [label = '', verdict, size, cost] = branchCells(result);
    const fate = run.undone ? 'discarded' : fates.get(branch);
    return [
      {
        key: unit.name,
        label,
        description: dotted(fate ?? verdict, remark, size, cost),
        tooltip: paragraphs(label, dotted(verdict, remark, size, cost), branch),
        icon: ICONS[fate ?? 'open'],
        kind: fate ? undefined : 'ticket',
        run,
        step,
        unit,
        open: () => vscode.commands.executeCommand('darn.showBranch', { run, step, unit }),
      },
    ];
  };
  return paged(branchResults(run).flatMap(rowOf), (row) => row);
}
